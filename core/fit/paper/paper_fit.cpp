#include "fit/paper/paper_fit.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/message.hpp"
#include "fit/fidelity_doubt.hpp"
#include "fit/holdout.hpp"
#include "fit/paper/component_predictor.hpp"
#include "fit/paper/neural_variance.hpp"
#include "fit/run_sample.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// The second fit has this many times fewer iterations. It is the weaker, so the band errs wide.
constexpr std::size_t kTrialBrevity = 5;

struct PaperModel {
  ModelKind kind;
  std::unique_ptr<NeuralFit> (*make)(const TrainingSet&, const TrainOptions&);
  std::size_t iterations;
  std::size_t fast_iterations;
  const char* basis;
};

const PaperModel& paper_model(ModelKind kind) {
  static constexpr std::array<PaperModel, 3> kModels{{
      {ModelKind::gpode_plain, make_plain_fit, 300, 100,
       "a basis of Gaussian processes in the fidelity, integrated out"},
      {ModelKind::ode2, make_ode2_fit, 600, 200, "a basis that follows a second neural ODE"},
      {ModelKind::gpode_svi, make_svi_fit, 6000, 1000,
       "a basis of Gaussian processes in the fidelity, by variational inference"},
  }};
  return *std::find_if(kModels.begin(), kModels.end(),
                       [&](const PaperModel& model) { return model.kind == kind; });
}

/// Inputs like the runs', but new: each column of some runs, shuffled on its own.
Matrix<double> new_inputs(const TrainingSet& data) {
  std::vector<std::size_t> runs = design_runs(data);
  Matrix<double> x(runs.size(), data.inputs);
  Random random(0);
  for (std::size_t i = 0; i < data.inputs; ++i) {
    random.shuffle(runs);
    gather_rows(data.x_view().col_range(i, 1), runs, x.view().col_range(i, 1));
  }
  return x;
}

/// Two fits that differ in their start and in a few runs disagree where the runs leave the networks
/// free. This adds the mean square of that, at the levels, midway between them and beyond them.
void add_disagreement(const ComponentMean& one, const ComponentMean& other, const TrainingSet& data,
                      ResultBuilder& result) {
  std::vector<double> spacings{1};
  if (data.tiers.size() > 1) {
    spacings = {0};
    for (auto tier = data.tiers.rbegin(); tier != data.tiers.rend(); ++tier) {
      spacings.insert(spacings.end(), {(spacings.back() + tier->spacing) / 2, tier->spacing});
    }
    spacings.push_back(2 * spacings.back());
  }
  const Matrix<double> x = new_inputs(data);
  SpacingTable squares{{spacings.size(), 2}};
  Matrix<double> shape(data.components, data.components);
  for (std::size_t k = 0; k < spacings.size(); ++k) {
    const double s = squares.knots(k, 0) = spacings[k];
    const Matrix<double> ours = one(x, s), theirs = other(x, s);
    const Matrix<double> moments = second_moments(to_matrix(as_eigen(ours) - as_eigen(theirs)));
    const double square = squares.knots(k, 1) = as_eigen(moments).trace();
    if (square > 0)
      as_eigen(shape) += as_eigen(moments) / (square * static_cast<double>(spacings.size()));
  }
  result.add(nullptr, std::move(squares), shape);
}

class PaperFit : public Fit {
 public:
  PaperFit(const TrainingSet& data, TrainOptions options)
      : data_(data),
        kind_(paper_model(options.model)),
        held_out_(choose_holdout(data, options.seed)),
        trial_runs_(score_set(data, held_out_)) {
    options.iterations = iteration_limit(options.model, options);
    fit_ = kind_.make(data, options);
    // A first fit that is brief itself is matched, or the second would hardly have begun.
    const std::size_t usual = iteration_limit(options.model, {.fast = options.fast});
    options.iterations =
        std::min(options.iterations, std::max(options.iterations, usual) / kTrialBrevity);
    ++options.seed;
    if (trial_runs_.runs < data.runs && trial_runs_.tiers.size() == data.tiers.size()) {
      trial_ = kind_.make(trial_runs_, options);
    }
  }

  bool step() override {
    trial_running_ = trial_ && trial_->step();
    return fit_->step() || trial_running_;
  }

  [[nodiscard]] Progress progress() const override { return fit_->progress(); }
  [[nodiscard]] StopReason stop_reason() const override {
    return trial_running_ ? StopReason::running : fit_->stop_reason();
  }

  [[nodiscard]] std::vector<FitResult> result() override {
    const NeuralModel model = fit_->model();
    ComponentPredictor predict(data_, model);
    ResultBuilder builder(data_, model.basis, predict.directions(data_.tiers.back().spacing));
    const auto member = make_neural_member(conditioned(model.parts, data_));
    const auto add_member = [&](const std::vector<LeftOutErrors>& errors) {
      const Calibration calibration = calibrate(errors, LeftOut::wholly, data_);
      builder.add(member, tier_table(data_, calibration.gains), calibration.covariance);
    };
    if (trial_) {
      const NeuralModel trial = trial_->model();
      ComponentPredictor other(trial_runs_, trial);
      add_member(held_out_errors(std::ref(other),
                                 *make_neural_member(conditioned(trial.parts, trial_runs_)), data_,
                                 held_out_));
      add_disagreement(std::ref(predict), std::ref(other), data_, builder);
    } else {
      // Nothing shows the model to be any better than the mean field.
      add_member(std::vector<LeftOutErrors>(data_.tiers.size()));
      builder.add(nullptr, SpacingTable::constant(1), second_moments(data_.scores_view()));
    }
    const CurveFit curve = add_doubt_of_levels(predict, builder);

    FitResult result = std::move(builder).finish();
    if (data_.tiers.size() == data_.levels.size()) result.order = curve.order;
    result.rank = model.parts.latent.shape.rank;
    result.made_of = {message("a neural ODE of rank ", result.rank), kind_.basis};
    std::vector<FitResult> parts;
    parts.push_back(std::move(result));
    return parts;
  }

 private:
  /// From the steps that the model itself takes from tier to tier.
  CurveFit add_doubt_of_levels(ComponentPredictor& predict, ResultBuilder& builder) const {
    const Matrix<double> x = gather_rows(data_.x_view(), design_runs(data_));
    FidelityCurve levels;
    std::vector<Matrix<double>> steps;
    Matrix<double> coarser(x.rows(), data_.components);
    for (const RunRange& tier : data_.tiers) {
      levels.spacings.push_back(tier.spacing);
      Matrix<double> field = predict(x, tier.spacing);
      steps.push_back(to_matrix(as_eigen(field) - as_eigen(coarser)));
      coarser = std::move(field);
    }
    CurveFit curve = fit_curve(levels, data_, steps, {});
    for (std::size_t t = 1; t < steps.size(); ++t) {
      add_step_doubt(curve, t, steps[t], steps[t - 1], builder);
    }
    return curve;
  }

  const TrainingSet& data_;
  const PaperModel& kind_;
  std::vector<bool> held_out_;
  TrainingSet trial_runs_;
  std::unique_ptr<NeuralFit> fit_;
  std::unique_ptr<NeuralFit> trial_;  ///< Null if there are too few runs to hold any out.
  bool trial_running_ = false;
};

}  // namespace

std::size_t iteration_limit(ModelKind kind, const TrainOptions& options) {
  if (options.iterations > 0) return options.iterations;
  return options.fast ? paper_model(kind).fast_iterations : paper_model(kind).iterations;
}

std::unique_ptr<Fit> make_paper_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<PaperFit>(data, options);
}

}  // namespace ifc
