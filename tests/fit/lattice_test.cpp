#include "space/lattice.hpp"

#include <catch2/catch.hpp>

#include "fit/alignment/separable.hpp"
#include "kernels/each_instruction_set.hpp"
#include "support/allocations.hpp"
#include "support/random_matrix.hpp"
#include "transform/inverse_map.hpp"

namespace ifc::testing {
namespace {

Matrix<float> random_points(std::size_t axes, std::size_t count, double low, double high,
                            Random& random) {
  Matrix<float> points(axes, count);
  for (float& value : points.values()) value = static_cast<float>(random.uniform(low, high));
  return points;
}

/// The spline through a function's values at the knots.
std::vector<float> spline_of(const Lattice& lattice, const auto& function) {
  Matrix<float> knots(3, lattice.knots());
  lattice.write_knots(knots.view().row_range(0, lattice.axes));
  std::vector<float> spline(lattice.coefficients());
  for (std::size_t j = 0; j < knots.cols(); ++j)
    spline[j] = static_cast<float>(function(Position{knots(0, j), knots(1, j), knots(2, j)}));
  std::vector<double> scratch(3 * spline.size());
  lattice.interpolate(spline.data(), spline.data(), scratch);
  return spline;
}

/// It turns about the middle, and gathers the first axis there by `squeeze`.
Matrix<float> swirling_map(const Lattice& map, double squeeze) {
  Matrix<float> coefficients(map.axes, map.coefficients());
  for (std::size_t k = 0; k < map.axes; ++k) {
    const std::vector<float> own = spline_of(map, [&](const Position& p) {
      return k == 0 ? -squeeze * std::sin(6 * (p[0] - 0.5)) / 6 + 0.2 * (p[1] - 0.25)
                    : 0.2 * (0.5 - p[k - 1]);
    });
    std::copy(own.begin(), own.end(), &coefficients(k, 0));
  }
  return coefficients;
}

}  // namespace

TEST_CASE("A lattice's splines hold cubics and their slopes, and level off outside") {
  const std::size_t axes = GENERATE(1, 2, 3);
  const Lattice lattice{axes, {7, 4, 3}, {-1, 0, 0}, {1, 1, 2}};
  const auto cubic = [](const Position& p) {
    return (1 + p[0] * p[0] * p[0]) * (2 - p[1] * p[1]) + p[2] * p[2] * (p[0] - p[2]) / 4;
  };
  const std::vector<float> spline = spline_of(lattice, cubic);
  Random random(axes);
  const Matrix<float> points = random_points(axes, 43, -0.3, 1.3, random);
  kernels::SplineBox box{axes, {10, 7, 6}, {-1, 0, 0}, {3.5, 4, 1.5}};
  on_each_instruction_set([&](auto simd) {
    for (std::size_t slope = 0; slope <= axes; ++slope) {
      std::vector<float> got(points.cols());
      simd.sample_spline(box, {spline.data(), 1, spline.size()}, points,
                         slope < axes ? slope : kernels::kNoSlope, {got.data(), 1, got.size()});
      for (std::size_t j = 0; j < got.size(); ++j) {
        const auto at = [&](double step) {
          Position p{};
          for (std::size_t k = 0; k < axes; ++k)
            p[k] =
                std::clamp(points(k, j) + (k == slope ? step : 0), lattice.low[k], lattice.high[k]);
          return cubic(p);
        };
        CHECK(got[j] == Approx(slope < axes ? (at(1e-6) - at(-1e-6)) / 2e-6 : at(0)).margin(2e-5));
      }
    }
  });
}

TEST_CASE("A reader gives a spline's values on a grid in either order, and on what is almost one") {
  const Lattice lattice{2, {4, 7}, {0, -1}, {1, 2}};
  const std::vector<float> spline =
      spline_of(lattice, [](const Position& p) { return std::sin(3 * p[0] + p[1] * p[1]); });
  Matrix<float> points(2, 30);
  Lattice{2, {4, 5}, {-0.1, 0}}.write_knots(points);
  if (GENERATE(false, true)) std::swap_ranges(&points(0, 0), &points(1, 0), &points(1, 0));
  points(GENERATE(0, 1), 17) += GENERATE(0.0F, 0.01F);
  std::vector<float> expected(30), got(30);
  lattice.sample(spline.data(), points, expected.data());
  SplineReader(lattice, points)
      .read({spline.data(), 1, spline.size()}, {got.data(), 1, got.size()});
  CHECK_THAT(got, Catch::Approx(expected).margin(1e-6));
}

TEST_CASE("A spline that is refitted to a wider lattice is the same, and goes on straight") {
  const Lattice from{2, {3, 2}}, to{2, {12, 8}, {-0.5, 0}, {1.5, 1}};
  const auto plane = [](const Position& p) { return 1 + p[0] * p[1] * p[1]; };
  std::vector<float> refitted(to.coefficients());
  Separable(refit_factors(from, to), 1).apply(spline_of(from, plane).data(), refitted.data());
  CHECK_THAT(refitted, Catch::Approx(spline_of(to, plane)).margin(1e-5));
}

TEST_CASE("A map's inverse undoes it, without allocation") {
  const std::size_t axes = GENERATE(1, 2, 3);
  const Lattice map = Lattice{axes, {}, {-0.4, -0.4, -0.4}, {1.4, 1.4, 1.4}}.with_intervals(5);
  Matrix<float> coefficients = swirling_map(map, 0.5);
  Random random(axes);
  const Matrix<float> points = random_points(axes, 50, 0, 1, random);
  Matrix<float> places(points), moves(points);
  InverseMap inverse(map, inverse_detail(map, 1), points);
  CHECK(count_allocations([&] {
          inverse.solve(coefficients);
          inverse.reference_points(places);
        }) == 0);
  for (std::size_t k = 0; k < axes; ++k) map.sample(&coefficients(k, 0), places, &moves(k, 0));
  for (std::size_t j = 0; j < points.size(); ++j)
    CHECK(places.data()[j] + moves.data()[j] == Approx(points.data()[j]).margin(5e-4));
}

TEST_CASE("A map that would fold is smoothed until its inverse keeps the order") {
  const std::size_t axes = GENERATE(1, 2);
  const Lattice map = Lattice{axes, {}, {-0.4, -0.4}, {1.4, 1.4}}.with_intervals(8);
  Matrix<float> coefficients = swirling_map(map, GENERATE(1.2, 3.0, 40.0));
  Matrix<float> points(axes, 200), places(points);
  points.fill(0.5);
  Lattice{1, {199}}.write_knots(points.view().row_range(0, 1));
  InverseMap inverse(map, inverse_detail(map, 0), points);
  inverse.solve(coefficients);
  inverse.reference_points(places);
  CHECK(std::is_sorted(places.row(0).begin(), places.row(0).end()));
}

}  // namespace ifc::testing
