#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/channel_groups.hpp"
#include "field_writer.hpp"
#include "formats/arrays.hpp"
#include "formats/base64.hpp"
#include "space/boundary.hpp"
#include "space/fixed_axes.hpp"
#include "space/geometry.hpp"

// The legacy VTK format, in binary.

namespace ifc::command {
namespace {

/// The grid's axis along VTK's x, y or z. A grid without an extent is a picture, as in an array:
/// its last axis, which like VTK's x varies fastest, goes first.
inline std::size_t grid_axis(const Grid& grid, std::size_t vtk_axis) {
  return grid.unstructured() || !grid.extent.empty() ? vtk_axis : grid.dimensions() - 1 - vtk_axis;
}

inline bool has_cell_values(const FieldSet& fields) {
  const Grid& grid = fields.grid;
  return grid.unstructured() ? grid.cell_centred()
                             : fields.centering == Centering::cell && !grid.shape.empty();
}

/// VTK's axis for each of the grid's.
std::vector<std::size_t> vtk_axes(const Grid& grid) {
  std::vector<std::size_t> axes;
  if (!grid.fixed_coords.empty()) {
    for (std::size_t k = 0; k < grid.dimensions(); ++k) axes.push_back(spatial_axis(grid, k));
    return axes;
  }
  for (const std::string& name : grid.axis_names) {
    if (name == "x" || name == "y" || name == "z") axes.push_back(name[0] - 'x');
  }
  if (std::set(axes.begin(), axes.end()).size() == grid.dimensions()) return axes;
  axes.clear();
  for (std::size_t k = 0; k < grid.dimensions(); ++k) axes.push_back(grid_axis(grid, k));
  return axes;
}

/// Zero along the grid's own axes.
Position fixed_position(const Grid& grid) {
  Position position{};
  for (std::size_t k = 0; k < grid.fixed_coords.size(); ++k)
    position[k] = grid.fixed_coords[k].value_or(0);
  return position;
}

/// The fields' grid as points in three dimensions, with cells that ParaView can show. A plane whose
/// axes are called x and z lies along those.
Grid vtk_mesh(const FieldSet& fields) {
  const Grid& grid = fields.grid;
  Grid points{{grid.point_count()}, grid.points()};
  if (!grid.unstructured()) {
    points = grid;
    for (std::size_t& length : points.shape) length += has_cell_values(fields) ? 1 : 0;
  }
  Grid mesh{{points.nodes()},
            std::vector<double>(3 * points.nodes()),
            grid.unstructured() ? grid.cells : lattice_cells(points)};
  const std::vector<std::size_t> axes = vtk_axes(grid);
  const Position fixed = fixed_position(grid);
  const bool is_cloud = mesh.cells.empty();
  for (std::uint32_t node = 0; node < mesh.nodes(); ++node) {
    const Position position = node_position(points, node);
    std::copy(fixed.begin(), fixed.end(), &mesh.coords[std::size_t{3} * node]);
    for (std::size_t k = 0; k < axes.size(); ++k) mesh.coords[3 * node + axes[k]] = position[k];
    if (is_cloud) mesh.cells.add(CellType::vertex, {&node, 1});
  }
  // A picture's axes are reversed, which turns its cells inside out.
  const bool is_mirrored = !grid.unstructured() && axes.size() == 3 && axes[0] == 2 &&
                           mesh.cells.types[0] == CellType::hexahedron;
  for (std::size_t i = 0; is_mirrored && i < mesh.cells.nodes.size(); i += 4) {
    std::swap(mesh.cells.nodes[i + 1], mesh.cells.nodes[i + 3]);
  }
  return mesh;
}

template <class Number>
void write_big_endian(AtomicFile& file, Number value) {
  auto bytes = std::bit_cast<std::array<std::byte, sizeof value>>(value);
  if (std::endian::native == std::endian::little) std::reverse(bytes.begin(), bytes.end());
  file.write(bytes);
}

/// VTK ends a name at a space, and decodes %20 and its like.
std::string vtk_name(const std::string& name) {
  constexpr std::size_t kMaxLength = 200;
  std::string text;
  for (const unsigned char byte : name) {
    std::array<char, 4> code{};
    const bool plain = byte > ' ' && byte < 0x7F && byte != '%' && byte != '"';
    std::snprintf(code.data(), code.size(), plain ? "%c" : "%%%02X", byte);
    if (text.size() < kMaxLength) text += code.data();
  }
  return text;
}

/// The format has no other place for the names of the axes.
std::string vtk_title(const Grid& grid) {
  constexpr std::size_t kMaxLength = 255;
  std::string title = "Written by ifc";
  if (grid.axis_names.empty() && grid.axis_units.empty()) return title;
  for (std::size_t axis = 0; axis < grid.dimensions(); ++axis) {
    const std::string part =
        message(axis == 0 ? "; axes: " : ", ", printable(axis_title(grid, grid_axis(grid, axis))));
    if (title.size() + part.size() > kMaxLength) break;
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
  Position origin = fixed_position(grid);
  Position spacing{1, 1, 1};
  for (std::size_t place = 0; place < grid.shape.size(); ++place) {
    const std::size_t k = grid_axis(grid, place);
    const std::size_t axis = spatial_axis(grid, place);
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

/// The number of a polyhedron's faces, and each one's points after their number.
std::vector<std::uint32_t> face_stream(const Cells& cells, std::size_t cell) {
  const Sides sides = sides_of(cells, cell);
  std::vector<std::uint32_t> stream{static_cast<std::uint32_t>(sides.size())};
  for (const std::vector<std::size_t>& side : sides) {
    stream.push_back(static_cast<std::uint32_t>(side.size()));
    for (const std::size_t place : side) stream.push_back(cells.nodes_of(cell)[place]);
  }
  return stream;
}

void write_vtk_cells(AtomicFile& file, const Cells& cells) {
  std::vector<std::uint32_t> numbers;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto add = [&](std::span<const std::uint32_t> own) {
      numbers.push_back(static_cast<std::uint32_t>(own.size()));
      numbers.insert(numbers.end(), own.begin(), own.end());
    };
    cells.types[cell] == CellType::polyhedron ? add(face_stream(cells, cell))
                                              : add(cells.nodes_of(cell));
  }
  file.write(message("\nCELLS ", cells.size(), " ", numbers.size(), "\n"));
  for (const std::uint32_t number : numbers) write_big_endian(file, number);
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
    formats::reverse_axes(array);
    values = transposed = formats::to_doubles(std::move(array.values));
  }
  for (const double value : values) write_big_endian(file, value);
}

// VTK's XML format for unstructured grids, in base64.

template <class Number>
void write_data_array(AtomicFile& file, const char* type, const std::string& name,
                      std::size_t components, const std::vector<Number>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  const std::array<std::uint64_t, 1> size{bytes.size()};
  std::vector<std::byte> block(sizeof size);
  std::copy_n(std::as_bytes(std::span(size)).begin(), sizeof size, block.begin());
  block.insert(block.end(), bytes.begin(), bytes.end());
  file.write(message("<DataArray type=\"", type, "\" Name=\"", xml_text(name), "\"",
                     components > 1 ? message(" NumberOfComponents=\"", components, "\"") : "",
                     " format=\"binary\">\n"));
  file.write(formats::to_base64(block));
  file.write("\n</DataArray>\n");
}

/// Channels named as U_x and U_y are one array, and every other channel is its own.
std::vector<ChannelGroup> vtu_arrays(const std::vector<std::string>& names) {
  std::vector<ChannelGroup> arrays = find_channel_groups(names);
  std::erase_if(arrays, [&](const ChannelGroup& group) {
    for (std::size_t i = 0; i < group.axes.size(); ++i) {
      if (names[group.components[i]] != group.name + "_" + group.axes[i]) return true;
    }
    return group.axes != component_axes(group.axes.size()) ||
           std::count(names.begin(), names.end(), group.name) > 0;
  });
  std::vector<bool> is_grouped(names.size());
  for (const ChannelGroup& group : arrays) {
    for (const std::size_t channel : group.components) is_grouped[channel] = true;
  }
  for (std::size_t channel = 0; channel < names.size(); ++channel) {
    if (!is_grouped[channel]) arrays.push_back({names[channel], {channel}});
  }
  std::sort(arrays.begin(), arrays.end(), [](const ChannelGroup& a, const ChannelGroup& b) {
    return a.components < b.components;
  });
  return arrays;
}

/// A polyhedron has its corners, without the apex, and its faces apart.
void write_vtu_nodes(AtomicFile& file, const Cells& cells) {
  std::vector<std::int64_t> nodes, ends, faces, face_ends(cells.size(), -1);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto own = cells.nodes_of(cell);
    if (cells.types[cell] == CellType::polyhedron) {
      std::set corners(own.begin(), own.end());
      corners.erase(own.back());
      nodes.insert(nodes.end(), corners.begin(), corners.end());
      for (const std::uint32_t number : face_stream(cells, cell)) faces.push_back(number);
      face_ends[cell] = std::ssize(faces);
    } else {
      nodes.insert(nodes.end(), own.begin(), own.end());
    }
    ends.push_back(std::ssize(nodes));
  }
  write_data_array(file, "Int64", "connectivity", 1, nodes);
  write_data_array(file, "Int64", "offsets", 1, ends);
  if (faces.empty()) return;
  write_data_array(file, "Int64", "faces", 1, faces);
  write_data_array(file, "Int64", "faceoffsets", 1, face_ends);
}

void write_vtu_mesh(AtomicFile& file, const Grid& mesh) {
  file.write(
      message(R"(<?xml version="1.0"?>)", "\n",
              R"(<VTKFile type="UnstructuredGrid" version="1.0" header_type="UInt64" byte_order=")",
              std::endian::native == std::endian::little ? "Little" : "Big", "Endian\">\n",
              "<UnstructuredGrid>\n<Piece NumberOfPoints=\"", mesh.nodes(), "\" NumberOfCells=\"",
              mesh.cells.size(), "\">\n<Points>\n"));
  write_data_array(file, "Float64", "Points", 3, mesh.coords);
  file.write("</Points>\n<Cells>\n");
  write_vtu_nodes(file, mesh.cells);
  std::vector<std::uint8_t> types(mesh.cells.size());
  std::transform(mesh.cells.types.begin(), mesh.cells.types.end(), types.begin(),
                 [](CellType type) { return static_cast<std::uint8_t>(type); });
  write_data_array(file, "UInt8", "types", 1, types);
  file.write("</Cells>\n");
}

}  // namespace

