#include "fit/alignment/misalignment.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Where the strain is measured.
Lattice strain_points(const Lattice& map) {
  Lattice points = map;
  for (std::size_t& count : points.intervals) count *= map.axes == 1 ? 4 : 2;
  return points;
}

Orders along(std::size_t axis) {
  Orders orders{};
  orders[axis] = 1;
  return orders;
}

/// Replaces each Jacobian of a displacement by `gain` times its energy's gradient, and sums the
/// energies. Entry (i, k) of each is at rows[k][i stride].
template <std::size_t kAxes>
double strain_energy(const std::array<float*, 3>& rows, std::size_t count, float gain) {
  // Below this the logarithm goes on as a parabola, so that a fold is costly and not undefined.
  constexpr float kKnee = 0.2;
  double sum = 0;
  for (std::size_t j = 0; j < count; ++j) {
    std::array<std::array<float, 3>, 3> m{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, cofactors{};
    float square = -static_cast<float>(kAxes);
    for (std::size_t i = 0; i < kAxes; ++i) {
      for (std::size_t k = 0; k < kAxes; ++k) {
        m[i][k] += rows[k][i * count + j];
        square += m[i][k] * m[i][k];
      }
    }
    float determinant = 0;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < kAxes; ++i) {
      const auto &next = m[(i + 1) % 3], &last = m[(i + 2) % 3];
      cofactors[i] = {next[1] * last[2] - next[2] * last[1], next[2] * last[0] - next[0] * last[2],
                      next[0] * last[1] - next[1] * last[0]};
      determinant += m[i][0] * cofactors[i][0];
    }
    const float held = std::max(determinant, kKnee), below = 1 - determinant / held;
    sum += square - 2 * (std::log(held) - below - 4 * below * below);
    const float by_determinant = -2 * (1 + 8 * below) / held;
    for (std::size_t i = 0; i < kAxes; ++i) {
      for (std::size_t k = 0; k < kAxes; ++k)
        rows[k][i * count + j] = gain * (2 * m[i][k] + by_determinant * cofactors[i][k]);
    }
  }
  return sum;
}

}  // namespace

Misalignment::Misalignment(MisalignmentTerms terms, ConstView first_maps)
    : terms_(std::move(terms)),
      axes_(terms_.map.axes),
      runs_(first_maps.cols),
      to_points_(spline_factors(terms_.map, terms_.compared), axes_ * runs_),
      maps_(first_maps),
      by_maps_(maps_),
      change_(1, maps_.rows()),
      by_change_(change_),
      precision_(terms_.precision.view()),
      narrow_maps_(first_maps),
      by_narrow_maps_(narrow_maps_),
      knots_(axes_, terms_.compared.knots()),
      points_(axes_ * runs_, knots_.cols()),
      by_points_(points_),
      fields_(terms_.images.rows(), knots_.cols()),
      pulls_(fields_),
      jacobians_(axes_, axes_ * runs_ * strain_points(terms_.map).knots()),
      slopes_(knots_.cols()) {
  terms_.compared.write_knots(knots_);
  for (std::size_t k = 0; k < axes_; ++k) {
    to_slopes_.emplace_back(spline_factors(terms_.map, strain_points(terms_.map), along(k)),
                            axes_ * runs_);
  }
  // Turned so, the features have no products in the misfit's Hessian, and keep their prior.
  Matrix<double>& features = terms_.features;
  const SymmetricEigen turned = symmetric_eigen(
      product(product(features, terms_.precision), features, {.transpose_b = true}));
  features = product(turned.vectors, features);
  gram_ = product(features, features, {.transpose_b = true});
  factor_ = Cholesky(gram_.rows(), false);
  factor_.factor_or_fail(gram_, 1e-12, 0);
  first_ = product(features, first_maps, {.transpose_b = true});
  factor_.solve(first_);
  mixture_ = by_mixture_ = stiff_ = first_;
  precondition(turned.values, misfit_hessian());
}

ConstFloatView Misalignment::points_of(std::size_t run) const {
  return {&points_(run, 0), axes_, points_.cols(), runs_ * points_.cols()};
}

