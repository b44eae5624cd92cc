#include "data/captions.hpp"
#include "field_writer.hpp"
#include "space/geometry.hpp"

namespace ifc::command {
namespace {

bool has_positions(const Grid& grid) { return grid.unstructured() || !grid.extent.empty(); }

void append_node(std::string& line, const FieldSet& fields, std::size_t node) {
  const Grid& grid = fields.grid;
  if (has_positions(grid)) {
    const Position position = node_position(grid, node, fields.centering);
    for (std::size_t axis = 0; axis < grid.dimensions(); ++axis) append_cell(line, position[axis]);
    return;
  }
  std::size_t stride = grid.nodes();
  for (const std::size_t length : grid.shape) {
    stride /= length;
    append_cell(line, node / stride % length);
  }
}

}  // namespace

FieldWriter csv_writer(const TextSink& sink, const FieldSet& fields) {
  const auto heading = [](const std::string& name, const std::vector<Caption>& captions) {
    return csv_text(heading_of(caption_of(name, captions)));
  };
  std::string header = "run";
  if (!fields.times.empty()) header += "," + heading("t", {{"t", "", fields.captions.time.unit}});
  for (std::size_t axis = 0; axis < fields.grid.dimensions(); ++axis) {
    header += ',';
    header += has_positions(fields.grid)
                  ? heading(axis_title(fields.grid, axis), fields.captions.axes)
                  : std::string(1, "ijk"[axis]);
  }
  for (const std::string& name : fields.value_names())
    header += "," + heading(name, fields.captions.channels);

  return [sink, header, &fields](std::size_t index, std::span<const double> field) {
    constexpr std::size_t kBlockBytes = 1U << 16U;
    const std::size_t nodes = fields.grid.nodes();
    std::string text = index == 0 ? header + "\n" : "";
    for (std::size_t node = 0; node < nodes; ++node) {
      append_cell(text, index / fields.instants() + 1);
      if (!fields.times.empty()) append_cell(text, fields.times[index % fields.times.size()]);
      append_node(text, fields, node);
      for (std::size_t i = node; i < field.size(); i += nodes) append_cell(text, field[i]);
      text.back() = '\n';
      if (text.size() < kBlockBytes && node + 1 < nodes) continue;
      sink(text);
      text.clear();
    }
  };
}

}  // namespace ifc::command
