#include "fit/paper/ode2_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "fit/paper/neural_fit.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

constexpr double kOde2Ridge = 1e-7;
constexpr double kOde2Decay = 1e-2;
/// The flows can mimic any order of convergence, so a weak prior holds it near 1.
constexpr double kOrderDecay = 0.03;
constexpr double kOde2Floor = 1e-7;
/// Of the basis flow, against entries of nu whose RMS is about 1.
constexpr double kTableTolerance = 1e-4;
/// Leaves nu room to move between checks.
constexpr double kReachMargin = 1.25;

/// The few fine runs count for more than the many coarse ones. The weights sum to 1.
std::vector<double> root_run_weights(const TrainingSet& data) {
  std::vector<double> roots(data.runs);
  for (const RunRange& tier : data.tiers) {
    std::fill_n(&roots[tier.first], tier.count, std::pow(static_cast<double>(tier.count), -0.25));
  }
  const double norm = std::sqrt(kernels::dot(roots, roots));
  for (double& root : roots) root /= norm;
  return roots;
}

void scale_rows(View matrix, std::span<const double> factors) {
  for (std::size_t n = 0; n < matrix.rows; ++n) {
    for (double& value : row_span(matrix, n)) value *= factors[n];
  }
}

/// Two stages: the latent functions under a still basis, and then everything together.
class Ode2Fit : public LbfgsFit<Ode2Objective> {
 public:
  Ode2Fit(const TrainingSet& data, const TrainOptions& options)
      : LbfgsFit(options, data, options.rank, options.executor),
        // With one level the basis has nowhere to move.
        joint_iterations_(data.levels.size() == 1 ? 0 : limit_ / 5) {
    optimiser_.options().max_iterations -= joint_iterations_;
  }

  bool step() override {
    LbfgsFit::step();
    if (!running() && joint_iterations_ > 0) {
      optimiser_.options().max_iterations =
          optimiser_.iterations() + std::exchange(joint_iterations_, 0);
      loss_.release(optimiser_.parameters());
      optimiser_.objective_changed();
    }
    return running();
  }

  [[nodiscard]] NeuralModel model() override { return loss_.parts(optimiser_.parameters()); }

 private:
  std::size_t joint_iterations_;  ///< Zero once they have begun.
};

}  // namespace

TrainableBasisFlow::TrainableBasisFlow()
    : BasisFlow(Knots::kMost, kMostSteps),
      adjoint_(kGamma, Knots::kMost),
      scratch_(Knots::kMost),
      m_gradient_(Knots::kMost) {}

double TrainableBasisFlow::backward(std::span<const double> gamma, double m, const Knots& knots,
                                    std::span<const double> cubics_gradient,
                                    std::span<double> gamma_gradient) {
  std::fill(scratch_.begin(), scratch_.end(), 0.0);
  std::fill(m_gradient_.begin(), m_gradient_.end(), 0.0);
  for (std::size_t i = 0; i < knots.intervals(); ++i) {
    for (std::size_t power = 0; power < 4; ++power) {
      for (std::size_t j = 0; j < 4; ++j) {
        scratch_[i + j] += kCubicFromValues[power][j] * cubics_gradient[4 * i + power];
      }
    }
  }
  // One record serves every fidelity, so this one's is replayed.
  carry_knots(gamma, m, knots);
  adjoint_.backward(ode_, gamma, query(knots.count, knots.steps), {scratch_.data(), knots.count, 1},
                    {gamma_gradient, m_gradient_});
  return std::accumulate(m_gradient_.begin(), m_gradient_.end(), 0.0);
}

double TrainableBasisFlow::table_error(std::span<const double> gamma, double m,
                                       const Knots& knots) {
  const std::span<double> middles = std::span(scratch_).first(knots.intervals());
  for (std::size_t i = 0; i < middles.size(); ++i) {
    middles[i] = (static_cast<double>(i) + 0.5) * knots.gap() - knots.reach;
  }
  carry(gamma, m, knots.steps, middles);
  const std::span<const double> v = carry_knots(gamma, m, knots);
  double error = 0;
  for (std::size_t i = 0; i < middles.size(); ++i) {
    const double cubic = (9 * (v[i + 1] + v[i + 2]) - v[i] - v[i + 3]) / 16;
    error = std::max(error, std::abs(cubic - middles[i]));
  }
  return error;
}

double TrainableBasisFlow::step_error(std::span<const double> gamma, double m, const Knots& knots) {
  const std::span<const double> coarse = carry_knots(gamma, m, knots);
  std::copy(coarse.begin(), coarse.end(), scratch_.begin());
  const std::span<const double> fine =
      carry_knots(gamma, m, {knots.reach, knots.count, 2 * knots.steps});
  double error = 0;
  for (std::size_t i = 0; i < fine.size(); ++i) {
    error = std::max(error, std::abs(fine[i] - scratch_[i]));
  }
  return error;
}

