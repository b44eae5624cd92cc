#include "train/staged/stage_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

/// A Gaussian penalty, precision * (parameter - centre)^2, on a logarithm.
struct Penalty {
  double centre;
  double precision;
};
/// Weak, since a few runs often do tell the terms apart. Solvers are mostly deterministic, so noise
/// is the last resort.
constexpr std::array<Penalty, kTerms> kTermPenalties{{{-2, 0.0025},
                                                      {-5, 0.0025},
                                                      {-14, 0.025},
                                                      {-2, 0.0025},
                                                      {-2, 0.0025},
                                                      {-4, 0.0025},
                                                      {-1, 0.0025}}};
/// Precisions at the coarsest stage, and at one that starts from what the stage before learned.
constexpr double kFirstRatePrecision = 0.025;
constexpr double kLearnedRatePrecision = 0.25;
constexpr double kFirstBendPrecision = 0.5;
constexpr double kLearnedBendPrecision = 2.5;
constexpr double kSharePrecision = 7.5;

/// Each term adds this share of itself to the diagonal, to keep C positive definite in rounding.
constexpr double kEvidenceJitter = 1e-13;
constexpr double kLeastNoiseShare = 1e-10;
constexpr double kLeastNoise = 1e-14;
constexpr double kMostBend = 30;
constexpr double kMostLog = 60;

double sum_of_products(ConstView a, ConstView b) {
  double sum = 0;
  for (std::size_t n = 0; n < a.rows; ++n) sum += kernels::dot(row_span(a, n), row_span(b, n));
  return sum;
}

void add_jitter(View a) {
  for (std::size_t n = 0; n < a.rows; ++n) a(n, n) *= 1 + kEvidenceJitter;
}

}  // namespace

StageSample::StageSample(std::size_t runs, std::size_t inputs, std::size_t own_components,
                         std::size_t own_regressors)
    : components(own_components),
      regressors(own_regressors),
      x(runs, inputs),
      columns(runs, (1 + regressors) * components),
      carried(runs, runs) {
  shapes.fill(carried);
}

StageEvidence::StageEvidence(StageSample sample, const InputKernel& kernel,
                             const Ingredients& ingredients)
    : sample_(std::move(sample)),
      ingredients_(ingredients),
      prior_{kernel},
      centre_(parameter_count(kernel.inputs())),
      start_(centre_),
      trial_(centre_),
      precision_(centre_.size()),
      factor_(sample_.x.rows()),
      points_(sample_.x.rows(), kernel.point_size()),
      centres_(points_.cols(), points_.rows()),
      pulls_(points_),
      scales_{sample_.carried, sample_.carried},
      covariance_(sample_.carried),
      solved_(sample_.columns),
      inverse_diagonal_(sample_.x.rows()),
      row_sums_(sample_.x.rows()) {}

std::span<const double> StageEvidence::begin(const InputKernel& guess, bool learned) {
  const ConstView step = sample_.block(0);
  step_square_ = sum_of_products(step, step) / static_cast<double>(step.rows) + kLeastNoise;
  least_variances_[kNoise] = kLeastNoiseShare * step_square_ + kLeastNoise;
  // The coarsest fields were centred on these very runs, which must not pass for a known mean.
  least_variances_[kConstant] = sample_.regressors == 0 ? 10 * step_square_ : 0;
  add_jitter(sample_.carried);
  for (Matrix<double>& shape : sample_.shapes) add_jitter(shape);

  const std::size_t inputs = guess.inputs();
  for (std::size_t i = 0; i < inputs; ++i) {
    centre_[i] = 2 * std::log(guess.axes(InputKernel::kGain, i));
    centre_[inputs + i] = guess.axes(InputKernel::kBend, i);
    precision_[i] = learned ? kLearnedRatePrecision : kFirstRatePrecision;
    precision_[inputs + i] = learned ? kLearnedBendPrecision : kFirstBendPrecision;
  }
  for (std::size_t term = 0; term < kTerms; ++term) {
    centre_[2 * inputs + term] = kTermPenalties[term].centre;
    precision_[2 * inputs + term] = kTermPenalties[term].precision;
  }
  choose_start();
  return start_;
}

/// A rough function has a second optimum that calls it noise, and noise one that calls it a rough
/// function. Trying shorter scales and both kinds of noise starts the search near the better one.
void StageEvidence::choose_start() {
  const std::size_t inputs = prior_.kernel.inputs();
  double least = std::numeric_limits<double>::infinity();
  start_ = centre_;
  for (const double shorter : {0.0, 2.0, 4.0}) {
    for (const double noise : {-3.0, -7.0, -14.0}) {
      trial_ = centre_;
      for (std::size_t i = 0; i < inputs; ++i) trial_[i] += shorter;
      trial_[2 * inputs + kSmooth] = 0;
      trial_[2 * inputs + kNoise] = noise;
      const double loss = evaluate(trial_, {});
      if (loss < least) start_ = trial_;
      least = std::min(least, loss);
    }
  }
}

