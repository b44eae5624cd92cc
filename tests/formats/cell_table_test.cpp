#include "formats/positions.hpp"

#include <catch2/catch.hpp>

#include "folder.hpp"
#include "space/cell_meshes.hpp"

namespace ifc::testing {

TEST_CASE("The type of a table's cells follows from their nodes") {
  for (const Filling& filling : all_fillings()) {
    if (filling.type == CellType::polygon || filling.type == CellType::polyhedron) continue;
    for (std::size_t space = filling.dimensions; space <= 3; ++space) {
      CAPTURE(filling.type, space);
      const Grid mesh =
          filled_cube(filling, 4, space, filling.dimensions == 1 ? sheared : quarter_pipe);
      const Array table{{mesh.cells.size(), mesh.cells.ends[0]},
                        Numbers(mesh.cells.nodes.begin(), mesh.cells.nodes.end())};
      CHECK(formats::to_cells(table, mesh) == mesh.cells);
    }
  }
}

TEST_CASE("A row of seven or nine nodes round an outline is a polygon") {
  const std::size_t count = GENERATE(7, 9);
  const double height = GENERATE(1.0, 0.01, 100.0);
  Grid nodes{{count}};
  Numbers row;
  for (std::size_t i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * row.emplace_back(i) / static_cast<double>(count);
    nodes.coords.insert(nodes.coords.end(), {std::cos(angle), height * std::sin(angle)});
  }
  CHECK(formats::to_cells({{1, count}, row}, nodes).types == std::vector{CellType::polygon});
}

TEST_CASE("A manifest gives cells, each run's own coords, or an extent") {
  Folder folder{{"x.txt", "1\n2\n"},
                {"c.txt", "0 1 2 -1\n1 3 4 2\n"},
                {"p.npy", counting_npy({5, 2})},
                {"each.npy", counting_npy({2, 5, 2})},
                {"y.npy", counting_npy({2, 5})},
                {"q.npy", counting_npy({2, 2})}};
  const auto read = [&](const std::string& keys) {
    folder["dataset.json"] = R"({"levels": [{"mesh": 4, "x": "x.txt", )" + keys + "}]}";
    return read_folder(folder).levels;
  };
  const Cells cells{{CellType::triangle, CellType::quad}, {0, 1, 2, 1, 3, 4, 2}, {3, 7}};
  CHECK(read(R"("y": "y.npy", "coords": "p.npy", "cells": "c.txt")")[0].grid.cells == cells);
  CHECK(read(R"("y": "q.npy", "coords": "p.npy", "cells": "c.txt")")[0].grid.cell_centred());
  for (const std::string y : {"y", "q"}) {
    const auto levels = read(R"("y": ")" + y + R"(.npy", "coords": "each.npy", "cells": "c.txt")");
    REQUIRE(levels.size() == 2);
    CHECK(levels[1].grid.points()[0] == 10);
    CHECK(levels[1].grid.cells == cells);
  }
  CHECK(read(R"("y": "y.npy", "extent": [[2, 3]], "axes": ["s [mm]"])")[0].grid ==
        Grid{.shape = {5}, .extent = {2, 3}, .axis_names = {"s"}, .axis_units = {"mm"}});
  CHECK_THROWS_WITH(read(R"("y": "y.npy", "cells": "c.txt")"), Catch::Contains("\"coords\""));
  folder["c.txt"] = "1 2 5\n";
  CHECK_THROWS_WITH(read(R"("y": "y.npy", "coords": "p.npy", "cells": "c.txt")"),
                    Catch::Contains("from 0 to 4"));
}

}  // namespace ifc::testing
