#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>

#include "field_writer.hpp"
#include "support/message.hpp"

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

/// The unit square or cube. VTK's x varies fastest, so it is the last axis.
void write_vtk_image(AtomicFile& file, const FieldSet& fields) {
  const auto& shape = fields.grid.shape;
  const bool cells = fields.centering == Centering::cell && !shape.empty();
  std::string points;
  std::string spacing;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t count =
        axis < shape.size() ? shape[shape.size() - 1 - axis] + (cells ? 1 : 0) : 1;
    std::array<char, 32> step{};
    std::snprintf(step.data(), step.size(), " %.17g",
                  1 / static_cast<double>(std::max<std::size_t>(count - 1, 1)));
    points += message(" ", count);
    spacing += step.data();
  }
  file.write(message("DATASET STRUCTURED_POINTS\nDIMENSIONS", points, "\nORIGIN 0 0 0\nSPACING",
                     spacing, cells ? "\nCELL_DATA " : "\nPOINT_DATA ", fields.grid.nodes(), "\n"));
}

/// Each node as a vertex: the model does not know the solver's elements.
void write_vtk_points(AtomicFile& file, const Grid& grid) {
  constexpr std::int32_t kVertex = 1;
  const std::size_t nodes = grid.nodes();
  const std::size_t dimensions = grid.dimensions();
  file.write(message("DATASET UNSTRUCTURED_GRID\nPOINTS ", nodes, " double\n"));
  for (std::size_t node = 0; node < nodes; ++node) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      write_big_endian(file, axis < dimensions ? grid.coords[node * dimensions + axis] : 0.0);
    }
  }
  file.write(message("\nCELLS ", nodes, " ", 2 * nodes, "\n"));
  for (std::size_t node = 0; node < nodes; ++node) {
    write_big_endian(file, std::int32_t{1});
    write_big_endian(file, static_cast<std::int32_t>(node));
  }
  file.write(message("\nCELL_TYPES ", nodes, "\n"));
  for (std::size_t node = 0; node < nodes; ++node) write_big_endian(file, kVertex);
  file.write(message("\nPOINT_DATA ", nodes, "\n"));
}

}  // namespace

FieldWriter vtk_writer(AtomicFile& file, const FieldSet& fields) {
  file.write("# vtk DataFile Version 3.0\nWritten by ifc\nBINARY\n");
  if (fields.grid.unstructured()) {
    write_vtk_points(file, fields.grid);
  } else {
    write_vtk_image(file, fields);
  }
  const std::vector<std::string> names = fields.value_names();
  file.write(message("FIELD fields ", fields.runs * names.size(), "\n"));

  return [&file, &fields, names](std::size_t run, std::span<const double> field) {
    const std::size_t nodes = fields.grid.nodes();
    const std::string suffix = fields.runs > 1 ? message("_run", run + 1) : "";
    for (std::size_t channel = 0; channel < names.size(); ++channel) {
      file.write(message(vtk_name(names[channel]), suffix, " 1 ", nodes, " double\n"));
      for (const double value : field.subspan(channel * nodes, nodes))
        write_big_endian(file, value);
      file.write("\n");
    }
  };
}

}  // namespace ifc::command