Knots TrainableBasisFlow::refined(std::span<const double> gamma, double m, Knots knots,
                                  double tolerance) {
  while (2 * knots.steps <= kMostSteps && step_error(gamma, m, knots) > tolerance) knots.steps *= 2;
  while (2 * knots.count <= Knots::kMost && table_error(gamma, m, knots) > tolerance) {
    knots.count *= 2;
  }
  return knots;
}

Ode2Objective::Ode2Objective(const TrainingSet& data, std::size_t rank, Executor* executor)
    : data_(data),
      leading_(data, rank),
      root_weights_(root_run_weights(data)),
      targets_(leading_.scores),
      latent_(data, rank, data.runs),
      anchors_(data),
      nodes_(data, anchors_, leading_.basis, root_weights_, rank + 1, executor),
      normal_matrix_(rank + 1, rank + 1),
      normal_(rank + 1),
      whitening_(rank + 1),
      features_(data.runs, rank + 1),
      features_gradient_(features_),
      residual_(targets_),
      still_coefficients_(rank + 1, targets_.cols()),
      coefficients_(still_coefficients_),
      coefficients_gradient_(still_coefficients_),
      cubics_(anchors_.spacing.size(), 4 * Knots::kMost),
      cubics_gradient_(cubics_.rows(), cubics_.cols()) {
  scale_rows(targets_, root_weights_);
}

template <class T>
std::span<T> Ode2Objective::gamma_of(std::span<T> all) const {
  return all.subspan(latent_.parameter_count(), kGamma.parameter_count());
}

template <class T>
MatrixView<T> Ode2Objective::offsets_of(std::span<T> all) const {
  return {all.last(coefficients_.size()).data(), coefficients_.rows(), coefficients_.cols()};
}

std::vector<double> Ode2Objective::initial_parameters(Random& random) const {
  std::vector<double> parameters(parameter_count());
  latent_.initialise(parameters, random);
  kGamma.initialise(gamma_of(std::span(parameters)), random, 0);
  return parameters;
}

void Ode2Objective::set_features(std::span<const double> parameters) {
  latent_.forward(parameters, all_runs(), features_.view().col_range(0, latent_.rank()));
  for (std::size_t n = 0; n < data_.runs; ++n) features_(n, latent_.rank()) = 1;
  scale_rows(features_, root_weights_);
}

bool Ode2Objective::set_coefficients(std::span<const double> parameters) {
  kernels::gram_of_columns(features_, normal_matrix_);
  for (std::size_t k = 0; k < normal_matrix_.rows(); ++k) normal_matrix_(k, k) += kOde2Ridge;
  if (!normal_.factor(normal_matrix_)) return false;
  kernels::multiply(features_, targets_, still_coefficients_, {.transpose_a = true});
  normal_.solve(still_coefficients_);
  // The offsets are whitened, so that the loss curves alike in all of them.
  copy(offsets_of(parameters), coefficients_);
  if (released_) whitening_.solve_upper(coefficients_);
  kernels::axpy(1, still_coefficients_.values(), coefficients_.values());
  return true;
}

/// The still fit is A = M^-1 H^T Y. With G = M^-1 (the gradient in A), it passes
/// (Y - H A) G^T - H G A^T to H.
void Ode2Objective::still_fit_backward() {
  normal_.solve(coefficients_gradient_);
  copy(targets_, residual_);
  kernels::multiply(features_, still_coefficients_, residual_, {.alpha = -1, .beta = 1});
  kernels::multiply(residual_, coefficients_gradient_, features_gradient_,
                    {.transpose_b = true, .beta = 1});
  kernels::multiply(coefficients_gradient_, still_coefficients_, normal_matrix_,
                    {.transpose_b = true});
  kernels::multiply(features_, normal_matrix_, features_gradient_, {.alpha = -1, .beta = 1});
}

double Ode2Objective::score_misfit(std::size_t runs) {
  const ConstView features = features_.view().row_range(0, runs);
  const View residual = residual_.view().row_range(0, runs);
  copy(targets_.view().row_range(0, runs), residual);
  kernels::multiply(features, coefficients_, residual, {.beta = -1});
  kernels::multiply(residual, coefficients_, features_gradient_.view().row_range(0, runs),
                    {.transpose_b = true, .alpha = 2});
  if (released_) {
    kernels::multiply(features, residual, coefficients_gradient_,
                      {.transpose_a = true, .alpha = 2});
  }
  const std::span<const double> errors(residual.data, runs * residual.cols);
  double misfit = kernels::dot(errors, errors);
  for (std::size_t n = 0; n < runs; ++n) {
    misfit += root_weights_[n] * root_weights_[n] * leading_.remainder[n];
  }
  return misfit;
}