void StageEvidence::set_prior(std::span<const double> parameters) {
  InputKernel& kernel = prior_.kernel;
  const std::size_t inputs = kernel.inputs();
  for (std::size_t i = 0; i < inputs; ++i) {
    kernel.axes(InputKernel::kGain, i) = std::exp(parameters[i] / 2);
    kernel.axes(InputKernel::kBend, i) = ingredients_.warped_inputs ? parameters[inputs + i] : 0;
  }
  std::array<double, kTerms>& variances = prior_.variances;
  for (std::size_t term = 0; term < kTerms; ++term) {
    variances[term] =
        least_variances_[term] + step_square_ * std::exp(parameters[2 * inputs + term]);
  }
  if (!ingredients_.fine_scale) variances[kFine] = 0;

  for (std::size_t k = 0; k < InputKernel::kScales; ++k)
    kernel.shares[k] = variances[k] / prior_.kernel_variance();
}

void StageEvidence::form_covariance() {
  prior_.kernel.embed(sample_.x, points_);
  InputKernel::to_centres(points_, centres_);
  kernels::multiply(points_, centres_, scales_[0]);
  kernels::exp(scales_[0].values(), scales_[0].values());
  std::transform(scales_[0].values().begin(), scales_[0].values().end(), scales_[1].data(),
                 [](double e) { return InputKernel::fine_scale(e); });

  const std::array<double, kTerms>& variances = prior_.variances;
  const std::span<double> c = covariance_.values();
  covariance_.fill(variances[kConstant]);
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    for (std::size_t n = 0; n < covariance_.rows(); ++n) scales_[k](n, n) = 1 + kEvidenceJitter;
    kernels::axpy(variances[k], scales_[k].values(), c);
  }
  for (std::size_t k = 0; k <= sample_.regressors; ++k) {
    kernels::axpy(variances[kLinear + k], sample_.shapes[k].values(), c);
  }
  if (sample_.regressors > 0) kernels::axpy(1, sample_.carried.values(), c);
  for (std::size_t n = 0; n < covariance_.rows(); ++n) {
    covariance_(n, n) += variances[kNoise] + kEvidenceJitter * variances[kConstant];
  }
}

/// Sets the shares by ridge regression, leaves L^-1 R in the first block of solved_, and returns
/// the misfit with their penalty.
double StageEvidence::regress() {
  copy(sample_.columns, solved_);
  factor_.solve_lower(solved_);
  const auto block = [&](std::size_t k) {
    return solved_.view().col_range(k * sample_.components, sample_.components);
  };
  const std::size_t used = ingredients_.regression ? sample_.regressors : 0;
  const auto inner = [&](std::size_t a, std::size_t b) {
    return std::max(a, b) <= used ? sum_of_products(block(a), block(b)) : 0;
  };
  const double first = inner(1, 1) + kSharePrecision;
  const double cross = inner(1, 2);
  // Eliminating the first share cancels, and must not leave less than the ridge.
  const double second = std::max(inner(2, 2) - cross * cross / first, 0.0) + kSharePrecision;
  prior_.shares[1] = (inner(0, 2) - cross / first * inner(0, 1)) / second;
  prior_.shares[0] = (inner(0, 1) - cross * prior_.shares[1]) / first;

  double penalty = 0;
  for (std::size_t k = 0; k < used; ++k) {
    penalty += kSharePrecision * prior_.shares[k] * prior_.shares[k];
    for (std::size_t n = 0; n < solved_.rows(); ++n) {
      kernels::axpy(-prior_.shares[k], row_span(block(1 + k), n), row_span(block(0), n));
    }
  }
  return inner(0, 0) + penalty;
}

double StageEvidence::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  const std::size_t inputs = prior_.kernel.inputs();
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const bool is_bend = k >= inputs && k < 2 * inputs;
    if (!(std::abs(parameters[k]) < (is_bend ? kMostBend : kMostLog))) {
      return std::numeric_limits<double>::infinity();
    }
  }
  set_prior(parameters);
  form_covariance();
  if (!factor_.factor(covariance_)) return std::numeric_limits<double>::infinity();
  double loss = factor_.log_determinant() + regress();
  if (!gradient.empty()) differentiate(gradient);
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const double offset = parameters[k] - centre_[k];
    loss += precision_[k] * offset * offset;
    if (!gradient.empty()) gradient[k] += 2 * precision_[k] * offset;
  }
  return loss;
}