std::string xml_text(const std::string& name) {
  std::string text;
  for (const char letter : printable(name)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    text += is_markup ? message("&#", static_cast<int>(letter), ";") : std::string(1, letter);
  }
  return text;
}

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

FieldWriter vtu_writer(AtomicFile& file, const FieldSet& fields) {
  write_vtu_mesh(file, vtk_mesh(fields));
  const char* place = has_cell_values(fields) ? "CellData>\n" : "PointData>\n";
  file.write(message("<", place));
  return [&file, &fields, place, arrays = vtu_arrays(fields.value_names())](
             std::size_t run, std::span<const double> field) {
    const std::size_t nodes = fields.grid.nodes();
    for (const auto& [name, channels, axes] : arrays) {
      // ParaView takes only three components for a vector.
      const std::size_t width = channels.size() == 2 ? 3 : channels.size();
      std::vector<double> values(nodes * width);
      for (std::size_t i = 0; i < channels.size(); ++i) {
        for (std::size_t j = 0; j < nodes; ++j)
          values[j * width + i] = field[channels[i] * nodes + j];
      }
      write_data_array(file, "Float64", name + fields.run_suffix(run), width, values);
    }
    if (run + 1 == fields.runs)
      file.write(message("</", place, "</Piece>\n</UnstructuredGrid>\n</VTKFile>\n"));
  };
}

}  // namespace ifc::command
