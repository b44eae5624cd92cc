#include "space/subdivision.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ifc {

std::vector<SimplexPoint> simplex_rule(std::size_t dimensions, std::size_t s) {
  std::vector<SimplexPoint> rule;
  constexpr auto kFactorials =
      std::to_array<double>({1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800});
  // Each two bits of the code are one corner's count.
  for (std::size_t code = 0; code < std::size_t{4} << 2 * dimensions; ++code) {
    const std::array counts{code & 3U, code >> 2U & 3U, code >> 4U & 3U, code >> 6U};
    const std::size_t sum = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    if (sum > s) continue;
    const auto scale = static_cast<double>(dimensions + 2 * sum + 1);
    SimplexPoint& point = rule.emplace_back();
    for (std::size_t i = 0; i <= dimensions; ++i)
      point.place[i] = static_cast<double>(2 * counts[i] + 1) / scale;
    point.weight = ((s - sum) % 2 == 0 ? scale : -scale) * kFactorials[dimensions] /
                   kFactorials[s - sum] / kFactorials[dimensions + s + sum + 1];
    for (std::size_t i = 0; i < s; ++i) point.weight *= scale * scale / 4;
  }
  return rule;
}

Subdivision::Subdivision(const CellShape& shape, std::size_t n, std::size_t degree) {
  const std::size_t dimensions = shape.dimensions;
  // A triangle is the part of a square where a >= b, with r = a - b. Likewise a tetrahedron.
  const std::size_t sheared = shape.is_simplex() ? dimensions - 1 : shape.corners == 6 ? 1 : 0;
  const std::size_t span = std::max<std::size_t>(degree, 1);
  const std::size_t side = n * span + 1;
  const std::array<std::size_t, 4> strides{1, side, side * side, side * side * side};
  const auto index = [&](std::size_t point, std::size_t k) { return point / strides[k] % side; };
  for (std::size_t point = 0; point < strides[dimensions]; ++point) {
    Position& reference = references.emplace_back();
    for (std::size_t k = 0; k < dimensions; ++k) {
      const auto next = static_cast<double>(k < sheared ? index(point, k + 1) : 0);
      reference[k] = (static_cast<double>(index(point, k)) - next) / static_cast<double>(side - 1);
    }
  }
  const auto is_outside = [&](std::size_t corner) {
    return references[corner][0] < 0 || references[corner][1] < 0;
  };
  for (std::uint32_t point = 0; point < references.size(); ++point) {
    std::array<std::size_t, 3> axes{0, 1, 2};
    const auto starts_piece = [&](std::size_t k) {
      return index(point, k) % span == 0 && index(point, k) + 1 < side;
    };
    if (!std::all_of(axes.begin(), axes.end(), starts_piece)) continue;
    do {
      Corners corners{point, point, point, point};
      for (std::size_t i = 0; i < dimensions; ++i)
        corners[i + 1] = corners[i] + static_cast<std::uint32_t>(span * strides[axes[i]]);
      if ((axes[0] + 1) % 3 != axes[1]) std::swap(corners[0], corners[1]);
      if (std::none_of(corners.begin(), corners.end(), is_outside)) simplices.push_back(corners);
    } while (std::next_permutation(axes.data(), axes.data() + dimensions));
  }
  if (degree == 0) drop_unused_points();
  functions.reserve(references.size());
  for (const Position& reference : references) functions.push_back(shape.functions(reference));
}

void Subdivision::drop_unused_points() {
  const std::vector<Position> all = std::exchange(references, {});
  std::vector<std::uint32_t> numbers(all.size(), UINT32_MAX);
  for (Corners& corners : simplices) {
    for (std::uint32_t& corner : corners) {
      if (numbers[corner] == UINT32_MAX) {
        numbers[corner] = static_cast<std::uint32_t>(references.size());
        references.push_back(all[corner]);
      }
      corner = numbers[corner];
    }
  }
}

Position Subdivision::reference(const Corners& corners, const Barycentric& place) const {
  Position sum{};
  for (std::size_t j = 0; j < 4; ++j) add_scaled(sum, place[j], references[corners[j]]);
  return sum;
}

std::vector<ShapeValues> distortion_samples(const CellShape& shape) {
  std::vector<ShapeValues> samples = Subdivision(shape, 1).functions;
  samples.insert(samples.begin(), shape.functions(kInsideEveryCell));
  return samples;
}

std::size_t pieces_a_side(const CellShape& shape, double distortion) {
  // Rounding to single precision distorts an affine cell by less than this.
  constexpr double kAffine = 1e-4;
  // A cell is divided until its distortion over the square of its pieces a side is this small.
  constexpr double kPieceDistortion = 4e-3;
  constexpr double kMaxPieces = 8;
  const bool is_quadratic = !shape.edges.empty();
  // A linear cell is exact for a linear field once it is divided, whatever its distortion.
  if (distortion < (is_quadratic ? kPieceDistortion / 4 : kAffine)) return 1;
  // The field of a divided cell is linear in each piece.
  const double fewest = is_quadratic ? 4 : 2;
  return static_cast<std::size_t>(
      std::clamp(std::sqrt(distortion / kPieceDistortion), fewest, kMaxPieces));
}

}  // namespace ifc