/// Gauss and Newton's, as if every run had the same slopes.
Matrix<double> Misalignment::misfit_hessian() {
  const double gain = 2 / (misfit() * static_cast<double>(runs_ * runs_ * slopes_.size()));
  Matrix<float> slopes(axes_, slopes_.size()), products(axes_ * axes_, slopes_.size());
  for (std::size_t row = 0; row < fields_.rows(); ++row) {
    const float* seen = &terms_.seen(row % runs_, 0);
    for (std::size_t k = 0; k < axes_; ++k)
      terms_.image.sample(&terms_.images(row, 0), points_of(row % runs_), &slopes(k, 0), k);
    for (std::size_t k = 0; k < products.rows(); ++k) {
      const float *a = &slopes(k / axes_, 0), *b = &slopes(k % axes_, 0);
      for (std::size_t j = 0; j < slopes_.size(); ++j)
        products(k, j) += terms_.weights[j] * seen[j] * seen[j] * a[j] * b[j];
    }
  }
  Matrix<double> hessian =
      scaled(gain, weighted_gram(spline_factors(terms_.map, terms_.compared), products));
  for (std::size_t k = 0; k < hessian.rows(); ++k) curvatures_.push_back(hessian(k, k));
  return hessian;
}

void Misalignment::precondition(std::span<const double> weights, ConstView hessian) {
  constexpr double kGroupRatio = 8;
  constexpr std::size_t kMaxGroups = 7;
  const Lattice points = strain_points(terms_.map);
  Matrix<float> even(axes_ * axes_, points.knots());
  for (std::size_t k = 0; k < axes_; ++k)
    std::fill_n(&even(k * axes_ + k, 0), even.cols(), 1 / static_cast<float>(even.cols()));
  Matrix<double> strain(hessian.rows, hessian.cols);
  for (std::size_t k = 0; k < axes_; ++k)
    add_scaled(3 * kStrainWeight, weighted_gram(spline_factors(terms_.map, points, along(k)), even),
               strain);

  Cholesky factor(hessian.rows);
  for (std::size_t first = 0, end = 0; first < weights.size(); first = end) {
    const bool is_last = groups_.size() + 1 == kMaxGroups;
    while (++end < weights.size() && (is_last || kGroupRatio * weights[end] > weights[first])) {
    }
    const ConstView features = terms_.features.view().row_range(first, end - first);
    Matrix<double> sum = scaled(std::max(weights[(first + end) / 2], 0.0), hessian);
    // The prior is 2 S about zero, and flatter further out.
    add_scaled(0.6, terms_.stiffness, sum);
    add_scaled(squared_norm(features) / static_cast<double>(features.rows * runs_), strain, sum);
    factor.factor_or_fail(sum, 1e-12, 1e-5);
    groups_.push_back({first, end - first, Matrix<double>(factor.inverse_lower())});
  }
}

ConstView Misalignment::maps(std::span<const double> parameters) {
  const ConstView steps{parameters.data(), first_.rows(), first_.cols()};
  copy(first_, mixture_);
  for (const auto& [first, count, inverse_root] : groups_) {
    kernels::multiply(steps.row_range(first, count), inverse_root,
                      mixture_.view().row_range(first, count),
                      {.beta = 1, .b_shape = kernels::Triangle::lower});
  }
  kernels::multiply(mixture_, terms_.features, maps_, {.transpose_a = true});
  std::copy_n(maps_.data(), maps_.size(), narrow_maps_.data());
  return maps_;
}

double Misalignment::misfit() {
  const std::size_t count = slopes_.size();
  to_points_.apply(narrow_maps_.data(), points_.data());
  for (std::size_t row = 0; row < points_.rows(); ++row) {
    float* own = &points_(row, 0);
    const float* knots = &knots_(row / runs_, 0);
    for (std::size_t j = 0; j < count; ++j) own[j] += knots[j];
  }
  for (std::size_t row = 0; row < fields_.rows(); ++row) {
    float* own = &fields_(row, 0);
    const float *seen = &terms_.seen(row % runs_, 0), *unseen = &terms_.unseen(row, 0);
    terms_.image.sample(&terms_.images(row, 0), points_of(row % runs_), own);
    for (std::size_t j = 0; j < count; ++j) own[j] = seen[j] * own[j] + unseen[j];
  }
  double sum = 0;
  for (std::size_t first = 0; first < fields_.rows(); first += runs_) {
    // Q ignores what the runs share, which would only cost the product its digits.
    for (std::size_t row = first + runs_; row-- > first;) {
      for (std::size_t j = 0; j < count; ++j) fields_(row, j) -= fields_(first, j);
    }
    kernels::multiply(precision_, fields_.view().row_range(first, runs_),
                      pulls_.view().row_range(first, runs_));
  }
  for (std::size_t row = 0; row < fields_.rows(); ++row) {
    float* own = &pulls_(row, 0);
    for (std::size_t j = 0; j < count; ++j) own[j] *= terms_.weights[j];
    sum += kernels::dot(pulls_.row(row), fields_.row(row));
  }
  // A thousandth of the runs' spread is not worth a more complicated map.
  return sum / static_cast<double>(runs_ * count) + 1e-6;
}

