#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/message.hpp"
#include "base/options.hpp"
#include "base/record_json.hpp"
#include "base/results.hpp"
#include "data/constraint_text.hpp"
#include "fit/constants.hpp"
#include "fit/study/account.hpp"
#include "fit/study/learned_study.hpp"
#include "fit/validation_plan.hpp"
#include "ifc/validate.hpp"
#include "model/evaluation.hpp"
#include "model/failure_map.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

double middle_value(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<HeldOutErrors> held_out_errors(const ErrorTally& tally) {
  if (tally.empty()) return std::nullopt;
  return HeldOutErrors{tally.overall(), tally.by_channel()};
}

const TrainOptions& checked_training(const ValidateOptions& options) {
  check_options(options);
  return options.training;
}

/// Turns errors on a few held-out runs into the error to expect over the inputs' ranges.
class ErrorEstimate {
 public:
  explicit ErrorEstimate(std::size_t channels) : held_(channels), ranges_(channels) {}

  /// Samples the band of the model of all the runs.
  void survey(const Model& model, const FailureMap& failures) {
    const ModelInfo& info = model.info();
    const Matrix<double> x =
        failures.probes(InputSampler(model.parts().input_space().widened()), 128);
    Workspace workspace(model, 1);
    FieldComparison run;
    for (std::size_t n = 0; n < x.rows(); ++n) {
      if (info.is_series()) workspace.set_times({&info.times[n * info.times.size() / x.rows()], 1});
      run.predicted.resize(workspace.field_size());
      run.deviation.resize(run.predicted.size());
      workspace.predict(x.row(n), info.finest_label(), run.predicted, run.deviation);
      run.truth = run.predicted;
      add(run, ranges_);
    }
  }

  void add_held_out(const FieldComparison& run) { add(run, held_); }

  /// The band over the ranges, times the held-out runs' ratio of error to band. A few runs lower it
  /// only part of the way from 1. Without `by_band`, it is their error itself.
  [[nodiscard]] ExpectedError result(bool by_band) const {
    ExpectedError result;
    double errors = 0, fields = 0;
    for (std::size_t c = 0; c < held_.size(); ++c) {
      const Squares& held = held_[c];
      const Squares& over = by_band ? ranges_[c] : held;
      const double own = held.error / held.band;
      const double ratio = std::max(own, (held.runs * own + kPriorRuns) / (held.runs + kPriorRuns));
      const double square =
          by_band && held.band > 0 ? ratio * over.band / over.runs : held.error / held.runs;
      result.rms.push_back(std::sqrt(square));
      errors += square;
      fields += over.field / over.runs;
    }
    result.relative = errors == 0 ? 0 : std::sqrt(errors / fields);
    return result;
  }

  /// A band can argue for less than their error only if it was about right on them, and the fit
  /// explains most of their variation.
  [[nodiscard]] ExpectedError result(const ErrorMetrics& errors) const {
    const ExpectedError by_band = result(true), measured = result(false);
    const bool held = std::all_of(held_.begin(), held_.end(), [](const Squares& own) {
      return own.error <= kTrustedMiss * own.band;
    });
    return (held && errors.of_variation < 0.5) || by_band.relative > measured.relative ? by_band
                                                                                       : measured;
  }

 private:
  /// Sums of one channel's mean squares over some runs.
  struct Squares {
    double runs = 0, field = 0, error = 0, band = 0;
  };

  static void add(const FieldComparison& run, std::vector<Squares>& channels) {
    const std::size_t nodes = run.truth.size() / channels.size();
    for (std::size_t c = 0; c < channels.size(); ++c) {
      const auto own = [&](const std::vector<double>& field) {
        return std::span(field).subspan(c * nodes, nodes);
      };
      const double count = static_cast<double>(nodes) / run.share;
      channels[c].runs += run.share;
      channels[c].field += kernels::dot(own(run.truth), own(run.truth)) / count;
      channels[c].error += squared_distance(own(run.predicted), own(run.truth)) / count;
      channels[c].band += kernels::dot(own(run.deviation), own(run.deviation)) / count;
    }
  }

  std::vector<Squares> held_, ranges_;
};

}  // namespace

