#include "fit/regression/stage_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

/// The shares of the coarser field and step have a standard normal prior.
constexpr double kSharePrecision = 1;
/// Beyond the largest rates.
constexpr double kExcessPrecision = 50;

/// Each term adds this share of itself to the diagonal, to keep C positive definite in rounding.
constexpr double kEvidenceJitter = 1e-13;
constexpr double kLeastNoiseShare = 1e-10;
constexpr double kLeastNoise = 1e-14;
constexpr double kMaxBend = 30;
constexpr double kMaxLog = 60;

/// The sum of the squares of a + weight b about its columns' means.
double scatter(ConstView a, double weight, ConstView b) {
  double result = 0;
  for (std::size_t j = 0; j < a.cols; ++j) {
    double sum = 0;
    for (std::size_t n = 0; n < a.rows; ++n) {
      const double value = a(n, j) + weight * b(n, j);
      sum += value;
      result += value * value;
    }
    result -= sum * sum / static_cast<double>(a.rows);
  }
  return result;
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
      carried(regressors > 0 ? runs : 0, runs) {
  std::fill_n(shapes.begin(), 1 + regressors, Matrix<double>(runs, runs));
}

StageEvidence::StageEvidence(StageSample sample, const InputKernel& kernel,
                             std::span<const InputLimits> limits, const Ingredients& ingredients)
    : sample_(std::move(sample)),
      guess_(kernel),
      limits_(limits),
      ingredients_(ingredients),
      prior_{kernel},
      centre_(parameter_count(kernel)),
      start_(centre_),
      trial_(centre_),
      precision_(centre_.size()),
      factor_(sample_.x.rows()),
      gram_(sample_.x.rows(), kernel.inputs()),
      covariance_(sample_.shapes[0]),
      solved_(sample_.columns),
      inverse_diagonal_(sample_.x.rows()),
      ones_(sample_.x.rows(), 1) {}

std::span<const double> StageEvidence::begin(std::span<const double> learned) {
  const ConstView step = sample_.block(0);
  step_square_ = inner(step, step) / static_cast<double>(step.rows) + kLeastNoise;
  least_variances_[kNoise] = kLeastNoiseShare * step_square_ + kLeastNoise;
  // The coarsest fields were centred on these very runs, which must not pass for a known mean.
  least_variances_[kConstant] = sample_.regressors == 0 ? kOffsetVariance * step_square_ : 0;
  add_jitter(sample_.carried);
  for (Matrix<double>& shape : sample_.shapes) add_jitter(shape);

  set_centre(learned);
  choose_start();
  return start_;
}

void StageEvidence::set_centre(std::span<const double> learned) {
  inherits_ = !learned.empty();
  const std::size_t inputs = guess_.inputs();
  const std::size_t first_term = centre_.size() - kTerms;
  for (std::size_t k = 0; k < first_term; ++k) {
    const std::size_t i = k % inputs;
    const std::size_t group = k / inputs;
    double spread = kKernelSpread;
    if (group == KernelGram::kLogRate) {
      centre_[k] =
          std::min(2 * std::log(guess_.axes(InputKernel::kGain, i)), limits_[i].max_log_rate);
    } else if (group == KernelGram::kBend) {
      centre_[k] = can_bend(i) ? guess_.axes(InputKernel::kBend, i) : 0;
      spread = kWarpSpread;
    } else if (guess_.is_product()) {
      centre_[k] = kLogTermShare;
    } else {
      centre_[k] = 0;
      spread = kRidgeSpread;
    }
    if (inherits_) centre_[k] = learned[k];
    precision_[k] = std::pow(spread * (inherits_ ? kInheritedSpread : 1), -2);
  }
  for (std::size_t term = 0; term < kTerms; ++term) {
    centre_[first_term + term] = term == kNoise ? kLogNoiseShare : kLogTermShare;
    precision_[first_term + term] = std::pow(kTermSpread, -2);
  }
}

/// A rough function has a second optimum that calls it noise, and noise one that calls it a rough
/// function. Trying shorter scales and both kinds of noise starts the search near the better one.
void StageEvidence::choose_start() {
  const std::size_t inputs = guess_.inputs();
  double least = std::numeric_limits<double>::infinity();
  start_ = centre_;
  for (const double shorter : {0.0, std::numbers::sqrt2 * kKernelSpread}) {
    for (const double noise : {kLogTermShare, kLogNoiseShare}) {
      trial_ = centre_;
      for (std::size_t i = 0; i < inputs; ++i)
        trial_[i] = std::min(trial_[i] + shorter, limits_[i].max_log_rate);
      if (!inherits_) guess_ridges(std::sqrt(std::exp(shorter / 2) / 2));
      std::span(trial_).last(kTerms)[kSmooth] = 0;
      std::span(trial_).last(kTerms)[kNoise] = noise;
      const double loss = evaluate(trial_, {});
      if (loss < least) start_ = trial_;
      least = std::min(least, loss);
    }
  }
}

/// Along the linear trends of the leading scores. A ridge of no length would stay so.
void StageEvidence::guess_ridges(double length) {
  const std::size_t inputs = guess_.inputs();
  const std::size_t runs = sample_.x.rows();
  for (std::size_t k = 0; k < std::min(guess_.ridges.rows(), sample_.components); ++k) {
    const auto ridge = std::span(trial_).subspan((KernelGram::kRidges + k) * inputs, inputs);
    double sum = 0;
    for (std::size_t n = 0; n < runs; ++n) sum += sample_.columns(n, k);
    for (std::size_t n = 0; n < runs; ++n)
      kernels::axpy(sample_.columns(n, k) - sum / static_cast<double>(runs), sample_.x.row(n),
                    ridge);
    kernels::scale(length / std::sqrt(kernels::dot(ridge, ridge) + 1e-300), ridge, ridge);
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
  for (std::size_t n = 0; n < covariance_.rows(); ++n) {
    const auto lower = [n](const Matrix<double>& matrix) { return matrix.row(n).first(n + 1); };
    const std::span<double> c = covariance_.row(n).first(n + 1);
    kernels::combine(variances[kSmooth], lower(gram_.term(0)), variances[kFine],
                     lower(gram_.term(1)), c);
    kernels::axpy(variances[kConstant], std::span(ones_).first(n + 1), c);
    for (std::size_t k = 0; k <= sample_.regressors; ++k)
      kernels::axpy(variances[kLinear + k], lower(sample_.shapes[k]), c);
    if (sample_.regressors > 0) kernels::axpy(1, lower(sample_.carried), c);
    c[n] += variances[kNoise] + kEvidenceJitter * variances[kConstant];
  }
}

/// As many shares as values would fit those exactly, and their held-out errors too.
std::size_t StageEvidence::shares_used() const {
  const std::size_t values = sample_.x.rows() * sample_.components;
  return ingredients_.regression && values > sample_.regressors ? sample_.regressors : 0;
}

/// Sets the shares by ridge regression, leaves L^-1 R in the first block of solved_, and returns
/// the misfit with their penalty.
double StageEvidence::regress() {
  const std::size_t used = shares_used();
  const std::size_t columns = (1 + used) * sample_.components;
  copy(sample_.columns.view().col_range(0, columns), solved_);
  factor_.solve_lower(solved_.view().col_range(0, columns));
  const auto block = [&](std::size_t k) {
    return solved_.view().col_range(k * sample_.components, sample_.components);
  };
  const auto cross_of = [&](std::size_t a, std::size_t b) {
    return std::max(a, b) <= used ? inner(block(a), block(b)) : 0;
  };
  const double first = cross_of(1, 1) + kSharePrecision;
  const double cross = cross_of(1, 2);
  // Eliminating the first share cancels, and must not leave less than the ridge.
  const double second = std::max(cross_of(2, 2) - cross * cross / first, 0.0) + kSharePrecision;
  prior_.shares[1] = (cross_of(0, 2) - cross / first * cross_of(0, 1)) / second;
  prior_.shares[0] = (cross_of(0, 1) - cross * prior_.shares[1]) / first;

  double penalty = 0;
  for (std::size_t k = 0; k < used; ++k) {
    penalty += kSharePrecision * prior_.shares[k] * prior_.shares[k];
    for (std::size_t n = 0; n < solved_.rows(); ++n) {
      kernels::axpy(-prior_.shares[k], row_span(block(1 + k), n), row_span(block(0), n));
    }
  }
  return cross_of(0, 0) + penalty;
}

double StageEvidence::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  const std::size_t inputs = prior_.kernel.inputs();
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const bool is_bend = k >= inputs && k < 2 * inputs;
    if (!(std::abs(parameters[k]) < (is_bend ? kMaxBend : kMaxLog))) {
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

/// The inputs' rates share a random mean, and so do their factors' weights of each kind. With equal
/// spreads, the inverse of that covariance I + 1 1^T is I - 1 1^T / (inputs + 1).
double StageEvidence::penalise(std::span<const double> parameters,
                               std::span<double> gradient) const {
  const std::size_t inputs = guess_.inputs();
  double penalty = 0;
  const auto add = [&](std::size_t k, double offset, double shared, double precision) {
    penalty += precision * offset * (offset - shared);
    if (!gradient.empty()) gradient[k] += 2 * precision * (offset - shared);
  };
  double shared = 0;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const std::size_t group = k / inputs;
    if (k % inputs == 0) {
      shared = 0;
      const bool is_shared =
          group == KernelGram::kLogRate || (guess_.is_product() && group > KernelGram::kBend);
      for (std::size_t i = k; is_shared && k + kTerms < parameters.size() && i < k + inputs; ++i)
        shared += (parameters[i] - centre_[i]) / static_cast<double>(inputs + 1);
    }
    add(k, parameters[k] - centre_[k], shared, precision_[k]);
  }
  for (std::size_t i = 0; i < inputs; ++i)
    add(i, std::max(parameters[i] - limits_[i].max_log_rate, 0.0), 0, kExcessPrecision);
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

  const std::span<double> terms = gradient.last(kTerms);
  std::fill(terms.begin(), terms.end(), 0.0);
  for (std::size_t n = 0; n < weights.rows; ++n) {
    terms[kNoise] += covariance_(n, n);
    covariance_(n, n) /= 2;
    const auto twice_dot = [&](std::span<const double> row) {
      return 2 * kernels::dot(covariance_.row(n).first(n + 1), row);
    };
    for (std::size_t k = 0; k < InputKernel::kScales; ++k)
      terms[k] += twice_dot(gram_.term(k).row(n));
    terms[kConstant] += twice_dot(ones_);
    for (std::size_t k = 0; k <= sample_.regressors; ++k)
      terms[kLinear + k] += twice_dot(sample_.shapes[k].row(n));
  }
  terms[kConstant] += kEvidenceJitter * terms[kNoise];
  for (std::size_t term = 0; term < kTerms; ++term)
    terms[term] *= prior_.variances[term] - least_variances_[term];
  gram_.differentiate(prior_.kernel, sample_.x, covariance_, prior_.variances,
                      gradient.first(gradient.size() - kTerms));
  const std::size_t inputs = prior_.kernel.inputs();
  // A finer stage has too few runs to turn the ridges.
  if (inherits_) std::fill_n(&gradient[KernelGram::kRidges * inputs], guess_.ridges.size(), 0.0);
  for (std::size_t i = 0; i < inputs; ++i)
    gradient[KernelGram::kBend * inputs + i] *= can_bend(i) ? 1 : 0;
}

/// With P = C^-1, a fold's errors are (P_ff)^-1 (P R)_f.
void StageEvidence::held_out_errors(std::span<const Runs> folds, View errors) const {
  const ConstView weights = solved_.view().col_range(0, sample_.components);
  Matrix<double> inverse;
  std::size_t row = 0;
  for (const Runs& fold : folds) {
    const View own = errors.row_range(row, fold.size());
    row += fold.size();
    gather_rows(weights, fold, own);
    if (fold.size() == 1) {
      // The coarser stage's share of an unpaired run's error is counted with that stage.
      const std::size_t n = fold[0];
      const bool is_unpaired =
          std::binary_search(sample_.unpaired.begin(), sample_.unpaired.end(), n);
      const double carried = is_unpaired ? sample_.carried(n, n) * inverse_diagonal_[n] : 0;
      kernels::scale(1 / inverse_diagonal_[n] / std::sqrt(1 + carried), row_span(own, 0),
                     row_span(own, 0));
      continue;
    }
    if (inverse.size() == 0) Cholesky(factor_).inverse(inverse = covariance_);
    Matrix<double> block = gather_rows(transposed(gather_rows(inverse, fold)), fold);
    Cholesky factor(fold.size());
    factor.factor_or_fail(block, 0, 0);
    factor.solve(own);
  }
}

double StageEvidence::step_share() const {
  const ConstView step = sample_.columns.view().col_range(0, sample_.components);
  const ConstView coarser = sample_.columns.view().col_range(step.cols, step.cols);
  return scatter(step, 0, coarser) / scatter(step, 1, coarser);
}

double StageEvidence::left_out_square() const {
  double sum = 0;
  for (std::size_t n = 0; n < solved_.rows(); ++n) {
    const std::span<const double> weights = solved_.row(n).first(sample_.components);
    sum += kernels::dot(weights, weights) / (inverse_diagonal_[n] * inverse_diagonal_[n]);
  }
  return sum / static_cast<double>(solved_.rows());
}

}  // namespace ifc
