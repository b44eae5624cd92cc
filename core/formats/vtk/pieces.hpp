#pragma once

#include <vector>

#include "formats/vtk/vtk_file.hpp"

namespace ifc::formats::vtk {

/// One or more pieces, all with points, as one file. Those of a mesh follow each other, with their
/// own points, and those of a lattice take their places in the box that they fill.
File join_pieces(std::vector<File> pieces);

}  // namespace ifc::formats::vtk
