#include "baselines/separable_bases.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "baselines/algebra.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/random.hpp"

namespace ifc::baselines {
namespace {

double length_of(std::span<const double> vector) {
  return std::sqrt(kernels::dot(vector, vector)) + 1e-100;
}

}  // namespace

SeparableBases::SeparableBases(const std::vector<std::size_t>& shape) {
  for (const std::size_t length : shape) axes_.emplace_back(0, length);
}

void SeparableBases::append(std::span<const double> field) {
  const std::size_t basis = axes_[0].rows();
  Random random(basis);
  for (Matrix<>& axis : axes_) {
    Matrix<> longer(basis + 1, axis.cols());
    copy(axis, longer.view());
    for (double& value : longer.row(basis)) value = random.normal();
    axis = std::move(longer);
  }
  constexpr std::size_t power_iterations = 15;
  double size = 0;
  for (std::size_t step = 0; step < power_iterations * axes_.size(); ++step) {
    const std::span<double> vector = axes_[step % axes_.size()].row(basis);
    contract(field, basis, step % axes_.size(), vector);
    size = length_of(vector);
    scale(vector, 1 / size);
  }
  rescale(basis, size);
}

std::vector<double> SeparableBases::outer(std::size_t basis, std::size_t first,
                                          std::size_t last) const {
  std::vector<double> values{1};
  for (std::size_t axis = first; axis < last; ++axis) {
    const std::size_t length = axes_[axis].cols();
    std::vector<double> longer(values.size() * length);
    kernels::multiply(ConstView{values.data(), values.size(), 1},
                      axes_[axis].view().row_range(basis, 1),
                      View{longer.data(), values.size(), length});
    values = std::move(longer);
  }
  return values;
}

void SeparableBases::contract(std::span<const double> field, std::size_t basis, std::size_t axis,
                              std::span<double> result) const {
  const std::vector<double> before = outer(basis, 0, axis);
  const std::vector<double> after = outer(basis, axis + 1, axes_.size());
  const Matrix<> rest = product({before.data(), 1, before.size()},
                                {field.data(), before.size(), field.size() / before.size()});
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = kernels::dot(rest.values().subspan(i * after.size(), after.size()), after);
  }
}

Matrix<> SeparableBases::fields(std::size_t count) const {
  Matrix<> result(count, outer(0, 0, axes_.size()).size());
  for (std::size_t basis = 0; basis < count; ++basis) {
    const std::vector<double> field = outer(basis, 0, axes_.size());
    std::copy(field.begin(), field.end(), result.row(basis).begin());
  }
  return result;
}

Matrix<> SeparableBases::gram_without(std::size_t count, std::size_t axis) const {
  Matrix<> result(count, count);
  result.fill(1);
  for (std::size_t other = 0; other < axes_.size(); ++other) {
    if (other == axis) continue;
    kernels::multiply_entries(result.values(),
                              row_gram(axes_[other].view().row_range(0, count)).values(),
                              result.values());
  }
  return result;
}

Matrix<> SeparableBases::gram(std::size_t count) const { return gram_without(count, axes_.size()); }

Matrix<> SeparableBases::descriptors(std::size_t count) const {
  Matrix<> result(count, 0);
  for (const Matrix<>& axis : axes_) result = side_by_side(result, axis.view().row_range(0, count));
  return result;
}

void SeparableBases::refit(const Matrix<>& moments, const Matrix<>& targets) {
  const std::size_t count = moments.rows();
  Cholesky cholesky(count);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    Matrix<> normal = gram_without(count, axis);
    kernels::multiply_entries(normal.values(), moments.values(), normal.values());
    for (std::size_t basis = 0; basis < count; ++basis) {
      normal(basis, basis) += 1 + 1e-12 * normal(basis, basis);
      contract(targets.row(basis), basis, axis, axes_[axis].row(basis));
    }
    if (!cholesky.factor(normal)) fail("MFHoGP's bases are no longer finite");
    cholesky.solve(axes_[axis]);
  }
}

void SeparableBases::rescale(std::size_t basis, double factor) {
  for (const Matrix<>& axis : axes_) factor *= length_of(axis.row(basis));
  const double length = std::pow(factor, 1 / static_cast<double>(axes_.size()));
  for (Matrix<>& axis : axes_) scale(axis.row(basis), length / length_of(axis.row(basis)));
}

}  // namespace ifc::baselines
