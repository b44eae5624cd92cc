#pragma once

#include <memory>
#include <span>
#include <vector>

#include "morph/skin.hpp"
#include "morph/solid_solver.hpp"

namespace ifc::morph {

/// Moves the free nodes of a mesh smoothly after the bound ones: by the affine map that fits those
/// best, plus the solution of div(k grad u) = 0 for the rest of their move.
class Extension {
 public:
  /// A node is free if it may move along every axis of the mesh.
  Extension(const Grid& mesh, const std::vector<Freedom>& freedoms, const Sparse& laplacian);

  enum class Start {
    affine,
    given,    ///< The same, but quicker where the free nodes' rows are nearly right already.
    unmoved,  ///< Without the affine map.
  };

  /// Reads the rows of the bound nodes, lets them slide where they may, and sets the others.
  /// Threads may share one.
  void extend(Points& positions, Start start = Start::affine) const;

 private:
  class System;
  std::shared_ptr<const System> system_;
};

/// Those nodes are held, and the others free.
std::vector<Freedom> holding(const Grid& mesh, std::span<const std::uint32_t> held);

/// For each node of a boundary, in how many directions it is flat: 2 on a plane, 1 along a straight
/// edge, and 0 at a corner or where it is curved.
std::vector<std::uint8_t> count_flat_directions(const Skin& skin);

/// The boundary's nodes may move in that many of their flattest directions, and the others freely.
std::vector<Freedom> sliding(const Grid& mesh, const Skin& skin,
                             std::span<const std::uint8_t> flat);

}  // namespace ifc::morph
