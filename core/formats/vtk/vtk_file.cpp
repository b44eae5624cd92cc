#include "formats/vtk/vtk_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/names.hpp"
#include "ifc/limits.hpp"
#include "space/boundary.hpp"

namespace ifc::formats::vtk {

void Lattice::set_extent(std::span<const double> ends, const std::string& source) {
  first = {ends[0], ends[2], ends[4]};
  const Position counts{ends[1] - ends[0] + 1, ends[3] - ends[2] + 1, ends[5] - ends[4] + 1};
  const auto is_count = [](double count) { return count >= 1 && count == std::floor(count); };
  if (!std::all_of(counts.begin(), counts.end(), is_count))
    fail(source, " has a grid without points");
  if (counts[0] * counts[1] * counts[2] > limits::kFieldValues) {
    fail(source, " has a grid of ", counts[0], " x ", counts[1], " x ", counts[2],
         " points, past the limit of ", limits::kFieldValues);
  }
  std::copy_n(counts.begin(), 3, points.begin());
}

Position Lattice::start() const {
  Position position = origin;
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t j = 0; j < 3; ++j) position[k] += direction[3 * k + j] * spacing[j] * first[j];
  }
  return position;
}

std::size_t Lattice::cell_count() const {
  std::size_t count = 1;
  for (const std::size_t length : points) count *= std::max<std::size_t>(length - 1, 1);
  return count;
}

bool is_vtk(std::string_view path) {
  constexpr std::array kExtensions{".vtu", ".vtp", ".vti", ".vtr", ".vts", ".vtk", ".vtm"};
  return is_parallel(path) ||
         std::any_of(kExtensions.begin(), kExtensions.end(),
                     [&](const char* extension) { return has_extension(path, extension); });
}

bool is_parallel(std::string_view path) {
  return is_one_of(lowercase(path.substr(std::min(path.rfind('.'), path.size()))),
                   {".pvtu", ".pvtp", ".pvti", ".pvtr", ".pvts"});
}

void spell_out_lattice(File& file, const Lattice& lattice) {
  const auto [nx, ny, nz] = lattice.points;
  const Position start = lattice.start();
  for (std::size_t point = file.points.size() / 3; point < lattice.point_count(); ++point) {
    const std::array index{point % nx, point / nx % ny, point / nx / ny};
    for (std::size_t k = 0; k < 3; ++k) {
      double position = start[k];
      for (std::size_t j = 0; j < 3; ++j) {
        position +=
            lattice.direction[3 * k + j] * lattice.spacing[j] * static_cast<double>(index[j]);
      }
      file.points.push_back(lattice.ticks[k].empty() ? position : lattice.ticks[k][index[k]]);
    }
  }
  file.cells = lattice_cells(Grid{{nz, ny, nx}});
  // Those go along z first, which is left-handed.
  for (std::size_t i = 0; nx > 1 && ny > 1 && i < file.cells.nodes.size(); i += 4) {
    std::swap(file.cells.nodes[i + 1], file.cells.nodes[i + 3]);
  }
}

File read_file(Stream& stream, const std::string& path) {
  stream.admit(4 * stream.size());
  auto text = with_room_for<std::string>(static_cast<std::size_t>(stream.size()));
  text.resize(static_cast<std::size_t>(stream.size()));
  stream.read(std::as_writable_bytes(std::span(text)));
  std::string_view start = text;
  skip_any(start, {"\xEF\xBB\xBF"});
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  if (start.starts_with('<')) return read_xml(std::move(text), stream, path);
  if (lowercase(start.substr(0, 64)).find("vtk datafile") == std::string::npos) {
    fail(path, " is not a VTK file: it starts with neither XML nor \"# vtk DataFile\"");
  }
  return read_legacy(start, path);
}

void append_cells(Cells& all, Cells more, std::size_t first_node, const std::string& source) {
  if (!std::is_sorted(more.ends.begin(), more.ends.end()) || more.ends.size() != more.size() ||
      (more.empty() ? 0 : more.ends.back()) != more.nodes.size() ||
      all.nodes.size() + static_cast<std::uint64_t>(more.nodes.size()) >= UINT32_MAX) {
    fail(source, " is damaged: the sizes of its cells do not add up");
  }
  if (all.empty() && first_node == 0) {
    all = std::move(more);
    return;
  }
  for (const std::size_t end : more.ends) {
    all.ends.push_back(static_cast<std::uint32_t>(all.nodes.size() + end));
  }
  all.types.insert(all.types.end(), more.types.begin(), more.types.end());
  for (const std::uint64_t node : more.nodes) {
    all.nodes.push_back(
        static_cast<std::uint32_t>(std::min<std::uint64_t>(first_node + node, UINT32_MAX)));
  }
}

void add_array(std::vector<DataArray>& arrays, DataArray array, Namesake kept, Names& notes) {
  const auto same = std::find_if(arrays.begin(), arrays.end(),
                                 [&](const DataArray& other) { return other.name == array.name; });
  if (same == arrays.end()) return arrays.push_back(std::move(array));
  notes.push_back(message("of several arrays called ", in_quotes(array.name), " the ",
                          kept == Namesake::first ? "first" : "last",
                          " is read, as in VTK; rename the others to keep them"));
  if (kept == Namesake::last) *same = std::move(array);
}

std::vector<double> unpack_bits(std::span<const double> bytes, std::size_t count) {
  std::vector<double> bits(count);
  for (std::size_t i = 0; i < count; ++i)
    bits[i] = static_cast<unsigned>(bytes[i / 8]) >> (7 - i % 8) & 1U;
  return bits;
}

std::vector<std::uint8_t> ghost_flags(const std::vector<DataArray>& arrays) {
  for (const DataArray& array : arrays) {
    // Before version 6.3, VTK counted the layers of duplicates.
    const bool counts_layers = array.name == "vtkGhostLevels";
    if ((array.name != kGhostArray && !counts_layers) || array.components != 1) continue;
    std::vector<std::uint8_t> flags;
    const auto add = [&](const auto& values) {
      for (const double value : values) {
        const unsigned bits = value > 0 && value < 256 ? static_cast<unsigned>(value) : 0;
        flags.push_back(static_cast<std::uint8_t>(counts_layers && bits != 0 ? kDuplicate : bits));
      }
    };
    std::visit(add, array.values);
    if (std::count(flags.begin(), flags.end(), 0) < std::ssize(flags)) return flags;
  }
  return {};
}

}  // namespace ifc::formats::vtk
