#include "fit/staged/stage_evidence.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/kernels.hpp"
#include "numerics/eigen.hpp"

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
/// For each KernelGram::Parameter: at a stage that starts afresh, and at one that starts from what
/// the stage before learned.
constexpr std::array kFirstPrecisions{0.025, 0.5, 0.05, 0.05};
constexpr std::array kLearnedPrecisions{0.25, 2.5, 0.25, 0.25};
constexpr double kSharePrecision = 2;
/// Beyond the largest rates.
constexpr double kExcessPrecision = 50;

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

template <class Rows>
double variance_of(const Rows& rows) {
  return rows.array().square().mean() - rows.colwise().mean().array().square().mean();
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
                             std::span<const double> most_log_rates, const Ingredients& ingredients)
    : sample_(std::move(sample)),
      guess_(kernel),
      most_log_rates_(most_log_rates),
      ingredients_(ingredients),
      prior_{kernel},
      centre_(parameter_count(kernel)),
      start_(centre_),
      trial_(centre_),
      precision_(centre_.size()),
      factor_(sample_.x.rows()),
      gram_(sample_.x.rows(), kernel.inputs()),
      covariance_(sample_.carried),
      solved_(sample_.columns),
      inverse_diagonal_(sample_.x.rows()),
      row_sums_(sample_.x.rows()) {}

std::span<const double> StageEvidence::begin(std::span<const double> learned) {
  const ConstView step = sample_.block(0);
  step_square_ = sum_of_products(step, step) / static_cast<double>(step.rows) + kLeastNoise;
  least_variances_[kNoise] = kLeastNoiseShare * step_square_ + kLeastNoise;
  // The coarsest fields were centred on these very runs, which must not pass for a known mean.
  least_variances_[kConstant] = sample_.regressors == 0 ? 10 * step_square_ : 0;
  add_jitter(sample_.carried);
  for (Matrix<double>& shape : sample_.shapes) add_jitter(shape);

  const std::size_t inputs = guess_.inputs();
  const std::size_t first_term = centre_.size() - kTerms;
  for (std::size_t k = 0; k < first_term; ++k) {
    const std::size_t i = k % inputs;
    const std::array guesses{
        std::min(2 * std::log(guess_.axes(InputKernel::kGain, i)), most_log_rates_[i]),
        ingredients_.warped_inputs ? guess_.axes(InputKernel::kBend, i) : 0, 0.0, 0.0};
    centre_[k] = learned.empty() ? guesses[k / inputs] : learned[k];
    precision_[k] = (learned.empty() ? kFirstPrecisions : kLearnedPrecisions)[k / inputs];
  }
  for (std::size_t term = 0; term < kTerms; ++term) {
    centre_[first_term + term] = kTermPenalties[term].centre;
    precision_[first_term + term] = kTermPenalties[term].precision;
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
      for (std::size_t i = 0; i < inputs; ++i) {
        trial_[i] = std::min(trial_[i] + shorter, most_log_rates_[i]);
      }
      std::span(trial_).last(kTerms)[kSmooth] = 0;
      std::span(trial_).last(kTerms)[kNoise] = noise;
      const double loss = evaluate(trial_, {});
      if (loss < least) start_ = trial_;
      least = std::min(least, loss);
    }
  }
}

void StageEvidence::set_prior(std::span<const double> parameters) {
  InputKernel& kernel = prior_.kernel;
  KernelGram::set_kernel(parameters, kernel);
  std::array<double, kTerms>& variances = prior_.variances;
  for (std::size_t term = 0; term < kTerms; ++term) {
    variances[term] =
        least_variances_[term] + step_square_ * std::exp(parameters.last(kTerms)[term]);
  }
  if (!ingredients_.fine_scale) variances[kFine] = 0;

  for (std::size_t k = 0; k < InputKernel::kScales; ++k)
    kernel.shares[k] = variances[k] / prior_.kernel_variance();
}

