#include "model/mesh_file.hpp"

#include <cstdint>
#include <vector>

#include "space/check_grid.hpp"

namespace ifc {

void save_mesh(TensorFileWriter& file, const Grid& grid) {
  if (grid.unstructured()) file.add("grid.coords", grid.coords, {grid.nodes(), grid.dimensions()});
  if (grid.cell_centred()) {
    file.add("grid.corners", grid.corners, {grid.point_count(), grid.dimensions()});
  }
  if (const Cells& cells = grid.cells; !cells.empty()) {
    const std::span types(reinterpret_cast<const std::uint32_t*>(cells.types.data()), cells.size());
    file.add("grid.cell_types", types, {cells.size()});
    file.add("grid.cell_nodes", cells.nodes, {cells.nodes.size()});
    file.add("grid.cell_ends", cells.ends, {cells.size()});
  }
}

void load_mesh(const TensorFileReader& file, Grid& grid) {
  constexpr std::size_t kAny = TensorFileReader::kAny;
  if (file.contains("grid.coords")) grid.coords = file.doubles("grid.coords", {grid.nodes(), kAny});
  if (file.contains("grid.corners")) grid.corners = file.doubles("grid.corners", {kAny, kAny});
  if (file.contains("grid.cell_types")) {
    const std::vector<std::uint32_t> types = file.integers("grid.cell_types", {kAny});
    grid.cells.types = std::vector<CellType>(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) grid.cells.types[i] = CellType{types[i]};
    grid.cells.nodes = file.integers("grid.cell_nodes", {kAny});
    grid.cells.ends = file.integers("grid.cell_ends", {kAny});
  }
  check_grid(grid, "the model file is damaged: its grid");
}

}  // namespace ifc
