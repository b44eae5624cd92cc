#pragma once

#include <span>
#include <string>

#include "data/match_names.hpp"
#include "ifc/dataset.hpp"

// Solvers that know only three dimensions write a plane case as a layer of solids.
namespace ifc::formats::vtk {

/// Gives all levels the same axes where their files allow it, and says so in the notes. An axis
/// goes only if every level is flat or one cell thick along it, with the same values on both faces.
void agree_on_axes(Dataset& dataset);

/// Flattens a level, or puts its fixed axes back, to give it the axes of `like` if it can.
void take_axes_of(const Grid& like, Level& level, const Names& channels);

/// The same for a mesh without values.
Grid with_axes_like(const Grid& like, Grid mesh);

}  // namespace ifc::formats::vtk
