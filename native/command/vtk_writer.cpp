#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "field_writer.hpp"
#include "formats/arrays.hpp"
#include "space/geometry.hpp"
#include "vtk_geometry.hpp"

// The legacy VTK format, in binary.

namespace ifc::command {
namespace {

template <class Number>
void write_big_endian(AtomicFile& file, Number value) {
  auto bytes = std::bit_cast<std::array<std::byte, sizeof value>>(value);
  if (std::endian::native == std::endian::little) std::reverse(bytes.begin(), bytes.end());
  file.write(bytes);
}

/// VTK ends a name at a space, and decodes %20 and its like.
std::string vtk_name(const std::string& name) {
  constexpr std::size_t kLongest = 200;
  std::string text;
  for (const unsigned char byte : name) {
    std::array<char, 4> code{};
    const bool plain = byte > ' ' && byte < 0x7F && byte != '%' && byte != '"';
    std::snprintf(code.data(), code.size(), plain ? "%c" : "%%%02X", byte);
    if (text.size() < kLongest) text += code.data();
  }
  return text;
}

/// The format has no other place for the names of the axes.
std::string vtk_title(const Grid& grid) {
  constexpr std::size_t kLongest = 255;
  std::string title = "Written by ifc";
  if (grid.axis_names.empty() && grid.axis_units.empty()) return title;
  for (std::size_t axis = 0; axis < grid.dimensions(); ++axis) {
    const std::string part =
        message(axis == 0 ? "; axes: " : ", ", printable(axis_title(grid, grid_axis(grid, axis))));
    if (title.size() + part.size() > kLongest) break;
    title += part;
  }
  return title;
}

std::string vtk_triple(const Position& values) {
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), " %.17g %.17g %.17g\n", values[0], values[1], values[2]);
  return text.data();
}

void write_vtk_image(AtomicFile& file, const FieldSet& fields) {
  const Grid& grid = fields.grid;
  const BoundingBox box = bounding_box(grid);
  const bool cells = has_cell_values(fields);
  Position points{1, 1, 1};
  Position origin{};
  Position spacing{1, 1, 1};
  for (std::size_t axis = 0; axis < grid.shape.size(); ++axis) {
    const std::size_t k = grid_axis(grid, axis);
    points[axis] = static_cast<double>(grid.shape[k] + (cells ? 1 : 0));
    // A lone node lies in the middle of its extent.
    const bool lone = points[axis] == 1 && !grid.extent.empty();
    origin[axis] = box.low[k] + (lone ? box.extent(k) / 2 : 0);
    spacing[axis] = box.extent(k) / std::max(points[axis] - 1, 1.0);
  }
  file.write(message("DATASET STRUCTURED_POINTS\nDIMENSIONS", vtk_triple(points), "ORIGIN",
                     vtk_triple(origin), "SPACING", vtk_triple(spacing),
                     cells ? "CELL_DATA " : "POINT_DATA ", grid.nodes(), "\n"));
}

void write_vtk_cells(AtomicFile& file, const Cells& cells) {
  file.write(message("\nCELLS ", cells.size(), " ", cells.size() + cells.nodes.size(), "\n"));
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto nodes = cells.nodes_of(cell);
    write_big_endian(file, static_cast<std::uint32_t>(nodes.size()));
    for (const std::uint32_t node : nodes) write_big_endian(file, node);
  }
  file.write(message("\nCELL_TYPES ", cells.size(), "\n"));
  for (const CellType type : cells.types) write_big_endian(file, type);
}

void write_vtk_mesh(AtomicFile& file, const FieldSet& fields) {
  const Grid mesh = vtk_mesh(fields);
  file.write(message("DATASET UNSTRUCTURED_GRID\nPOINTS ", mesh.nodes(), " double\n"));
  for (const double coordinate : mesh.coords) write_big_endian(file, coordinate);
  write_vtk_cells(file, mesh.cells);
  file.write(message(has_cell_values(fields) ? "\nCELL_DATA " : "\nPOINT_DATA ",
                     fields.grid.nodes(), "\n"));
}

void write_vtk_values(AtomicFile& file, const Grid& grid, std::span<const double> values) {
  std::vector<double> transposed;
  if (!grid.extent.empty()) {
    Array array{grid.shape, std::vector(values.begin(), values.end())};
    formats::Shape order(grid.shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    formats::permute_axes(array, order);
    values = transposed = formats::to_doubles(std::move(array.values));
  }
  for (const double value : values) write_big_endian(file, value);
}

}  // namespace

FieldWriter vtk_writer(AtomicFile& file, const FieldSet& fields) {
  file.write(message("# vtk DataFile Version 3.0\n", vtk_title(fields.grid), "\nBINARY\n"));
  if (fields.grid.unstructured()) {
    write_vtk_mesh(file, fields);
  } else {
    write_vtk_image(file, fields);
  }
  const std::vector<std::string> names = fields.value_names();
  file.write(message("FIELD fields ", fields.runs * names.size(), "\n"));

  return [&file, &fields, names](std::size_t run, std::span<const double> field) {
    const std::size_t nodes = fields.grid.nodes();
    for (std::size_t channel = 0; channel < names.size(); ++channel) {
      file.write(
          message(vtk_name(names[channel]), fields.run_suffix(run), " 1 ", nodes, " double\n"));
      write_vtk_values(file, fields.grid, field.subspan(channel * nodes, nodes));
      file.write("\n");
    }
  };
}

}  // namespace ifc::command
