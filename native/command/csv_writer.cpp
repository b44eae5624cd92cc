#include <array>
#include <charconv>

#include "field_writer.hpp"
#include "formats/names.hpp"

namespace ifc::command {
namespace {

/// A name as a cell that a spreadsheet shows as text, and never runs as a formula.
std::string csv_text(const std::string& name) {
  std::string text(formats::trimmed(formats::printable(name)));
  if (text.find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// In the fewest digits that read back exactly.
template <class Number>
void append_cell(std::string& line, Number value) {
  std::array<char, 32> digits{};
  line.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  line += ',';
}

void append_node(std::string& line, const Grid& grid, std::size_t node) {
  const std::size_t dimensions = grid.dimensions();
  std::size_t stride = grid.nodes();
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    if (grid.unstructured()) {
      append_cell(line, grid.coords[node * dimensions + axis]);
    } else {
      stride /= grid.shape[axis];
      append_cell(line, node / stride % grid.shape[axis]);
    }
  }
}

}  // namespace

FieldWriter csv_writer(const TextSink& sink, const FieldSet& fields) {
  std::string header = "run";
  for (std::size_t axis = 0; axis < fields.grid.dimensions(); ++axis) {
    header += {',', (fields.grid.unstructured() ? "xyz" : "ijk")[axis]};
  }
  for (const std::string& name : fields.value_names()) header += "," + csv_text(name);

  return [sink, header, &grid = fields.grid](std::size_t run, std::span<const double> field) {
    constexpr std::size_t kBlockBytes = 1U << 16U;
    const std::size_t nodes = grid.nodes();
    std::string text = run == 0 ? header + "\n" : "";
    for (std::size_t node = 0; node < nodes; ++node) {
      append_cell(text, run + 1);
      append_node(text, grid, node);
      for (std::size_t i = node; i < field.size(); i += nodes) append_cell(text, field[i]);
      text.back() = '\n';
      if (text.size() < kBlockBytes && node + 1 < nodes) continue;
      sink(text);
      text.clear();
    }
  };
}

}  // namespace ifc::command
