#include "model/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/results.hpp"
#include "base/text.hpp"
#include "data/input_sampler.hpp"
#include "data/match_names.hpp"
#include "data/runs.hpp"
#include "data/series.hpp"
#include "data/spaces.hpp"
#include "model/chain.hpp"
#include "numerics/dense.hpp"
#include "space/fixed_axes.hpp"

namespace ifc {

namespace {

/// A test set of one level cannot show that a further column only restates the mesh.
bool has_spare_inputs(const ModelInfo& info, const Dataset& truth) {
  const auto places = find_names(names_of(info.inputs), truth.inputs, "the dataset");
  return truth.inputs.size() > places.size() &&
         std::count(places.begin(), places.end(), std::nullopt) == 0;
}

void check_comparable(const ModelInfo& info, const Dataset& truth) {
  check(truth);
  if (truth.levels[0].input_count() != info.inputs.size() && !has_spare_inputs(info, truth)) {
    fail(x_name(truth, 0), " has ", truth.levels[0].input_count(), " inputs but the model has ",
         info.inputs.size(), "; give the columns that it was trained on");
  }
  if (truth.channel_count() != info.channel_count()) {
    fail("the dataset has ", truth.channel_count(), " channels but the model has ",
         info.channel_count(), "; name the same \"channels\" as in training");
  }
  if (truth.has_series() != info.is_series()) {
    fail(info.is_series()
             ? "the model's runs were series of fields, but the dataset's are single ones"
             : "the dataset's runs are series of fields, but the model has no time",
         "; give runs like those that it was trained on");
  }
  if (truth.fidelity_kind != info.fidelity_kind) {
    fail("the dataset's levels are labelled by ", name(truth.fidelity_kind), " but the model's by ",
         name(info.fidelity_kind), "; label them as in training");
  }
  if (!info.grid.fixed_coords.empty() &&
      truth.levels[0].grid.dimensions() > info.grid.dimensions()) {
    fail(y_name(truth, 0), " is ", truth.levels[0].grid.dimensions(), "D, but the model is ",
         info.grid.dimensions(), "D, as its runs were flat or one cell thick; give such runs, or ",
         R"(train with "axes": ["x", "y", "z"] in a manifest)");
  }
  if (truth.centering != info.centering &&
      (truth.states_centering || truth.centering != Centering::node)) {
    fail("the dataset's \"centering\" is ", name(truth.centering), " but the model's is ",
         name(info.centering), "; set it as in training");
  }
}

std::vector<std::size_t> columns_by_name(const Names& wanted, const Names& given, std::size_t count,
                                         std::vector<std::string>& warnings) {
  constexpr std::string_view kSource = "the dataset";
  if (auto places = match_names(wanted, given, kSource)) return *std::move(places);
  if (!wanted.empty() && !given.empty()) warnings.push_back(taken_in_order(wanted, given, kSource));
  return consecutive_places(count);
}

/// A model whose fields are, at any inputs, this one's mean over its ranges. Its shape still
/// changes.
Model mean_over_inputs(const Model& model) {
  constexpr std::size_t kSamples = 64;
  const ModelParts& parts = model.parts();
  ModelParts mean{parts.info, parts.encoding, {}, {}, parts.shape};
  mean.info.aligned = mean.info.logarithmic = {};
  mean.transforms = Transforms::stated_by(mean.info);
  const std::size_t nodes = parts.info.grid.nodes();
  Workspace workspace(model, 1);
  const Matrix<double> x = InputSampler(parts.input_space().widened()).sample(kSamples, 0);
  std::vector<double> field(workspace.field_size()), sum(field.size());
  for (std::size_t n = 0; n < kSamples; ++n) {
    workspace.predict(x.row(n), parts.info.finest_label(), field);
    kernels::axpy(1.0 / kSamples, field, sum);
  }
  for (const std::size_t c : FieldSpace{parts.info}.learned()) {
    const double* own = &sum[c * nodes];
    mean.outputs.push_back(
        {{{parts.encoding.columns(), 1}},
         {{{0}, {0}, {own, own + nodes}, std::vector<float>(nodes, 1)}, {{1, nodes}}}});
  }
  return Model(std::make_shared<ModelParts>(std::move(mean)));
}

}  // namespace

DatasetColumns find_columns(const ModelInfo& info, const Dataset& dataset) {
  check_comparable(info, dataset);
  DatasetColumns columns;
  columns.inputs =
      columns_by_name(names_of(info.inputs), dataset.inputs, info.inputs.size(), columns.warnings);
  for (std::size_t i = 0; i < dataset.inputs.size(); ++i) {
    if (std::count(columns.inputs.begin(), columns.inputs.end(), i) > 0) continue;
    columns.warnings.push_back(message("the model has no input ", in_quotes(dataset.inputs[i]),
                                       ", so that column is ignored"));
  }
  columns.channels =
      columns_by_name(info.channels, dataset.channels, info.channel_count(), columns.warnings);
  const Names names = dataset.inputs.empty() ? names_of(info.inputs) : dataset.inputs;
  for (const auto place :
       find_names(picked(names, columns.inputs), names_of(dataset.ranges), "\"ranges\"")) {
    const bool has_words = place && !dataset.ranges[*place].categories.empty();
    columns.categories.push_back(has_words ? &dataset.ranges[*place] : nullptr);
  }
  return columns;
}

std::vector<double> inputs_for(const ModelInfo& info, const DatasetColumns& columns,
                               std::span<const double> x) {
  std::vector<double> result;
  for (std::size_t i = 0; i < info.inputs.size(); ++i) {
    const double value = result.emplace_back(x[columns.inputs[i]]);
    if (columns.categories[i] == nullptr) continue;
    const std::string word = value_text(*columns.categories[i], value);
    if (word == message(value)) continue;
    if (info.inputs[i].categories.empty())
      fail("the model's ", in_quotes(info.inputs[i].name), " is a number, not ", in_quotes(word));
    result.back() = category_value(info.inputs[i], word);
  }
  return result;
}

void add_extrapolation(Extrapolation& all, const Extrapolation& more, bool of_same_runs) {
  all.runs_outside_inputs += of_same_runs ? 0 : more.runs_outside_inputs;
  all.runs_near_outliers += of_same_runs ? 0 : more.runs_near_outliers;
  all.times_outside += more.times_outside;
  all.beyond_fidelities = more.beyond_fidelities;
  all.points_outside = std::max(all.points_outside, more.points_outside);
}

void match_signs(const ModelInfo& info, std::span<const double> predicted,
                 std::span<double> truth) {
  const std::size_t nodes = truth.size() / info.channel_count();
  for (const Places& channels : info.free_signs) {
    double agreement = 0;
    for (const std::size_t c : channels)
      agreement +=
          kernels::dot(predicted.subspan(c * nodes, nodes), truth.subspan(c * nodes, nodes));
    for (const std::size_t c : channels) {
      const std::span<double> own = truth.subspan(c * nodes, nodes);
      if (agreement < 0) kernels::scale(-1, own, own);
    }
  }
}

void RunPredictor::compare(const Level& level, std::size_t row, std::span<const double> x,
                           double label, const std::function<void(FieldComparison&)>& take) {
  FieldComparison& run = comparison_;
  const ModelInfo& info = model_.info();
  if (!workspace_ ||
      (run.grid != &level.grid &&
       (*run.grid != level.grid || run.grid->fixed_coords != level.grid.fixed_coords))) {
    // A slice of a solid, or a layer that was read as a plane, goes back to its place.
    workspace_.emplace(model_, with_axes_restored(level.grid, info.grid, info.centering), 1);
  }
  run.grid = &level.grid;
  const Series* series = level.series.empty() ? nullptr : level.series[row].get();
  const Series::Reader read =
      series != nullptr ? series->open() : [&](std::size_t, std::span<double> field) {
        level.read_field(row, field);
      };
  const std::size_t steps = series != nullptr ? series->times.size() : 1;
  for (std::size_t step = 0; step < steps; ++step) {
    if (series != nullptr) workspace_->set_times({&series->times[step], 1});
    for (auto* field : {&run.truth, &run.predicted, &run.deviation})
      field->resize(workspace_->field_size());
    read(step, run.truth);
    if (series != nullptr && !std::isfinite(norm<double>(run.truth)))
      fail("NaN or Inf in ", step_name(*series, step),
           "; mend that run, or ask to drop it (--drop-nonfinite)");
    run.extrapolation =
        workspace_->predict(x, label, std::span(run.predicted), std::span(run.deviation));
    run.share = 1 / static_cast<double>(steps);
    match_signs(info, run.predicted, run.truth);
    set_mean(level, x, label);
    take(run);
  }
}

void RunPredictor::set_mean(const Level& level, std::span<const double> x, double label) {
  const ModelInfo& info = model_.info();
  std::vector<double>& mean = comparison_.mean;
  const bool is_alone = level.runs == 1 && level.grid.unstructured();
  mean.assign(is_alone || info.is_series() ? comparison_.truth.size() : 0, 0);
  if (info.is_series()) {
    constexpr std::size_t kSamples = 8;
    const Matrix<double> others = sample_ranges(info.inputs, kSamples, 0);
    std::vector<double> field(mean.size());
    for (std::size_t n = 0; n < kSamples; ++n) {
      workspace_.value().predict(others.row(n), label, field);
      kernels::axpy(1.0 / kSamples, field, mean);
    }
  } else if (is_alone) {
    const Model& model = mean_model_ ? *mean_model_ : mean_model_.emplace(mean_over_inputs(model_));
    Workspace(model, with_axes_restored(level.grid, info.grid, info.centering), 1)
        .predict(x, label, std::span(mean));
  }
}

void ErrorTally::add(const FieldComparison& run) {
  constexpr double kBandDeviations = 1.959964;
  auto group = std::find_if(groups_.begin(), groups_.end(), [&](const GridSums& sums) {
    return sums.grid == run.grid || *sums.grid == *run.grid;
  });
  if (group == groups_.end()) {
    group = groups_.insert(group, {run.grid, 0, std::vector<NodeSums>(run.truth.size())});
  }
  group->runs += 1;
  has_steps_ = run.share < 1;
  for (std::size_t i = 0; i < run.truth.size(); ++i) {
    NodeSums& node = group->nodes[i];
    const double surprise = run.truth[i] - node.mean;
    node.mean += surprise / group->runs;
    node.scatter += surprise * (run.truth[i] - node.mean);
    node.off_mean += run.mean.empty() ? NAN : std::pow(run.truth[i] - run.mean[i], 2);
    const double error = std::abs(run.predicted[i] - run.truth[i]);
    node.squared_error += error * error;
    node.largest_error = std::max(node.largest_error, error);
    node.covered += error <= kBandDeviations * run.deviation[i] ? 1 : 0;
  }
}

std::vector<ErrorMetrics> ErrorTally::by_channel() const {
  std::vector<ErrorMetrics> result;
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    result.push_back(metrics(channel, channel + 1));
    if (!names_.empty()) result.back().name = names_[channel];
  }
  return result;
}

