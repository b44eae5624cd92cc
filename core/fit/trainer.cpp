#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "base/options.hpp"
#include "data/digest.hpp"
#include "data/match_names.hpp"
#include "data/series.hpp"
#include "data/spaces.hpp"
#include "fit/ensemble/ensemble_fit.hpp"
#include "fit/misfit_band.hpp"
#include "fit/paper/paper_fit.hpp"
#include "fit/series/series_search.hpp"
#include "fit/study/account.hpp"
#include "fit/study/learned_study.hpp"
#include "fit/study/own_ends.hpp"
#include "fit/study/stated_captions.hpp"
#include "fit/training_errors.hpp"
#include "fit/transform_search.hpp"
#include "fit/wall_depths.hpp"
#include "ifc/train.hpp"
#include "model/model_parts.hpp"

namespace ifc {

namespace {

/// Checks the dataset and the options, and gives what is known of the model before any fit.
ModelInfo describe_study(const Dataset& dataset, const TrainOptions& options) {
  check_options(options);
  ModelInfo info{.kind = options.model,
                 .channels = dataset.channels,
                 .fidelity_kind = dataset.fidelity_kind,
                 .centering = dataset.centering,
                 .training = {.seed = options.seed, .warnings = check(dataset)}};
  info.options.emplace(options).executor = nullptr;
  info.bounds = checked_bounds(dataset);
  info.data_digest = data_digest(dataset);
  info.where = dataset.where;
  return info;
}

std::unique_ptr<Fit> make_fit(std::span<const TrainingSet> parts, const TrainOptions& options) {
  if (options.model != ModelKind::gpode) return make_paper_fit(parts.front(), options);
  return make_ensemble_fit(parts, options);
}

/// Such as "p", "p to T" or "outputs 3 to 5".
std::string part_name(const Names& channels, std::size_t nodes, const TrainingSet& part) {
  const std::size_t last = part.first_output + part.outputs - 1;
  if (part.outputs < nodes) {
    if (part.outputs == 1) return message("output ", last + 1);
    return message("outputs ", part.first_output + 1, " to ", last + 1);
  }
  const std::string& first = channels[part.first_output / nodes];
  return part.channels == 1 ? first : message(first, " to ", channels[last / nodes]);
}

/// The slowest part sets the order, and there is a limit only if every part has one.
void record_choices(std::span<const FitResult> results, std::span<const TrainingSet> parts,
                    const Names& learned, std::size_t nodes, ModelInfo& info) {
  for (std::size_t k = 0; k < results.size(); ++k) {
    const FitResult& result = results[k];
    info.rank = std::max(info.rank, result.rank);
    const std::vector<double>& power = parts[k].field_scale.power;
    info.has_limit = info.has_limit && result.has_limit &&
                     std::all_of(power.begin(), power.end(), [](double p) { return p == 0; });
    if (result.order) info.order = std::min(*result.order, info.order.value_or(*result.order));
    const std::string prefix = parts.size() > 1 ? part_name(learned, nodes, parts[k]) + ": " : "";
    const std::vector<double>& units = parts[k].field_scale.unit;
    const bool is_fixed =
        std::all_of(units.begin(), units.end(), [](double unit) { return unit == 0; });
    for (const std::string& phrase :
         is_fixed&& parts.size() > 1 ? Names{"the same in every run"} : result.made_of) {
      info.made_of.push_back(prefix + phrase);
    }
  }
  if (info.changes_shape()) info.made_of.emplace_back("a shape that follows the inputs");
  if (!info.has_limit) {
    info.order.reset();
    info.training.warnings.emplace_back(
        "the fields do not settle as the mesh is refined, so the model has no converged limit");
  }
  info.has_limit = info.has_limit && info.levels.size() > 1;
}

/// About how many it takes to prepare most of a dataset.
double typical_steps(const Dataset& dataset) {
  double steps = 16;
  for (const Level& level : dataset.levels) {
    for (const auto& series : level.series)
      steps += 1 + static_cast<double>(series->times.size()) / 100;
  }
  return steps;
}

/// Positions are smooth in the inputs, and have no size apart from their origin.
TrainOptions for_positions(const TrainOptions& options) {
  return {.fast = options.fast,
          .executor = options.executor,
          .ingredients = {.neural_ode = false,
                          .size_and_shape = false,
                          .failed_runs = false,
                          .aligned_inputs = false,
                          .ridge_kernel = false}};
}

}  // namespace

class Trainer::State {
 public:
  State(std::shared_ptr<const Dataset> given, const TrainOptions& options,
        const std::shared_ptr<const SeriesModes>& known)
      : given_(std::move(given)),
        options_(with_trust(options, *given_)),
        info_(describe_study(*given_, options_)) {
    LearnedStudy& learned = learned_.emplace(*given_, options_, known);
    steps_.repeat([&] { return learned.steps.step(); });
    steps_.once([&] { learned.begin_preparation(preparation_); });
    steps_.repeat([this] { return prepare(study_); });
    steps_.once([&] {
      // The shapes take only the runs that the fields kept.
      if (learned.shapes())
        preparation_.emplace(*learned.shapes(), learned.inputs().space, for_positions(options_),
                             study_.runs);
    });
    steps_.repeat([this] { return preparation_ && prepare(shapes_); });
    steps_.once([this] { begin_fits(); });
    steps_.repeat([this] { return shape_fit_ && shape_fit_->step(); });
    steps_.repeat([this] { return fit_->step(); });
    steps_.once([this] { begin_search(); });
    steps_.repeat([this] { return search_ && search_->steps.step(); });
    steps_.repeat([this] { return series_search_ && series_search_->steps.step(); });
    steps_.once([this] {
      finished_ = assemble(std::move(results_), search_ ? &*search_ : nullptr,
                           series_search_ ? &*series_search_ : nullptr);
      series_search_.reset();
      release_datasets();
    });
  }

