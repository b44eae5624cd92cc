#pragma once

#include <cstdint>
#include <vector>

#include "space/element.hpp"

namespace ifc {

/// An element of a mesh, or a side of one. It only refers to its nodes' numbers.
struct ElementNodes {
  const CellShape* shape;
  const std::uint32_t* nodes;
  std::uint32_t cell;
};

/// A mesh's elements, whatever the positions of its points. The mesh must outlive it.
class ElementList {
 public:
  explicit ElementList(const Grid& mesh);
  ElementList(const ElementList&) = delete;

  /// Neighbouring elements of one shape.
  struct Run {
    const CellShape* shape;
    const std::uint32_t* nodes;
    std::uint32_t first_cell, count;
    bool is_fan;  ///< Whether they are the pieces of one polygon or polyhedron.

    [[nodiscard]] ElementNodes operator[](std::uint32_t i) const {
      return {shape, nodes + i * shape->nodes(), is_fan ? first_cell : first_cell + i};
    }
  };
  std::vector<Run> runs;

 private:
  std::vector<std::uint32_t> fans_;
};

}  // namespace ifc