class Validator::State {
 public:
  State(const Dataset& dataset, const ValidateOptions& options)
      : dataset_(dataset),
        options_(with_trust(checked_training(options), dataset)),
        warnings_(check(dataset)),
        folds_(options.folds),
        compares_(options.compares),
        plan_(dataset, folds_, compares_),
        model_(dataset.channel_count(), dataset.channels),
        coarse_only_(model_),
        fine_only_(model_),
        extrapolation_(model_),
        estimate_(dataset.channel_count()) {
    LearnedStudy& learned = learned_.emplace(dataset, options_);
    const bool screens = options_.ingredients.failed_runs && !trusts(options_, Trust::runs);
    if (screens || dataset.has_series()) screening_.repeat([&] { return learned.steps.step(); });
    if (screens) {
      screening_.once([&] { learned.begin_preparation(preparation_); });
      screening_.repeat(
          [this] { return preparation_.value().steps.step() && !preparation_.value().screened; });
    }
    screening_.once([this] { plan_without_outliers(); });
  }

  bool step() {
    if (!screening_.done()) return screening_.step(), true;
    if (done()) return false;
    if (!trainer_) {
      start_fit();
    } else if (!trainer_->step()) {
      const Model model = trainer_->model();
      trainer_.reset();
      if (const PlannedFit& fit = plan_.fits()[fits_done_]; fit.sees_every_run()) {
        order_ = model.info().order;
        keep_to_transforms_of(model.info());
        const FailureMap failures(model.parts(), dataset_);
        estimate_.survey(model, failures);
        if (failures.has_failures())
          warnings_.emplace_back("the expected error is for inputs away from where runs fail");
      } else {
        score(model, fit);
      }
      ++fits_done_;
    }
    return !done();
  }

  [[nodiscard]] ValidationProgress progress() const {
    const std::vector<PlannedFit>& fits = plan_.fits();
    const double current = trainer_ ? trainer_->progress().fraction : 0;
    double work = 0;
    double work_done = 0;
    for (std::size_t i = 0; i < fits.size(); ++i) {
      const auto runs = static_cast<double>(fits[i].runs);
      work += runs;
      if (i <= fits_done_) work_done += i < fits_done_ ? runs : runs * current;
    }
    return {fits_done_, fits.size(), work_done / work};
  }

  [[nodiscard]] Validation result() const {
    if (!done()) fail("the validation has not ended; call step() until it returns false");
    Validation result{
        .fidelity_kind = dataset_.fidelity_kind,
        .channels = dataset_.channels,
        .label = dataset_.levels[plan_.finest().back().level].label,
        .folds = plan_.folds(),
        .runs = runs_,
        // Without its only fine input, a model's band says nothing of the full model's.
        .expected =
            plan_.folds() > 1 ? estimate_.result(model_.overall()) : estimate_.result(false),
        .model = {model_.overall(), model_.by_channel()},
        .coarse_only = held_out_errors(coarse_only_),
        .fine_only = held_out_errors(fine_only_),
        .extrapolation = held_out_errors(extrapolation_),
        .order = order_,
        .notes = warnings_,
        .inputs = inputs_.space.inputs,
        .captions = captions_};
    std::vector<double> errors;
    errors.reserve(runs_.size());
    for (const HeldOutRun& run : runs_) errors.push_back(run.relative);
    result.median_relative = middle_value(std::move(errors));

    result.notes.insert(result.notes.end(), plan_.notes().begin(), plan_.notes().end());
    if (result.coarse_only && !result.extrapolation) {
      result.notes.emplace_back("extrapolation takes three levels to test: two to fit, one to ask");
    }
    return result;
  }

 private:
  [[nodiscard]] bool done() const { return fits_done_ == plan_.fits().size(); }

  void plan_without_outliers() {
    if (preparation_) {
      const std::vector<OutlierRun>& outliers = preparation_->study.outliers;
      for (std::string& warning : describe_outliers(name_outliers(learned_.value(), outliers),
                                                    learned_.value().inputs().space))
        warnings_.push_back(std::move(warning));
      std::vector<RunId> left_out;
      for (const OutlierRun& outlier : outliers) {
        if (!outlier.judgement.fitted) left_out.push_back(learned_.value().given_run(outlier.run));
      }
      std::sort(left_out.begin(), left_out.end());
      plan_ = ValidationPlan(dataset_, folds_, compares_, left_out);
    }
    preparation_.reset();
    if (const SeriesStudy* series = learned_.value().series()) modes_ = series->modes;
    inputs_ = learned_.value().inputs();
    learned_.reset();
    runs_.resize(plan_.finest().size());
    // A fold has fewer runs to judge by, and must not reach other verdicts.
    options_.trust.insert(options_.trust.end(), {Trust::runs, Trust::units});
  }