void StageEvidence::form_covariance() {
  gram_.form(prior_.kernel, sample_.x, kEvidenceJitter);
  const std::array<double, kTerms>& variances = prior_.variances;
  const std::span<double> c = covariance_.values();
  covariance_.fill(variances[kConstant]);
  for (std::size_t k = 0; k < InputKernel::kScales; ++k) {
    kernels::axpy(variances[k], gram_.term(k).values(), c);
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
  const std::size_t used = ingredients_.regression ? sample_.regressors : 0;
  const std::size_t columns = (1 + used) * sample_.components;
  copy(sample_.columns.view().col_range(0, columns), solved_);
  factor_.solve_lower(solved_.view().col_range(0, columns));
  const auto block = [&](std::size_t k) {
    return solved_.view().col_range(k * sample_.components, sample_.components);
  };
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
  const double loss = factor_.log_determinant() + regress();
  if (!gradient.empty()) differentiate(gradient);
  return loss + penalise(parameters, gradient);
}

double StageEvidence::penalise(std::span<const double> parameters,
                               std::span<double> gradient) const {
  double penalty = 0;
  const auto add = [&](std::size_t k, double offset, double precision) {
    penalty += precision * offset * offset;
    if (!gradient.empty()) gradient[k] += 2 * precision * offset;
  };
  for (std::size_t k = 0; k < parameters.size(); ++k)
    add(k, parameters[k] - centre_[k], precision_[k]);
  for (std::size_t i = 0; i < most_log_rates_.size(); ++i) {
    add(i, std::max(parameters[i] - most_log_rates_[i], 0.0), kExcessPrecision);
  }
  return penalty;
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
  for (std::size_t k = 0; k < InputKernel::kScales; ++k)
    terms[k] = kernels::dot(slope, gram_.term(k).values());
  terms[kNoise] = trace;
  terms[kConstant] = std::accumulate(row_sums_.begin(), row_sums_.end(), kEvidenceJitter * trace);
  for (std::size_t k = 0; k < sample_.shapes.size(); ++k) {
    terms[kLinear + k] =
        k <= sample_.regressors ? kernels::dot(slope, sample_.shapes[k].values()) : 0;
  }
  for (std::size_t term = 0; term < kTerms; ++term)
    terms[term] *= prior_.variances[term] - least_variances_[term];
  gram_.differentiate(prior_.kernel, sample_.x, covariance_, prior_.variances,
                      gradient.first(gradient.size() - kTerms));
  const std::size_t inputs = prior_.kernel.inputs();
  if (!ingredients_.warped_inputs) std::fill_n(&gradient[KernelGram::kBend * inputs], inputs, 0.0);
}

/// With P = C^-1, a fold's errors are (P_ff)^-1 (P R)_f, and their covariance is (P_ff)^-1.
LeftOutErrors StageEvidence::left_out_errors(
    std::span<const std::vector<std::size_t>> folds) const {
  Matrix<double> inverse = covariance_;
  Cholesky(factor_).inverse(inverse);
  std::size_t rows = 0;
  for (const std::vector<std::size_t>& fold : folds) rows += fold.size();
  LeftOutErrors result{{rows, sample_.components}};
  const auto weights = as_eigen(solved_.view().col_range(0, sample_.components));
  for (const std::vector<std::size_t>& fold : folds) {
    const auto size = std::ssize(fold);
    const EigenMatrix covariance =
        EigenMatrix(as_eigen(inverse)(fold, fold)).ldlt().solve(EigenMatrix::Identity(size, size));
    as_eigen(result.errors.view().row_range(result.variances.size(), fold.size())) =
        covariance * weights(fold, Eigen::all);
    for (const double variance : covariance.diagonal())
      result.variances.push_back(std::abs(variance));
  }
  return result;
}

double StageEvidence::step_variance() const {
  return variance_of(as_eigen(sample_.columns.view().col_range(0, sample_.components)));
}

double StageEvidence::field_variance() const {
  const auto columns = as_eigen(sample_.columns);
  const auto size = static_cast<Eigen::Index>(sample_.components);
  return variance_of(columns.leftCols(size) + columns.middleCols(size, size));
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

}  // namespace ifc
