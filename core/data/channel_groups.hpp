#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace ifc {

/// Channels that are the components of one vector or tensor.
struct ChannelGroup {
  std::string name;
  /// Their places, in VTK's order: x, y, z; or xx, yy, zz, xy, yz, zx; or nine, row by row.
  std::vector<std::size_t> components;
  /// The axes of each, such as "x" or "xy".
  std::vector<std::string> axes;

  [[nodiscard]] bool is_tensor() const { return axes[0].size() == 2; }
};

/// The axes of the components of a VTK array with that many; none unless it is a vector or tensor.
std::vector<std::string> component_axes(std::size_t count);

/// By their names, such as U_x, Ux, "U:0", "S-S11" or "SXY [MPa]".
std::vector<ChannelGroup> find_channel_groups(const std::vector<std::string>& channels);

}  // namespace ifc
