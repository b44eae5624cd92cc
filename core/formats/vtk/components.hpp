#pragma once

#include <string>
#include <vector>

#include "formats/vtk/vtk_file.hpp"

namespace ifc::formats::vtk {

/// One component of an array, which the points, the cells or both may have.
struct Component {
  std::string name;
  std::size_t index = 0;
  const DataArray* at_points = nullptr;
  const DataArray* at_cells = nullptr;

  [[nodiscard]] const DataArray& array() const {
    return at_cells == nullptr ? *at_points : *at_cells;
  }
};

/// `wanted` names arrays or their components, in order. When it is empty they are all that are
/// results, and the names of the other arrays are added to `left_out`. They point into the file.
std::vector<Component> choose_components(File& file, const Names& wanted, Names& left_out);

}  // namespace ifc::formats::vtk
