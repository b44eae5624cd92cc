#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/vtk/vtk_file.hpp"

// VTK's files that list other files.
namespace ifc::formats::vtk {

/// A file that such a list names.
struct Listed {
  std::string path;
  std::string name = {};  ///< Of a block, or of a step's part.
  double time = 0;        ///< Of a step.
};

/// Of a .pvd, a .vtm or a parallel file such as a .pvtu, in their order.
std::vector<Listed> read_list(std::string text, const std::string& path);

/// Reads files of single meshes, .vtm or parallel files as one. Blocks of the highest dimension are
/// its mesh, and the others its patches, which are passed over unless it `has_patches`.
File read_blocks(Storage& storage, const std::vector<std::string>& paths, bool has_patches = true);

}  // namespace ifc::formats::vtk
