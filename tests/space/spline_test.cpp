#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "space/transfer_checks.hpp"

namespace ifc {
namespace {

using Catch::Contains;

TEST_CASE("splines match SciPy's not-a-knot CubicSpline") {
  const auto result = transferred(Grid{{7}}, Grid{{5}}, {1, -2, 0.5, 4, 3, -1, 2});
  CHECK_THAT(result,
             Catch::Approx(std::vector<double>{1, -1.19475446428571, 4, 0.859933035714284, 2})
                 .epsilon(1e-12));
}

TEST_CASE("splines reproduce cubics, or as high a degree as a short axis holds") {
  using Shape = std::vector<std::size_t>;
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const auto [from, to] = GENERATE(table<Shape, Shape>({{{4}, {9}},
                                                        {{5}, {1}},
                                                        {{1}, {6}},
                                                        {{2, 3}, {7, 5}},
                                                        {{40, 9}, {11, 30}},
                                                        {{11, 40}, {11, 7}},
                                                        {{6, 1, 8}, {9, 4, 3}},
                                                        {{5, 6, 7}, {8, 9, 10}}}));
  const Field polynomial = [&shape = from](const Position& p) {
    double value = 1;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      value *= std::pow(p[k] + 0.3 * static_cast<double>(k + 1),
                        std::min<std::size_t>(shape[k] - 1, 3)) +
               1;
    }
    return value;
  };
  CAPTURE(from, to);
  CHECK(transfer_error(Grid{from}, Grid{to}, polynomial, centering) < 1e-11);
}

TEST_CASE("splines converge at fourth order") {
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const double coarse = transfer_error(Grid{{16, 20}}, Grid{{101, 97}}, smooth_field, centering);
  const double fine = transfer_error(Grid{{32, 40}}, Grid{{202, 194}}, smooth_field, centering);
  CHECK(coarse / fine > 13);
}

TEST_CASE("an axis of a million nodes takes linear memory") {
  const Grid from{{1'000'000}};
  const Grid to{{700'001}};
  CHECK(Transfer(from, to, Centering::node).scratch_size() <= from.nodes());
  CHECK(transfer_error(from, to, smooth_field) < 1e-13);
}

TEST_CASE("coords in the unit cube get the same values as a regular grid there") {
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const std::size_t axes = GENERATE(1, 2, 3);
  Grid from{{7, 2, 5}};
  Grid to{{4, 6, 9}};
  from.shape.resize(axes);
  to.shape.resize(axes);
  std::vector<double> values(from.nodes());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(i * i);
  const Grid points = mesh_of(positions_of(to, centering), axes);
  CHECK_THAT(transferred(from, points, values, centering),
             Catch::Approx(transferred(from, to, values, centering)).margin(1e-12).epsilon(0));
}

TEST_CASE("equal grids, scalars and constants pass unchanged") {
  CHECK(Transfer(Grid{{3, 4}}, Grid{{3, 4}}, Centering::cell).is_identity());
  CHECK(transferred(Grid{}, Grid{{1}}, {2.5}) == std::vector{2.5});
  CHECK(transfer_error(Grid{{8, 8}}, Grid{{13, 64}}, [](auto&) { return 101325.1; }) == 0);
}

TEST_CASE("an output grid that cannot hold the field is refused") {
  const auto refusal = [](const Grid& from, const Grid& to) {
    Transfer(from, to, Centering::node);
  };
  CHECK_THROWS_WITH(refusal(Grid{{4, 4}}, Grid{{16}}), Contains("2-dimensional"));
  CHECK_THROWS_WITH(refusal(Grid{}, Grid{{16}}), Contains("scalar"));
  CHECK_THROWS_WITH(refusal(Grid{{4}}, Grid{{0}}), Contains("length 0"));
  CHECK_THROWS_WITH(refusal(Grid{{4, 4}}, Grid{{1U << 30U, 1U << 30U}}), Contains("limit"));
  CHECK_THROWS_WITH(refusal(Grid{{4}}, Grid{{2}, {0, 25}}), Contains("from 0 to 1"));
  CHECK_THROWS_WITH(refusal(Grid{{4}}, Grid{{2}, {0, NAN}}), Contains("node 2"));
}

}  // namespace
}  // namespace ifc
