#include "fit/paper/paper_fit.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/message.hpp"
#include "fit/band.hpp"
#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "fit/paper/neural_fit.hpp"
#include "numerics/dense.hpp"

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
                      BandBuilder& result) {
  const Matrix<double> x = new_inputs(data);
  Matrix<double> shape(data.components, data.components);
  SpacingTable squares = tabulate(data, [&](double spacing) {
    const Matrix<double> moments = second_moments(difference(one(x, spacing), other(x, spacing)));
    if (trace(moments) > 0) add_scaled(1 / trace(moments), moments, shape);
    return trace(moments);
  });
  const double share = 1 / static_cast<double>(squares.knots.rows());
  result.add({nullptr, std::move(squares)}, scaled(share, shape));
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
    BandBuilder builder(data_, model.basis, predict.directions(data_.tiers.back().spacing));
    const auto member = make_neural_member(conditioned(model.parts, data_));
    if (trial_) {
      const NeuralModel trial = trial_->model();
      ComponentPredictor other(trial_runs_, trial);
      add_calibrated(member, std::ref(other),
                     *make_neural_member(conditioned(trial.parts, trial_runs_)), builder);
      add_disagreement(std::ref(predict), std::ref(other), data_, builder);
    } else {
      // Nothing shows the model to be any better than the mean field.
      builder.add({member, SpacingTable::constant(1)}, error_covariance({}, data_));
      builder.add({nullptr, SpacingTable::constant(1)}, second_moments(data_.scores_view()));
    }
    const CurveFit curve = add_discretisation(predict, builder);

    FitResult result = std::move(builder).finish();
    if (data_.tiers.size() == data_.levels.size()) result.order = curve.order;
    result.rank = model.parts.latent.shape.rank;
    result.made_of = {message("a neural ODE of rank ", result.rank), kind_.basis};
    std::vector<FitResult> parts;
    parts.push_back(std::move(result));
    return parts;
  }

 private:
  /// Scales each tier's variance by how the second fit's errors on its held-out runs compare with
  /// that fit's own variance: a network's posterior knows only its last layer.
  void add_calibrated(std::shared_ptr<const Member> member, const ComponentMean& trial_mean,
                      const Member& trial, BandBuilder& builder) const {
    const auto evaluator = trial.evaluator(1);
    std::vector<double> gains;
    for (const RunRange& tier : data_.tiers) {
      const Matrix<double> errors = held_out_errors(trial_mean, data_, held_out_, tier);
      double expected = 0;
      for (std::size_t n = tier.first; n < tier.end(); ++n) {
        double variance = 0;
        if (held_out_[n])
          evaluator->variance(data_.x_view().row_range(n, 1), data_.spacing[n], {&variance, 1});
        expected += variance;
      }
      const auto runs = static_cast<double>(errors.rows());
      gains.push_back(
          runs == 0 ? 1 : std::pow(squared_norm(errors) / expected, runs / (runs + kPriorRuns)));
    }
    builder.add(
        {std::move(member), tier_table(data_, gains)},
        error_covariance(held_out_errors(trial_mean, data_, held_out_, {0, data_.runs}), data_));
  }

  /// From the steps that the model itself takes from tier to tier.
  CurveFit add_discretisation(ComponentPredictor& predict, BandBuilder& builder) const {
    const Matrix<double> x = gather_rows(data_.x_view(), design_runs(data_));
    FidelityCurve levels;
    std::vector<Matrix<double>> steps;
    Matrix<double> coarser(x.rows(), data_.components);
    for (const RunRange& tier : data_.tiers) {
      levels.spacings.push_back(tier.spacing);
      Matrix<double> field = predict(x, tier.spacing);
      steps.push_back(difference(field, coarser));
      coarser = std::move(field);
    }
    CurveFit curve = fit_curve(levels, data_, steps, {});
    builder.add_discretisation(curve, steps);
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
