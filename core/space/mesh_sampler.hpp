#pragma once

#include <memory>

#include "space/cell_locator.hpp"

namespace ifc {

/// The most nodes or cells that a plane is fitted to.
inline constexpr std::size_t kMaxNeighbours = 20;

/// Reads the fields of an unstructured mesh at any point. Threads may share one.
class MeshSampler {
 public:
  /// Without cells, it takes further searches to tell whether a point is outside.
  enum class Ask { weights_alone, whether_outside };

  virtual ~MeshSampler() = default;
  /// `guess` is from its locator().
  [[nodiscard]] virtual Stencil at(const Position& query, Ask ask,
                                   CellLocator::Guess guess) const = 0;
  [[nodiscard]] Stencil at(const Position& query, Ask ask = Ask::weights_alone) const {
    return at(query, ask, CellLocator::kNoGuess);
  }
  /// Null without cells.
  [[nodiscard]] virtual const CellLocator* locator() const { return nullptr; }
  /// In any one stencil.
  [[nodiscard]] virtual std::size_t max_nodes() const { return kMaxNeighbours; }
  /// Call when the points of a mesh with cells have moved. Makes no heap allocation.
  virtual void follow_mesh() {}
};

/// Linear in the Delaunay simplex around the point.
std::unique_ptr<MeshSampler> sample_nodes(const Grid& mesh);
/// By the shape functions of the cell that holds the point. Where values belong to cells, by a
/// plane through those of that cell and the cells that touch it. Without cells, as above. The mesh
/// must outlive it.
std::unique_ptr<MeshSampler> sample_mesh(const Grid& mesh);

}  // namespace ifc
