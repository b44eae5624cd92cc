#include "fit/study/sketch.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "numerics/dense.hpp"
#include "numerics/random.hpp"

namespace ifc {

Matrix<double> sketch(const PartFields& fields, const std::vector<bool>& ignored) {
  constexpr std::size_t kMaxWidth = 24;
  constexpr double kMaxValue = 1e100;  // Its square is still a double.
  const std::size_t channels = fields.sizes.cols();
  const std::size_t nodes = fields.reference.size() / channels;
  const std::size_t width = std::min(nodes, kMaxWidth);
  std::vector<float> signs(nodes);
  Random random(0);
  for (float& sign : signs) sign = random.bits() % 2 == 0 ? 1.0F : -1.0F;
  const auto sum = [&]<class Real>(const Real* values, double unit, std::span<double> result) {
    std::array<Real, kMaxWidth> sums{};
    for (std::size_t first = 0; first < nodes; first += width) {
      for (std::size_t j = 0; j < std::min(width, nodes - first); ++j)
        sums[j] += signs[first + j] * values[first + j];
    }
    for (std::size_t j = 0; j < width; ++j) result[j] += std::clamp(unit, 0.0, kMaxValue) * sums[j];
  };
  Runs runs = consecutive_places(ignored.size());
  std::erase_if(runs, [&](std::size_t run) { return ignored[run]; });
  Matrix<double> result(ignored.size(), width);
  for (std::size_t c = 0; c < channels && !runs.empty(); ++c) {
    std::vector<double> units, reference(nodes), offset(width);
    for (const std::size_t n : runs) units.push_back(fields.units(n, c));
    const double unit = median(units);
    kernels::scale(1 / unit, std::span(fields.reference).subspan(c * nodes, nodes), reference);
    sum(reference.data(), 1, offset);
    for (const std::size_t n : runs) {
      if (fields.sizes(n, c) == 0) continue;
      kernels::axpy(1, offset, result.row(n));
      sum(&fields.values[(n * channels + c) * nodes], fields.units(n, c) / unit, result.row(n));
    }
  }
  return result;
}

Matrix<double> logs_and_shapes(ConstView fields) {
  Matrix<double> result(fields.rows, 1 + fields.cols);
  for (std::size_t n = 0; n < fields.rows; ++n) {
    const double size = std::max(norm(row_span(fields, n)), 1e-300);
    result(n, 0) = std::log(size);
    kernels::scale(1 / size, row_span(fields, n), result.row(n).subspan(1));
  }
  return result;
}

}  // namespace ifc
