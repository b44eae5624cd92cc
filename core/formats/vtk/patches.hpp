#pragma once

#include "formats/vtk/vtk_mesh.hpp"

namespace ifc::formats::vtk {

/// The regions of a mesh that was taken from a file: its patches, and one such as "zone=3" for each
/// number in an array of a few whole ones at its cells or its faces.
std::vector<Region> regions_of(const File& file, const Mesh& mesh);

}  // namespace ifc::formats::vtk
