#include <algorithm>
#include <bit>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/channel_groups.hpp"
#include "field_writer.hpp"
#include "formats/base64.hpp"
#include "vtk_geometry.hpp"

// VTK's XML format for unstructured grids, in base64.

namespace ifc::command {
namespace {

std::string xml_text(const std::string& name) {
  std::string text;
  for (const char letter : printable(name)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    text += is_markup ? message("&#", static_cast<int>(letter), ";") : std::string(1, letter);
  }
  return text;
}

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

void write_vtu_mesh(AtomicFile& file, const Grid& mesh) {
  file.write(
      message(R"(<?xml version="1.0"?>)", "\n",
              R"(<VTKFile type="UnstructuredGrid" version="1.0" header_type="UInt64" byte_order=")",
              std::endian::native == std::endian::little ? "Little" : "Big", "Endian\">\n",
              "<UnstructuredGrid>\n<Piece NumberOfPoints=\"", mesh.nodes(), "\" NumberOfCells=\"",
              mesh.cells.size(), "\">\n<Points>\n"));
  write_data_array(file, "Float64", "Points", 3, mesh.coords);
  file.write("</Points>\n<Cells>\n");
  const auto as_ids = [](const auto& numbers) {
    return std::vector<std::int64_t>(numbers.begin(), numbers.end());
  };
  write_data_array(file, "Int64", "connectivity", 1, as_ids(mesh.cells.nodes));
  write_data_array(file, "Int64", "offsets", 1, as_ids(mesh.cells.ends));
  std::vector<std::uint8_t> types(mesh.cells.size());
  std::transform(mesh.cells.types.begin(), mesh.cells.types.end(), types.begin(),
                 [](CellType type) { return static_cast<std::uint8_t>(type); });
  write_data_array(file, "UInt8", "types", 1, types);
  file.write("</Cells>\n");
}

}  // namespace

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