ErrorMetrics ErrorTally::metrics(std::size_t first_channel, std::size_t end_channel) const {
  double values = 0, squared_error = 0, squared_truth = 0, largest = 0;
  double varying = 0, scatter = 0, standardised_error = 0, judged = 0, covered = 0, off_mean = 0;
  for (const GridSums& group : groups_) {
    const std::size_t size = group.nodes.size() / channels_;
    for (std::size_t channel = first_channel; channel < end_channel; ++channel) {
      const auto nodes = std::span(group.nodes).subspan(channel * size, size);
      double widest = 0;
      for (const NodeSums& node : nodes) widest = std::max(widest, node.scatter);
      for (const NodeSums& node : nodes) {
        values += group.runs;
        off_mean += node.off_mean;
        squared_error += node.squared_error;
        squared_truth += node.scatter + group.runs * node.mean * node.mean;
        largest = std::max(largest, node.largest_error);
        // A deviation of 1e-9 times the channel's largest is rounding.
        const bool varies = node.scatter > 1e-18 * widest;
        // Of runs with meshes of their own, only the zeros are known not to vary.
        if (varies || (group.runs == 1 && groups_.size() > 1 && node.mean != 0)) {
          judged += group.runs;
          covered += node.covered;
        }
        if (!varies) continue;
        varying += group.runs;
        scatter += node.scatter;
        standardised_error += node.squared_error / (node.scatter / group.runs);
      }
    }
  }
  if ((groups_.size() > 1 || has_steps_) && off_mean > 0) scatter = off_mean;
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  return {.relative = squared_error == 0 ? 0 : std::sqrt(squared_error / squared_truth),
          .rms = std::sqrt(squared_error / values),
          .largest = largest,
          .nrmse = varying > 0 ? std::sqrt(standardised_error / varying) : kUnknown,
          .coverage = judged > 0 ? covered / judged : kUnknown,
          .of_variation = scatter > 0 ? std::sqrt(squared_error / scatter) : kUnknown};
}