  bool step() {
    // How many steps the preparation takes shows only on the way, so each goes part of the rest.
    if (!fit_) prepared_ += (kPreparedShare - prepared_) / preparing_steps_;
    if (search_ || series_search_) searched_ += (1 - searched_) / 256;
    return steps_.step();
  }

  [[nodiscard]] Progress progress() const {
    Progress progress = fit_ ? fit_->progress() : Progress();
    const double fitted = std::lerp(prepared_, kFittedShare, progress.fraction);
    progress.fraction = steps_.done() ? 1 : std::lerp(fitted, 0.99, searched_);
    return progress;
  }

  Model model() {
    while (!fit_) step();
    if (finished_) return *finished_;
    std::vector<FitResult> results = fit_->result();
    if (!info_.is_series()) return assemble(std::move(results), nullptr, nullptr);
    const SeriesSearch plain(described_, *learned_.value().series(), study_, results, options_);
    return assemble(std::move(results), nullptr, &plain);
  }

 private:
  static constexpr double kPreparedShare = 0.4, kFittedShare = 0.7;

  /// One step of preparing a dataset. Returns false once `study` holds the result.
  bool prepare(PreparedStudy& study) {
    Preparation& preparation = preparation_.value();
    if (preparation.steps.step()) return true;
    study = std::move(preparation.study);
    preparation_.reset();
    return false;
  }

  /// Takes what is still wanted from the datasets, and lets them go unless they may have
  /// logarithms, or are series.
  void begin_fits() {
    const LearnedStudy& learned = learned_.value();
    const SeriesStudy* series = learned.series();
    const Dataset& dataset = series != nullptr ? series->histories : learned.fields();
    learned_channels_ = dataset.channels;
    part_nodes_ = study_.grid.nodes();
    if (series != nullptr) {
      study_.grid = series->modes->mesh.grid;
      study_.added_nodes = series->modes->mesh.added_nodes;
    }
    info_.derived = learned.derived();
    info_.shape_extent = learned.shape_extent();
    give_account(learned, study_, info_);
    std::vector<RunId> runs;
    for (const RunId run : study_.runs) runs.push_back(learned.given_run(run));
    const TrainingSet& design = study_.parts.front();
    for (std::size_t t = 0; t < design.levels.size(); ++t)
      info_.levels.push_back({design.labels[t], design.levels[t].count});
    info_.inputs = design.space->inputs;
    info_.region = learned.inputs().region;
    const bool is_default = options_.model == ModelKind::gpode && series == nullptr;
    if (is_default && options_.ingredients.matched_walls)
      wall_inputs_ = wall_trial_inputs(dataset, study_);
    info_.centering = study_.centering;
    info_.grid = std::move(study_.grid);
    describe_times(runs);
    adopt_captions(*given_, info_);
    sample_ = sample_runs(*given_, runs, info_);
    for (std::size_t c = 0;
         is_default && options_.ingredients.logarithms && c < dataset.channel_count(); ++c) {
      if (suits_logarithms(dataset, study_, c)) positive_.push_back(c);
    }
    if (series != nullptr) described_ = {info_, design.encoding};
    if (positive_.empty() && series == nullptr) release_datasets();
    if (info_.changes_shape())
      shape_fit_ = make_ensemble_fit(shapes_.parts, for_positions(options_));
    fit_ = make_fit(study_.parts, options_);
  }

