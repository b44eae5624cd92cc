#include "space/section.hpp"

#include <catch2/catch.hpp>
#include <cmath>

#include "space/boundary.hpp"
#include "space/geometry.hpp"

namespace ifc {

TEST_CASE("A section lies on its plane and covers it once, between the nodes and through them") {
  const Grid lattice{{4, 4, 4}};
  std::vector<double> points;
  for (std::size_t node = 0; node < lattice.nodes(); ++node) {
    const auto [x, y, z] = node_position(lattice, node);
    points.insert(points.end(), {x, y, 3 * z + x * (1 - x) * z * (1 - z)});
  }
  const double place = GENERATE(0.4, 1.0, 1.03, 3.0);
  const Section cut = section(lattice_cells(lattice), points, 2, place);
  const auto corner = [&](std::size_t i) {
    Position position = position_in(points, 3, cut.from[i]);
    add_scaled(position, cut.shares[i], difference(position_in(points, 3, cut.to[i]), position));
    CHECK(position[2] == Approx(place));
    return position;
  };
  double area = 0;
  for (std::size_t i = 0; i < cut.from.size(); i += 3) {
    area += std::abs(cross_product(difference(corner(i + 1), corner(i)),
                                   difference(corner(i + 2), corner(i)))[2]) /
            2;
  }
  CHECK(area == Approx(1));
  CHECK(cut.owners.size() * 3 == cut.from.size());
}

}  // namespace ifc
