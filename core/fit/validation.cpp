#include <algorithm>
#include <optional>
#include <utility>

#include "base/message.hpp"
#include "base/options.hpp"
#include "fit/screen/failed_runs.hpp"
#include "fit/study/learned_study.hpp"
#include "fit/validation_estimate.hpp"
#include "fit/validation_plan.hpp"
#include "ifc/validate.hpp"
#include "model/evaluation.hpp"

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

std::vector<RunId> failed_runs_of(const Dataset& dataset, const TrainOptions& options) {
  if (options.model != ModelKind::gpode || !options.ingredients.failed_runs) return {};
  const LearnedStudy learned(dataset, options.executor);
  return learned.given_runs(prepare_sound_runs(learned.fields(), options).failed);
}

}  // namespace

class Validator::State {
 public:
  State(const Dataset& dataset, const ValidateOptions& options)
      : dataset_(dataset),
        options_(checked_training(options)),
        warnings_(check(dataset)),
        failed_(failed_runs_of(dataset, options_)),
        plan_(dataset, options.folds, failed_),
        model_(dataset.channel_count(), dataset.channels),
        coarse_only_(model_),
        fine_only_(model_),
        extrapolation_(model_),
        runs_(plan_.finest().size()),
        estimate_(dataset.channel_count()) {
    for (std::string& warning : warn_of_failed_runs(dataset, failed_))
      warnings_.push_back(std::move(warning));
    // A fold has fewer runs to judge by, and must not leave out others.
    options_.ingredients.failed_runs = false;
    start_fit();
  }

  bool step() {
    if (done()) return false;
    if (!trainer_) {
      start_fit();
    } else if (!trainer_->step()) {
      const Model model = trainer_->model();
      trainer_.reset();
      if (const PlannedFit& fit = plan_.fits()[fits_done_]; fit.sees_every_run()) {
        order_ = model.info().order;
        estimate_.survey(model);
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
        .expected = plan_.folds() > 1 ? estimate_.rescaled() : estimate_.held_out(),
        .model = {model_.overall(), model_.by_channel()},
        .coarse_only = held_out_errors(coarse_only_),
        .fine_only = held_out_errors(fine_only_),
        .extrapolation = held_out_errors(extrapolation_),
        .order = order_,
        .notes = warnings_};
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

  void start_fit() { trainer_.emplace(plan_.training_runs(plan_.fits()[fits_done_]), options_); }

  void score(const Model& model, const PlannedFit& fit) {
    const ModelInfo& info = model.info();
    const bool spans_fidelities = info.levels.size() > 1;
    RunPredictor predictor(model);
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      const RunId run = plan_.finest()[i];
      if (!plan_.holds_out(fit, run)) continue;
      const Level& level = dataset_.levels[run.level];
      const auto compare_at = [&](double label) -> const FieldComparison& {
        return predictor.compare(level, run.row, inputs_of(dataset_, run), label);
      };
      const double label = spans_fidelities ? level.label : info.finest_label();
      if (fit.scope == FitScope::all) {
        record(i, compare_at(label));
      } else if (fit.scope == FitScope::fine) {
        fine_only_.add(compare_at(label));
      } else {
        coarse_only_.add(compare_at(info.finest_label()));
        if (spans_fidelities) extrapolation_.add(compare_at(label));
      }
    }
  }

  void record(std::size_t index, const FieldComparison& comparison) {
    model_.add(comparison);
    estimate_.add_held_out(comparison);
    ErrorTally alone(dataset_.channel_count());
    alone.add(comparison);
    const RunId run = plan_.finest()[index];
    const auto x = inputs_of(dataset_, run);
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
  std::vector<RunId> failed_;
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

}  // namespace ifc
