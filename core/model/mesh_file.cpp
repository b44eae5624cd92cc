#include "model/mesh_file.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "ifc/limits.hpp"
#include "mesh/check_grid.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

/// As the metadata `key`.0, `key`.1 and so on.
void save_axis_texts(TensorFileWriter& file, const char* key,
                     const std::vector<std::string>& texts) {
  for (std::size_t k = 0; k < texts.size(); ++k) file.add_metadata(message(key, ".", k), texts[k]);
}

std::vector<std::string> load_axis_texts(const TensorFileReader& file, const char* key) {
  std::vector<std::string> texts;
  for (std::size_t k = 0; k < limits::kAxes; ++k) {
    if (const std::string* text = file.find_metadata(message(key, ".", k))) texts.push_back(*text);
  }
  return texts;
}

}  // namespace

void save_mesh(TensorFileWriter& file, const Grid& grid) {
  if (grid.unstructured()) file.add("grid.coords", grid.coords, {grid.nodes(), grid.dimensions()});
  if (const Cells& cells = grid.cells; !cells.empty()) {
    const std::span types(reinterpret_cast<const std::uint32_t*>(cells.types.data()), cells.size());
    file.add("grid.cell_types", types, {cells.size()});
    file.add("grid.cell_nodes", cells.nodes, {cells.nodes.size()});
    file.add("grid.cell_ends", cells.ends, {cells.size()});
  }
  if (!grid.extent.empty()) file.add("grid.extent", grid.extent, {grid.dimensions(), 2});
  save_axis_texts(file, "grid.axis_name", grid.axis_names);
  save_axis_texts(file, "grid.axis_unit", grid.axis_units);
}

void load_mesh(const TensorFileReader& file, Grid& grid) {
  constexpr std::size_t kAny = TensorFileReader::kAny;
  if (file.contains("grid.coords")) grid.coords = file.doubles("grid.coords", {grid.nodes(), kAny});
  if (file.contains("grid.cell_types")) {
    const std::vector<std::uint32_t> types = file.integers("grid.cell_types", {kAny});
    grid.cells.types = std::vector<CellType>(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) grid.cells.types[i] = CellType{types[i]};
    grid.cells.nodes = file.integers("grid.cell_nodes", {kAny});
    grid.cells.ends = file.integers("grid.cell_ends", {kAny});
  }
  if (file.contains("grid.extent")) grid.extent = file.doubles("grid.extent", {kAny, 2});
  grid.axis_names = load_axis_texts(file, "grid.axis_name");
  grid.axis_units = load_axis_texts(file, "grid.axis_unit");
  check_grid(grid, "the model file is damaged: its grid");
}

}  // namespace ifc
