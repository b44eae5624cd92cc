#include "formats/vtk/vtk_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "base/text.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats::vtk {

Lattice Lattice::of_size(std::span<const double> counts, const std::string& source) {
  const auto is_count = [](double count) { return count >= 1 && count == std::floor(count); };
  if (!std::all_of(counts.begin(), counts.end(), is_count))
    fail(source, " has a grid without points");
  if (counts[0] * counts[1] * counts[2] > limits::kFieldValues) {
    fail(source, " has a grid of ", counts[0], " x ", counts[1], " x ", counts[2],
         " points, past the limit of ", limits::kFieldValues);
  }
  Lattice lattice;
  std::copy_n(counts.begin(), 3, lattice.points.begin());
  return lattice;
}

std::size_t Lattice::cell_count() const {
  std::size_t count = 1;
  for (const std::size_t length : points) count *= std::max<std::size_t>(length - 1, 1);
  return count;
}

bool is_vtk(std::string_view path) {
  constexpr std::array kExtensions{".vtu", ".vtp", ".vti", ".vtr", ".vts", ".vtk"};
  return std::any_of(kExtensions.begin(), kExtensions.end(),
                     [&](const char* extension) { return has_extension(path, extension); });
}

File read_file(Stream& stream, const std::string& path) {
  stream.admit(4 * stream.size());
  auto text = with_room_for<std::string>(static_cast<std::size_t>(stream.size()));
  text.resize(static_cast<std::size_t>(stream.size()));
  stream.read(std::as_writable_bytes(std::span(text)));
  const std::string start = lowercase(std::string_view(text).substr(0, 64));
  if (start.find("vtk datafile") != start.npos) return read_legacy(text, path);
  return read_xml(std::move(text), stream, path);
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

}  // namespace ifc::formats::vtk