  /// `runs` are those that are fitted, as they were given.
  void describe_times(std::span<const RunId> runs) {
    const LearnedStudy& learned = learned_.value();
    if (const SeriesStudy* series = learned.series()) {
      info_.times = series->own_times;
      info_.time_span = {series->knots.front(), series->knots.back()};
      info_.time_unit = given_->time_unit;
    } else if (is_time_line(info_.grid)) {
      const BoundingBox box = bounding_box(info_.grid);
      info_.time_span = {box.low[0], box.high[0]};
      if (!info_.grid.axis_units.empty()) info_.time_unit = info_.grid.axis_units[0];
    }
    if (learned.is_continued())
      line_timing_ = std::make_shared<Timing>(timing_of_histories(*given_, runs, study_.parts[0]));
  }

  void release_datasets() {
    learned_.reset();
    given_.reset();
  }

  void begin_search() {
    results_ = fit_->result();
    if (info_.is_series()) {
      series_search_.emplace(described_, *learned_.value().series(), study_, results_, options_);
      return;
    }
    if (options_.model == ModelKind::gpode && may_need_search(info_.grid, results_, options_)) {
      described_ = {info_, study_.parts.front().encoding};
      search_.emplace(study_, described_, results_, options_,
                      learned_ ? &learned_->fields() : nullptr, positive_);
    }
    release_datasets();
  }

  Model assemble(std::vector<FitResult> results, TransformSearch* search,
                 const SeriesSearch* series) {
    auto model = std::make_shared<ModelParts>(ModelParts{info_, study_.parts.front().encoding});
    ModelInfo& info = model->info;
    model->constraints = study_.parts.front().space->constraints;
    if (search != nullptr) search->describe(results);
    if (series != nullptr) series->describe(results);
    record_choices(results, study_.parts, learned_channels_, part_nodes_, info);
    info.training.stop_reason = fit_->stop_reason();
    info.training.iterations = fit_->progress().iteration;
    info.training.loss = fit_->progress().loss;
    for (std::size_t k = 0; k < results.size(); ++k) {
      const TrainingSet& part = study_.parts[k];
      cover_misfits(*model, part, study_.outliers, part.first_output,
                    model->outputs.emplace_back(std::move(results[k])));
    }
    if (search != nullptr) search->apply(*model);
    model->timing = line_timing_;
    if (series != nullptr) series->apply(*model);
    model->transforms = Transforms::stated_by(info);
    if (shape_fit_) {
      model->shape = std::make_shared<ShapeModel>(
          ShapeModel{shapes_.parts.front().encoding, std::move(shape_fit_->result().front())});
    }
    const bool matches = !wall_inputs_.empty() && info.aligned.empty() && info.logarithmic.empty();
    if (auto walls = matches ? fit_walls(Model(model), wall_inputs_) : nullptr) {
      model->transforms.list.insert(model->transforms.list.begin(), std::move(walls));
      info.made_of.insert(info.made_of.end() - 1,
                          "between the levels, nodes near a wall matched by their index");
    }
    info.levels = training_errors(Model(model), sample_);
    return Model(std::move(model));
  }

  std::shared_ptr<const Dataset> given_;
  TrainOptions options_;
  ModelInfo info_;
  std::optional<LearnedStudy> learned_;
  std::optional<Preparation> preparation_;
  PreparedStudy study_, shapes_;
  Names learned_channels_;
  std::size_t part_nodes_ = 0;  ///< Of each of those, in the study's parts.
  std::shared_ptr<const Timing> line_timing_;
  std::vector<Level> sample_;        ///< Of the runs as they were given.
  std::vector<double> wall_inputs_;  ///< Empty unless nodes may be matched by their index.
  std::unique_ptr<Fit> fit_, shape_fit_;
  Places positive_;  ///< The learned channels whose logarithms may be tried.
  std::vector<FitResult> results_;
  ModelParts described_;
  std::optional<TransformSearch> search_;
  std::optional<SeriesSearch> series_search_;
  std::optional<Model> finished_;
  Steps steps_;
  double preparing_steps_ = typical_steps(*given_);
  double prepared_ = 0;  ///< The fraction that is shown for the steps before the fit.
  double searched_ = 0;  ///< The share of the rest that is shown for those after it.
};

Trainer::Trainer(Dataset dataset, const TrainOptions& options)
    : Trainer(std::make_shared<const Dataset>(std::move(dataset)), options) {}
Trainer::Trainer(std::shared_ptr<const Dataset> dataset, const TrainOptions& options)
    : Trainer(std::move(dataset), options, nullptr) {}
Trainer::Trainer(std::shared_ptr<const Dataset> dataset, const TrainOptions& options,
                 const std::shared_ptr<const SeriesModes>& known)
    : state_(std::make_unique<State>(std::move(dataset), options, known)) {}
Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

bool Trainer::step() { return state_->step(); }
Progress Trainer::progress() const { return state_->progress(); }
Model Trainer::model() { return state_->model(); }

Model train(const Dataset& dataset, const TrainOptions& options) {
  Trainer trainer(borrowed(dataset), options);
  while (trainer.step()) {
  }
  return trainer.model();
}

}  // namespace ifc
