#pragma once

#include <array>
#include <charconv>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "formats/sheet.hpp"
#include "ifc/atomic_file.hpp"
#include "ifc/captions.hpp"
#include "ifc/grid.hpp"

namespace ifc::command {

/// What a file of fields will hold.
struct FieldSet {
  std::size_t runs = 0;
  Grid grid;
  std::vector<std::string> channels;  ///< Empty without a channel axis.
  Centering centering = Centering::node;
  /// Whether the grid's points are moved before each run is written.
  bool moves = false;
  std::vector<double> times = {};  ///< Of each run's fields. Empty without an axis of time.
  Captions captions = {};          ///< Any units for the headings of a table.

  [[nodiscard]] std::size_t instants() const { return std::max<std::size_t>(times.size(), 1); }

  /// Tells the arrays of several runs in one file apart.
  [[nodiscard]] std::string run_suffix(std::size_t run) const {
    return runs > 1 ? "_run" + std::to_string(run + 1) : "";
  }
  [[nodiscard]] std::vector<std::string> value_names() const {
    return channels.empty() ? std::vector<std::string>{"value"} : channels;
  }
  /// (runs, [times,] [channels,] grid...)
  [[nodiscard]] std::vector<std::size_t> shape() const {
    std::vector<std::size_t> lengths{runs};
    if (!times.empty()) lengths.push_back(times.size());
    if (!channels.empty()) lengths.push_back(channels.size());
    lengths.insert(lengths.end(), grid.shape.begin(), grid.shape.end());
    return lengths;
  }
  [[nodiscard]] std::size_t field_size() const {
    return (channels.empty() ? 1 : channels.size()) * grid.nodes();
  }
};

/// Takes the field of each run in turn, or of each of its times, (channels, nodes), so that they
/// need not all be in memory.
using FieldWriter = std::function<void(std::size_t index, std::span<const double> field)>;

/// Opens a file, which its caller commits once all is written.
using CreateFile = std::function<AtomicFile&(const std::string& path)>;

/// The extension chooses the format. `fields` must outlive the writer. A VTK file holds one shape,
/// so several go to NAME_1.vtu, NAME_2.vtu and so on. So do the runs of a .pvd, whose steps go to
/// NAME_t0.vtu, NAME_t1.vtu and so on.
FieldWriter open_field_writer(const CreateFile& create, const std::string& path,
                              const FieldSet& fields);

using TextSink = std::function<void(std::string_view)>;
FieldWriter csv_writer(const TextSink& sink, const FieldSet& fields);
/// Such as a name, for an attribute.
std::string xml_text(const std::string& name);
FieldWriter vtk_writer(AtomicFile& file, const FieldSet& fields);
FieldWriter vtu_writer(AtomicFile& file, const FieldSet& fields);

/// A name as a cell that a spreadsheet shows as text, and never runs as a formula.
inline std::string csv_text(const std::string& name) {
  return formats::text_cell(trimmed(printable(name)));
}

/// In the fewest digits that read back exactly.
template <class Number>
void append_cell(std::string& line, Number value) {
  std::array<char, 32> digits{};
  line.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  line += ',';
}

}  // namespace ifc::command
