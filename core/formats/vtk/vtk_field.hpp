#pragma once

#include <optional>
#include <string>

#include "formats/vtk/vtk_file.hpp"

namespace ifc::formats::vtk {

/// One run as a VTK file gives it.
struct Field {
  Grid grid;
  Names channels = {};
  FieldValues values = {};                  ///< (channels, nodes)
  std::optional<Centering> centering = {};  ///< Of a regular grid.
  std::string reading = {};                 ///< How the file was understood.
  Names notes = {};                         ///< What was left out of its mesh and its arrays.
};

/// `wanted` names arrays or their components, in order; when it is empty, all but numbering.
Field to_field(File file, const Names& wanted);

/// The nodes that its values would have, or else its points, with its cells.
Grid to_grid(File file);

}  // namespace ifc::formats::vtk
