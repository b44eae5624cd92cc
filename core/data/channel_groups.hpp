#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace ifc {

/// Channels that are the components of one vector or tensor, or the parts of a complex number.
struct ChannelGroup {
  std::string name;
  /// Their places, in VTK's order: x, y, z; or xx, yy, zz, xy, yz, zx; or nine, row by row.
  std::vector<std::size_t> components;
  /// The axes of each, such as "x" or "xy"; "r" and "i" for a real and an imaginary part.
  std::vector<std::string> axes;

  [[nodiscard]] bool is_tensor() const { return axes[0].size() == 2; }
};

/// The axes of the components of a VTK array with that many; none unless it is a vector or tensor.
std::vector<std::string> component_axes(std::size_t count);

/// "p [Pa]" gives "p_re [Pa]" and "p_im [Pa]".
std::array<std::string, 2> complex_part_names(const std::string& name);

/// By their names, such as U_x, Ux, "U:0", "S-S11", "SXY [MPa]" or p_re.
std::vector<ChannelGroup> find_channel_groups(const std::vector<std::string>& channels);

}  // namespace ifc