/// dloss/dC = C^-1 - A A^T, with A = C^-1 R. It takes the place of C.
void StageEvidence::differentiate(std::span<double> gradient) {
  const View weights = solved_.view().col_range(0, sample_.components);
  factor_.solve_upper(weights);
  factor_.inverse(covariance_);
  for (std::size_t n = 0; n < weights.rows; ++n) inverse_diagonal_[n] = covariance_(n, n);
  kernels::multiply(
      weights, weights, covariance_,
      {.transpose_b = true, .alpha = -1, .beta = 1, .result = kernels::Triangle::lower});
  kernels::mirror_lower(covariance_);

  const std::span<const double> slope = covariance_.values();
  double trace = 0;
  for (std::size_t n = 0; n < weights.rows; ++n) trace += covariance_(n, n);
  std::fill(row_sums_.begin(), row_sums_.end(), 0.0);
  kernels::add_rows(covariance_, row_sums_);
  const std::span<double> terms = gradient.last(kTerms);
  for (std::size_t k = 0; k < scales_.size(); ++k)
    terms[k] = kernels::dot(slope, scales_[k].values());
  terms[kNoise] = trace;
  terms[kConstant] = std::accumulate(row_sums_.begin(), row_sums_.end(), kEvidenceJitter * trace);
  for (std::size_t k = 0; k < sample_.shapes.size(); ++k) {
    terms[kLinear + k] =
        k <= sample_.regressors ? kernels::dot(slope, sample_.shapes[k].values()) : 0;
  }
  for (std::size_t term = 0; term < kTerms; ++term)
    terms[term] *= prior_.variances[term] - least_variances_[term];
  differentiate_kernel(gradient);
}

/// With W = dloss/d(-|z - z'|^2),  dloss/dz_n = 4 sum_n' W_nn' (z_n' - z_n).
void StageEvidence::differentiate_kernel(std::span<double> gradient) {
  const InputKernel& kernel = prior_.kernel;
  constexpr double kPower = InputKernel::kScalePower;
  const std::span<double> w = scales_[0].values();
  kernels::combine(prior_.variances[kSmooth], w, kPower * prior_.variances[kFine],
                   scales_[1].values(), w);

  kernels::multiply_entries(w, covariance_.values(), w);
  for (std::size_t n = 0; n < covariance_.rows(); ++n) scales_[0](n, n) = 0;
  kernels::multiply(scales_[0], points_, pulls_);

  const std::size_t inputs = kernel.inputs();
  for (std::size_t i = 0; i < inputs; ++i) {
    gradient[i] = gradient[inputs + i] = 0;
    for (std::size_t n = 0; n < points_.rows(); ++n) {
      const double slope = 4 * (pulls_(n, i) - pulls_(n, inputs) * points_(n, i));
      gradient[i] += slope * points_(n, i) / 2;
      if (!ingredients_.warped_inputs) continue;
      const double u = (sample_.x(n, i) - kernel.axes(InputKernel::kLow, i)) /
                       kernel.axes(InputKernel::kWidth, i);
      gradient[inputs + i] += slope * kernel.axes(InputKernel::kGain, i) *
                              warp(u, kernel.axes(InputKernel::kBend, i)).slope_in_bend;
    }
  }
}

LeftOutErrors StageEvidence::left_out_errors() const {
  LeftOutErrors result{Matrix<double>(solved_.view().col_range(0, sample_.components))};
  for (std::size_t n = 0; n < result.errors.rows(); ++n) {
    const double variance = result.variances.emplace_back(1 / inverse_diagonal_[n]);
    kernels::scale(variance, result.errors.row(n), result.errors.row(n));
  }
  return result;
}

double StageEvidence::left_out_square(std::size_t run) const {
  const std::span<const double> weights = solved_.row(run).first(sample_.components);
  return kernels::dot(weights, weights) / (inverse_diagonal_[run] * inverse_diagonal_[run]);
}

double StageEvidence::left_out_square() const {
  double sum = 0;
  for (std::size_t n = 0; n < solved_.rows(); ++n) sum += left_out_square(n);
  return sum / static_cast<double>(solved_.rows());
}

double left_out_square(std::span<const StageEvidence> stages) {
  double sum = 0;
  for (const StageEvidence& stage : stages) sum += stage.left_out_square();
  return sum;
}

}  // namespace ifc
