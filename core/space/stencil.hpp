#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "space/cell_shape.hpp"

namespace ifc {

/// The weights on a few nodes that give a field's value at one point. They sum to 1.
struct Stencil {
  std::size_t size = 0;
  std::array<std::uint32_t, kMaxElementNodes> nodes;
  std::array<double, kMaxElementNodes> weights;
  /// Whether the point lies beyond the domain, by more than the mesh leaves in doubt.
  bool outside = false;

  void add(std::uint32_t node, double weight) {
    nodes[size] = node;
    weights[size++] = weight;
  }
};

}  // namespace ifc