double Ode2Objective::node_misfit(std::span<const double> parameters, std::span<double> gradient) {
  const std::span<const double> gamma = gamma_of(parameters);
  for (std::size_t a = 0; a < cubics_.rows(); ++a) {
    const Fidelity m = latent_.fidelity_at(parameters, anchors_.spacing[a]);
    basis_flow_.tabulate(gamma, m.value, knots_, cubics_.row(a));
  }
  cubics_gradient_.fill(0);
  const double misfit =
      nodes_.evaluate({features_, coefficients_, gain_, knots_, cubics_},
                      {features_gradient_, coefficients_gradient_, cubics_gradient_});
  for (std::size_t a = 0; a < cubics_.rows(); ++a) {
    const Fidelity m = latent_.fidelity_at(parameters, anchors_.spacing[a]);
    gradient[latent_.order_index()] +=
        m.slope_in_order *
        basis_flow_.backward(gamma, m.value, knots_, cubics_gradient_.row(a), gamma_of(gradient));
  }
  return misfit;
}

double Ode2Objective::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  std::fill(gradient.begin(), gradient.end(), 0.0);
  set_features(parameters);
  if (!set_coefficients(parameters)) return std::numeric_limits<double>::infinity();

  // Where the basis is still nu, the misfit is that of the scores.
  features_gradient_.fill(0);
  coefficients_gradient_.fill(0);
  double misfit = kOde2Floor + score_misfit(released_ ? data_.levels.front().count : data_.runs);
  misfit += weight_decay(kOde2Ridge, coefficients_.values(), coefficients_gradient_.values());
  if (released_) {
    misfit += node_misfit(parameters, gradient);
    copy(coefficients_gradient_, offsets_of(gradient));
    whitening_.solve_lower(offsets_of(gradient));
    still_fit_backward();
  }
  scale_rows(features_gradient_, root_weights_);
  latent_.backward(parameters, all_runs(), features_gradient_.view().col_range(0, latent_.rank()),
                   gradient);

  for (double& slope : gradient) slope /= misfit;
  double loss = std::log(misfit_ = misfit);
  loss += weight_decay(kOde2Decay, parameters.first(latent_.order_index()), gradient);
  loss += weight_decay(kOrderDecay, parameters.subspan(latent_.order_index(), 1),
                       gradient.subspan(latent_.order_index()));
  if (released_) {
    // Shrinking gamma's hidden layers too would flatten them before they had been of any use.
    const std::size_t last_layer = kGamma.width + 1;
    loss += weight_decay(kOde2Decay, gamma_of(parameters).last(last_layer),
                         gamma_of(gradient).last(last_layer));
  }
  return loss;
}

void Ode2Objective::release(std::span<const double> parameters) {
  set_features(parameters);
  if (!set_coefficients(parameters)) return;
  released_ = whitening_.factor(normal_matrix_);
  const double mean_square = kernels::dot(coefficients_.values(), coefficients_.values()) /
                             static_cast<double>(coefficients_.rows());
  gain_ = mean_square > 0 ? std::sqrt(mean_square) : 1;
  refine(parameters);
}

bool Ode2Objective::refine(std::span<const double> parameters) {
  const bool more_steps = latent_.refine_steps(parameters, all_runs());
  if (!released_) return more_steps;
  const Knots before = knots_;
  set_features(parameters);
  set_coefficients(parameters);
  const double largest = nodes_.largest_entry(coefficients_, gain_);
  if (largest > knots_.reach) knots_.reach = kReachMargin * largest;
  knots_ = basis_flow_.refined(gamma_of(parameters), 1, knots_, kTableTolerance);
  return more_steps || knots_ != before;
}

NeuralModel Ode2Objective::parts(std::span<const double> parameters) {
  std::vector<double> unused(parameters.size());
  evaluate(parameters, unused);
  const LatentMap latent = latent_.map(parameters);
  const Matrix<float> coefficients(coefficients_.view());
  Matrix<float> nu = product(coefficients.view(), leading_.basis, {.alpha = 1 / gain_});
  const std::span<const double> gamma = gamma_of(parameters);
  Knots knots = knots_;
  for (const float value : nu.values())
    knots.reach = std::max<double>(knots.reach, std::abs(value));
  BasisMotion motion{{gamma.begin(), gamma.end()},
                     basis_flow_.refined(gamma, 1, knots, kTableTolerance),
                     latent.order,
                     latent.finest_spacing};

  // As a regression on [h, 1], a run's weight is the precision of its noise and the ridge that of
  // the prior, both in units of the best variance.
  const double variance = misfit_ / static_cast<double>(data_.runs);
  NeuralParts scores = latent_scores(latent, gain_);
  scores.deviations.back() = std::sqrt(variance / kOde2Ridge);
  std::fill_n(scores.deviations.begin(), latent_.rank(), scores.deviations.back());
  std::vector<double> noise;
  for (const RunRange& tier : data_.tiers) {
    noise.push_back(variance / std::pow(root_weights_[tier.first], 2));
  }
  scores.noise = tier_table(data_, noise);
  return {std::move(scores), {std::move(nu), std::move(motion)}};
}

std::unique_ptr<NeuralFit> make_ode2_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<Ode2Fit>(data, options);
}

}  // namespace ifc
