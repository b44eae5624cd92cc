#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "space/geometry.hpp"

/// The faces of a polyhedron. In a File it lists each face's points, and then its first again, so
/// that every number in its list is a point's.
namespace ifc::formats::vtk {

using Face = std::vector<std::uint32_t>;

/// Adds a face to such a list, unless it has collapsed. Throws an Error if it is past the limit.
void list_face(std::vector<std::uint32_t>& list, std::span<const std::uint32_t> face,
               const std::string& source);
/// From VTK's stream: the number of faces, and each one's points after their number.
std::vector<std::uint32_t> list_faces(std::span<const std::uint32_t> stream,
                                      const std::string& source);
/// Those of the convex hull. Throws an Error unless it is a solid with all the nodes on it.
std::vector<std::uint32_t> list_hull(std::span<const std::uint32_t> nodes,
                                     std::span<const double> points, const std::string& source);

/// The faces of a list, all turned the same way: inward or outward.
std::vector<Face> turned_alike(std::span<const std::uint32_t> list);

/// A triangle has one corner twice: its last two are the same.
using Quad = std::array<std::uint32_t, 4>;

/// Adds convex pieces that cover a face and go round as it does. Both of its cells get the same.
void cut_face(Face face, std::span<const double> points, std::vector<Quad>& pieces);

}  // namespace ifc::formats::vtk
