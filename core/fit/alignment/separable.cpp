#include "fit/alignment/separable.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Of the four B-splines over an interval, at t from 0 to 1.
std::array<double, 4> derivatives(double t, int order) {
  const double u = 1 - t;
  if (order == 2) return {u, 3 * t - 2, 3 * u - 2, t};
  if (order == 1) return {-u * u / 2, t * (1.5 * t - 2), u * (2 - 1.5 * u), t * t / 2};
  return {u * u * u / 6, t * t * (t / 2 - 1) + 2.0 / 3, u * u * (u / 2 - 1) + 2.0 / 3,
          t * t * t / 6};
}

}  // namespace

Factors spline_factors(const Lattice& spline, const Lattice& at, const Orders& orders) {
  Factors factors;
  for (std::size_t k = 0; k < spline.axes; ++k) {
    Matrix<double>& factor = factors.emplace_back(at.intervals[k] + 1, spline.intervals[k] + 3);
    const auto last = static_cast<double>(spline.intervals[k]);
    for (std::size_t n = 0; n < factor.rows(); ++n) {
      const double free =
          (at.low[k] + at.step(k) * static_cast<double>(n) - spline.low[k]) / spline.step(k);
      const double held = std::clamp(free, 0.0, last), first = std::min(std::floor(held), last - 1);
      const auto own = derivatives(held - first, orders[k]), slopes = derivatives(held - first, 1);
      for (std::size_t i = 0; i < own.size(); ++i) {
        factor(n, static_cast<std::size_t>(first) + i) =
            (own[i] + (orders[k] == 0 ? (free - held) * slopes[i] : 0)) /
            std::pow(spline.step(k), orders[k]);
      }
    }
  }
  return factors;
}

Factors blur_factors(const Lattice& from, const Lattice& to, double blur) {
  Factors factors;
  for (std::size_t k = 0; k < from.axes; ++k) {
    Matrix<double>& factor = factors.emplace_back(to.intervals[k] + 1, from.intervals[k] + 1);
    // Fewer knots need some blur, lest detail between them pass for a larger pattern.
    const double least = to.intervals[k] < from.intervals[k] ? 0.6 * to.step(k) : 0;
    const double width = std::max(std::max(blur, least) / from.step(k), 0.1);
    for (std::size_t n = 0; n < factor.rows(); ++n) {
      const double centre = static_cast<double>(n) * to.step(k) / from.step(k);
      double sum = 0;
      for (long i = std::lround(centre - 4 * width); i <= std::lround(centre + 4 * width); ++i) {
        const double weight = std::exp(-std::pow((static_cast<double>(i) - centre) / width, 2) / 2);
        factor(n, std::min<std::size_t>(std::max(i, 0L), from.intervals[k])) += weight;
        sum += weight;
      }
      kernels::scale(1 / sum, factor.row(n), factor.row(n));
    }
  }
  return factors;
}

Factors refit_factors(const Lattice& from, const Lattice& to) {
  const Lattice at = to.with_intervals(4 * to.most_intervals());
  const Factors wanted = spline_factors(to, at);
  Factors factors = spline_factors(from, at);
  for (std::size_t k = 0; k < to.axes; ++k) {
    Matrix<double> gram = product(wanted[k], wanted[k], {.transpose_a = true});
    Cholesky normal(gram.rows(), false);
    normal.factor_or_fail(gram, 0, 0);
    factors[k] = product(wanted[k], factors[k], {.transpose_a = true});
    normal.solve(factors[k]);
  }
  return factors;
}

Separable::Separable(const Factors& factors, std::size_t batch) : sizes_{batch} {
  for (const Matrix<double>& factor : factors) sizes_[0] *= factor.cols();
  for (const Matrix<double>& factor : factors) {
    if (!factors_.empty()) scratch_[factors_.size() - 1].resize(sizes_.back());
    factors_.emplace_back(factor.view());
    sizes_.push_back(sizes_.back() / factor.cols() * factor.rows());
  }
}

/// Each product takes the first axis, and puts what it becomes last.
void Separable::apply(const float* source, float* target) {
  for (std::size_t k = 0; k < factors_.size(); ++k) {
    const Matrix<float>& factor = factors_[k];
    const std::size_t rest = sizes_[k] / factor.cols();
    float* result = k + 1 < factors_.size() ? scratch_[k].data() : target;
    kernels::multiply(ConstFloatView{source, factor.cols(), rest}, factor,
                      {result, rest, factor.rows()}, {.transpose_a = true, .transpose_b = true});
    source = result;
  }
}

void Separable::add_adjoint(const float* source, float* target) {
  for (std::size_t k = factors_.size(); k-- > 0;) {
    const Matrix<float>& factor = factors_[k];
    const std::size_t rest = sizes_[k] / factor.cols();
    float* result = k > 0 ? scratch_[k - 1].data() : target;
    kernels::multiply(factor, ConstFloatView{source, rest, factor.rows()},
                      {result, factor.cols(), rest},
                      {.transpose_a = true, .transpose_b = true, .beta = k > 0 ? 0.0 : 1.0});
    source = result;
  }
}

Matrix<float> mapped_knots(const Lattice& map, const float* coefficients, const Lattice& at) {
  Matrix<float> points(map.axes, at.knots()), moves(points);
  at.write_knots(points);
  Separable to_knots(spline_factors(map, at), 1);
  for (std::size_t k = 0; k < map.axes; ++k)
    to_knots.apply(coefficients + k * map.coefficients(), &moves(k, 0));
  for (std::size_t j = 0; j < points.size(); ++j) points.data()[j] += moves.data()[j];
  return points;
}

Matrix<double> weighted_gram(const Factors& factors, ConstFloatView weights) {
  // Only B-splines this near overlap.
  constexpr std::size_t kReach = 3, kWidth = 2 * kReach + 1;
  const std::size_t axes = factors.size();
  Factors pairs;
  std::size_t count = 1, size = axes;
  for (const Matrix<double>& factor : factors) {
    Matrix<double>& own = pairs.emplace_back(factor.rows(), factor.cols() * kWidth);
    for (std::size_t j = 0; j < own.size(); ++j) {
      const std::size_t n = j / own.cols(), a = j % own.cols() / kWidth,
                        b = a + j % kWidth - kReach;
      if (b < factor.cols()) own.data()[j] = factor(n, a) * factor(n, b);
    }
    count *= own.cols();
    size *= factor.cols();
  }
  Matrix<float> sums(count, axes * axes);
  Separable(pairs, sums.cols()).add_adjoint(weights.data, sums.data());
  Matrix<double> gram(size, size);
  for (std::size_t j = 0; j < count; ++j) {
    std::size_t row = 0, column = 0;
    bool exists = true;
    for (std::size_t k = axes, rest = j, step = axes; k-- > 0; step *= factors[k].cols()) {
      const std::size_t a = rest % pairs[k].cols() / kWidth, b = a + rest % kWidth - kReach;
      exists = exists && b < factors[k].cols();
      row += a * step;
      column += b * step;
      rest /= pairs[k].cols();
    }
    for (std::size_t i = 0; exists && i < sums.cols(); ++i)
      gram(row + i / axes, column + i % axes) = sums(j, i);
  }
  return gram;
}

}  // namespace ifc
