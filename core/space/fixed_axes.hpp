#pragma once

#include <cstddef>

#include "ifc/grid.hpp"

// Between a plane or a line on its own axes, and the x, y and z that its file had.
namespace ifc {

/// Which of x, y and z the grid's axis is. The grid has three axes, or fixed coords.
std::size_t spatial_axis(const Grid& grid, std::size_t axis);

/// Takes out an axis, and keeps `position` among the fixed coords. Cells must not span it.
Grid without_axis(Grid grid, std::size_t axis, double position);

/// Puts back those fixed axes that `wider` has, if it has more axes than `grid`. A regular grid
/// then becomes its nodes, which lie as `centering` says.
Grid with_axes_restored(Grid grid, const Grid& wider, Centering centering = Centering::node);

}  // namespace ifc