namespace {

void reorder_channels(std::vector<double>& field, const std::vector<std::size_t>& positions) {
  if (std::is_sorted(positions.begin(), positions.end())) return;
  const std::vector<double> given = field;
  const std::size_t nodes = field.size() / positions.size();
  for (std::size_t channel = 0; channel < positions.size(); ++channel) {
    std::copy_n(&given[positions[channel] * nodes], nodes, &field[channel * nodes]);
  }
}

/// A step for each run.
class Evaluation final : public Job<std::vector<LevelErrors>> {
 public:
  Evaluation(const Model& model, const Dataset& truth)
      : info_(model.info()),
        truth_(truth),
        columns_(find_columns(info_, truth)),
        predictor_(model),
        runs_(runs_by_fineness(truth)) {}

  bool step() override {
    if (done_ == runs_.size()) return false;
    const RunId id = runs_[done_++];
    const Level& level = truth_.levels[id.level];
    if (!tally_) {
      tally_.emplace(info_.channel_count(), info_.channels);
      result_.push_back({.label = level.label});
    }
    const std::vector<double> x = inputs_for(info_, columns_, inputs_of(truth_, id));
    LevelErrors& errors = result_.back();
    ++errors.runs;
    predictor_.compare(
        level, id.row, x, level.label, [&, is_later = false](FieldComparison& run) mutable {
          reorder_channels(run.truth, columns_.channels);
          tally_.value().add(run);
          add_extrapolation(errors.extrapolation, run.extrapolation, std::exchange(is_later, true));
        });
    if (done_ == runs_.size() || truth_.levels[runs_[done_].level].label != level.label) {
      errors.overall = tally_->overall();
      errors.channels = tally_->by_channel();
      tally_.reset();
    }
    return done_ < runs_.size();
  }

  [[nodiscard]] double fraction() const override {
    return static_cast<double>(done_) / static_cast<double>(runs_.size());
  }

 private:
  std::vector<LevelErrors> take_result() override { return std::move(result_); }

  const ModelInfo& info_;
  const Dataset& truth_;
  DatasetColumns columns_;
  RunPredictor predictor_;
  std::vector<RunId> runs_;
  std::size_t done_ = 0;
  std::optional<ErrorTally> tally_;  ///< Of the current label.
  std::vector<LevelErrors> result_;
};

}  // namespace

JobOf<std::vector<LevelErrors>> start_evaluation(const Model& model, const Dataset& truth) {
  return std::make_unique<Evaluation>(model, truth);
}

std::vector<LevelErrors> evaluate(const Model& model, const Dataset& truth) {
  return Evaluation(model, truth).finish();
}

std::string to_json(const std::vector<LevelErrors>& errors, const ModelInfo& info) {
  Json json;
  json["fidelity_kind"] = name(info.fidelity_kind);
  json["channels"] = as_json(info.channels);
  json["levels"] = as_json(errors);
  return json_text(json);
}

}  // namespace ifc
