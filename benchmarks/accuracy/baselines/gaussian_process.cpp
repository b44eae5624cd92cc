#include "baselines/gaussian_process.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/message.hpp"
#include "baselines/algebra.hpp"
#include "numerics/lbfgs.hpp"

namespace ifc::baselines {
namespace {

/// middle + reach tanh(parameter / reach)
struct LogRange {
  double middle;
  double reach;
};

LogRange log_range(std::size_t index, std::size_t count) {
  return index + 1 < count ? LogRange{-1, 8} : LogRange{-10, 10};
}

std::size_t rate_index(const SquaredExponential& kernel, std::size_t input) {
  return std::min(input, kernel.logs.size() - 2);
}

}  // namespace

SquaredExponential SquaredExponential::smooth(std::size_t rates) {
  SquaredExponential kernel{std::vector<double>(rates + 1, -2.5)};
  kernel.logs.back() = -10;
  return kernel;
}

Matrix<> SquaredExponential::between(ConstView a, ConstView b) const {
  Matrix<> columns(b.cols, b.rows);
  kernels::transpose(b, columns);
  Matrix<> k(a.rows, b.rows);
  for (std::size_t input = 0; input < a.cols; ++input) {
    const double rate = std::exp(logs[rate_index(*this, input)]);
    for (std::size_t i = 0; i < a.rows; ++i) {
      const double value = a(i, input);
      for (std::size_t j = 0; j < b.rows; ++j) {
        const double gap = value - columns(input, j);
        k(i, j) -= rate * gap * gap;
      }
    }
  }
  kernels::exp(k.values(), k.values());
  return k;
}

Matrix<> SquaredExponential::covariance(ConstView x) const {
  Matrix<> k = between(x, x);
  for (std::size_t i = 0; i < x.rows; ++i) k(i, i) += std::exp(logs.back());
  return k;
}

void SquaredExponential::fit(ConstView x, ConstView gram, std::size_t iterations) {
  KernelEvidence evidence(x, gram);
  Lbfgs search(logs.size(), {.max_iterations = iterations,
                             .gradient_tolerance = 1e-6,
                             .loss_tolerance = 1e-6 * static_cast<double>(x.rows),
                             .window = 4});
  search.start(KernelEvidence::parameters_of(*this));
  while (search.step(evidence)) {
  }
  *this = KernelEvidence::kernel_of(search.parameters());
}

KernelEvidence::KernelEvidence(ConstView x, ConstView gram)
    : x_(x), gram_(gram), inverse_(x.rows, x.rows), cholesky_(x.rows) {
  double trace = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < x.rows; ++i) trace += gram(i, i);
  scale(gram_.values(), 1 / trace);
}

std::vector<double> KernelEvidence::parameters_of(const SquaredExponential& kernel) {
  std::vector<double> parameters;
  for (const double value : kernel.logs) {
    const auto [middle, reach] = log_range(parameters.size(), kernel.logs.size());
    parameters.push_back(reach * std::atanh(std::clamp((value - middle) / reach, -0.99, 0.99)));
  }
  return parameters;
}

SquaredExponential KernelEvidence::kernel_of(std::span<const double> parameters) {
  SquaredExponential kernel;
  for (const double parameter : parameters) {
    const auto [middle, reach] = log_range(kernel.logs.size(), parameters.size());
    kernel.logs.push_back(middle + reach * std::tanh(parameter / reach));
  }
  return kernel;
}

double KernelEvidence::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  const SquaredExponential kernel = kernel_of(parameters);
  const Matrix<> k = kernel.covariance(x_);
  if (!cholesky_.factor(k)) return std::numeric_limits<double>::infinity();
  cholesky_.inverse(inverse_);
  const auto n = static_cast<double>(x_.rows);
  const double misfit = kernels::dot(inverse_.values(), gram_.values()) + 1e-300;

  // dloss/dK = (K^-1 - n K^-1 G K^-1 / misfit) / 2
  Matrix<> slope = inverse_;
  kernels::multiply(inverse_, product(gram_, inverse_), slope,
                    {.alpha = -n / (2 * misfit), .beta = 0.5, .result = kernels::Triangle::lower});
  std::fill(gradient.begin(), gradient.end(), 0.0);
  std::vector<double> by_input(x_.cols);
  for (std::size_t i = 0; i < x_.rows; ++i) {
    gradient.back() += slope(i, i);
    for (std::size_t j = 0; j < i; ++j) {
      const double weight = 2 * slope(i, j) * k(i, j);
      for (std::size_t input = 0; input < x_.cols; ++input) {
        const double gap = x_(i, input) - x_(j, input);
        by_input[input] -= weight * gap * gap;
      }
    }
  }
  for (std::size_t input = 0; input < x_.cols; ++input) {
    gradient[rate_index(kernel, input)] += by_input[input];
  }
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    const double squashed = std::tanh(parameters[i] / log_range(i, gradient.size()).reach);
    gradient[i] *= std::exp(kernel.logs[i]) * (1 - squashed * squashed);
  }
  return (cholesky_.log_determinant() + n * std::log(misfit)) / 2;
}

GaussianProcess::GaussianProcess(ConstView x, ConstView y, SquaredExponential kernel)
    : x_(x), kernel_(std::move(kernel)), weights_(y), mean_(y.cols) {
  Cholesky cholesky(x.rows);
  if (!cholesky.factor(kernel_.covariance(x))) fail("a Gaussian process's covariance is singular");
  cholesky.solve(weights_);
}

GaussianProcess GaussianProcess::fit(ConstView x, Matrix<> y) {
  std::vector<double> mean = centre_rows(y);
  SquaredExponential kernel = SquaredExponential::smooth(x.cols);
  kernel.fit(x, row_gram(y));
  GaussianProcess process(x, y, std::move(kernel));
  process.mean_ = std::move(mean);
  return process;
}

Matrix<> GaussianProcess::predict(ConstView x) const {
  Matrix<> y = product(kernel_.between(x, x_), weights_);
  add_to_rows(y, mean_);
  return y;
}

}  // namespace ifc::baselines