  /// The other fits need not seek what the model itself does without.
  void keep_to_transforms_of(const ModelInfo& info) {
    options_.ingredients.alignment = !info.aligned.empty() || !info.aligned_in_time.empty();
    options_.ingredients.logarithms = !info.logarithmic.empty() || info.logarithmic_axis;
    options_.ingredients.free_signs = !info.free_signs.empty();
  }

  void start_fit() {
    const auto runs = std::make_shared<Dataset>(plan_.training_runs(plan_.fits()[fits_done_]));
    runs->ranges = inputs_.space.inputs;
    runs->captions = dataset_.captions;
    runs->where = inputs_.region;
    runs->where.insert(runs->where.end(), dataset_.where.begin(), dataset_.where.end());
    runs->where.emplace_back(kAnywhere);
    trainer_ = Trainer(runs, options_, modes_);
  }

  void score(const Model& model, const PlannedFit& fit) {
    const ModelInfo& info = model.info();
    const bool spans_fidelities = info.levels.size() > 1;
    captions_ = captions_of(info);
    RunPredictor predictor(model);
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      const RunId run = plan_.finest()[i];
      if (!plan_.holds_out(fit, run)) continue;
      const Level& level = dataset_.levels[run.level];
      const auto add_at = [&](double label, ErrorTally& tally) {
        predictor.compare(level, run.row, inputs_of(dataset_, run), label,
                          [&](const FieldComparison& field) { tally.add(field); });
      };
      const double label = spans_fidelities ? level.label : info.finest_label();
      if (fit.scope == FitScope::all) {
        record(i, predictor, label);
      } else if (fit.scope == FitScope::fine) {
        add_at(label, fine_only_);
      } else {
        add_at(info.finest_label(), coarse_only_);
        if (spans_fidelities) add_at(label, extrapolation_);
      }
    }
  }

  void record(std::size_t index, RunPredictor& predictor, double label) {
    const RunId run = plan_.finest()[index];
    const auto x = inputs_of(dataset_, run);
    ErrorTally alone(dataset_.channel_count());
    predictor.compare(dataset_.levels[run.level], run.row, x, label,
                      [&](const FieldComparison& field) {
                        model_.add(field);
                        estimate_.add_held_out(field);
                        alone.add(field);
                      });
    runs_[index] = {.source = x_name(dataset_, run.level),
                    .row = run.row + 1,
                    .label = dataset_.levels[run.level].label,
                    .x = {x.begin(), x.end()},
                    .relative = alone.overall().relative};
    for (const ErrorMetrics& channel : alone.by_channel()) runs_[index].rms.push_back(channel.rms);
  }

  const Dataset& dataset_;
  TrainOptions options_;
  std::vector<std::string> warnings_;
  std::size_t folds_;
  bool compares_;
  std::optional<LearnedStudy> learned_;
  std::optional<Preparation> preparation_;
  Steps screening_;
  std::shared_ptr<const SeriesModes> modes_;  ///< So that series are read once for all the fits.
  Captions captions_;
  StudyInputs inputs_;  ///< Every fit takes them as all the runs show them.
  ValidationPlan plan_;
  std::size_t fits_done_ = 0;
  std::optional<Trainer> trainer_;

  ErrorTally model_;
  ErrorTally coarse_only_;
  ErrorTally fine_only_;
  ErrorTally extrapolation_;
  std::vector<HeldOutRun> runs_;
  std::optional<double> order_;
  ErrorEstimate estimate_;
};

Validator::Validator(const Dataset& dataset, const ValidateOptions& options)
    : state_(std::make_unique<State>(dataset, options)) {}
Validator::Validator(Validator&&) noexcept = default;
Validator& Validator::operator=(Validator&&) noexcept = default;
Validator::~Validator() = default;

bool Validator::step() { return state_->step(); }
ValidationProgress Validator::progress() const { return state_->progress(); }
Validation Validator::result() const { return state_->result(); }

Validation validate(const Dataset& dataset, const ValidateOptions& options) {
  Validator validator(dataset, options);
  while (validator.step()) {
  }
  return validator.result();
}

std::string to_json(const Validation& validation) { return as_json_text(validation); }

}  // namespace ifc