void Misalignment::add_misfit_gradient(double gain) {
  const auto scale = static_cast<float>(2 * gain / static_cast<double>(runs_ * slopes_.size()));
  by_points_.fill(0);
  for (std::size_t row = 0; row < fields_.rows(); ++row) {
    const std::size_t run = row % runs_;
    const float *seen = &terms_.seen(run, 0), *pulls = &pulls_(row, 0);
    for (std::size_t k = 0; k < axes_; ++k) {
      terms_.image.sample(&terms_.images(row, 0), points_of(run), slopes_.data(), k);
      float* own = &by_points_(k * runs_ + run, 0);
      for (std::size_t j = 0; j < slopes_.size(); ++j)
        own[j] += scale * seen[j] * pulls[j] * slopes_[j];
    }
  }
  to_points_.add_adjoint(by_points_.data(), by_narrow_maps_.data());
}

double Misalignment::add_strain() {
  const std::size_t count = jacobians_.cols() / axes_;
  const double gain = kStrainWeight / static_cast<double>(count);
  std::array<float*, 3> rows{};
  for (std::size_t k = 0; k < axes_; ++k)
    to_slopes_[k].apply(narrow_maps_.data(), rows[k] = &jacobians_(k, 0));
  constexpr std::array kEnergies{strain_energy<1>, strain_energy<2>, strain_energy<3>};
  const double energy = kEnergies[axes_ - 1](rows, count, static_cast<float>(gain));
  for (std::size_t k = 0; k < axes_; ++k)
    to_slopes_[k].add_adjoint(rows[k], by_narrow_maps_.data());
  return gain * energy;
}

double Misalignment::add_level_change() {
  kernels::multiply(terms_.level_change, maps_, change_, {.transpose_b = true});
  kernels::multiply(change_, terms_.level_stiffness, by_change_);
  const double square = inner(change_, by_change_);
  kernels::multiply(by_change_, terms_.level_change, by_maps_,
                    {.transpose_a = true, .alpha = 4 * square, .beta = 1});
  return square * square;
}

double Misalignment::add_prior() {
  kernels::multiply(mixture_, terms_.stiffness, stiff_);
  kernels::multiply(stiff_, mixture_, gram_, {.transpose_b = true, .alpha = 1 / kMotionPrice});
  for (std::size_t k = 0; k < gram_.rows(); ++k) gram_(k, k) += 1;
  if (!factor_.factor(gram_)) return HUGE_VAL;
  factor_.solve(stiff_);
  add_scaled(2, stiff_, by_mixture_);
  return kMotionPrice * factor_.log_determinant();
}

double Misalignment::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  maps(parameters);
  const double square = misfit();
  by_narrow_maps_.fill(0);
  add_misfit_gradient(1 / square);
  double loss = std::log(square) + add_strain();
  std::copy_n(by_narrow_maps_.data(), by_maps_.size(), by_maps_.data());
  loss += add_level_change();
  kernels::multiply(terms_.features, by_maps_, by_mixture_, {.transpose_b = true});
  loss += add_prior();
  const View result{gradient.data(), first_.rows(), first_.cols()};
  for (const auto& [first, count, inverse_root] : groups_) {
    kernels::multiply(by_mixture_.view().row_range(first, count), inverse_root,
                      result.row_range(first, count),
                      {.transpose_b = true, .b_shape = kernels::Triangle::upper});
  }
  return loss;
}

}  // namespace ifc
