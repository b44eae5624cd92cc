#pragma once

#include <span>
#include <vector>

#include "model/model_parts.hpp"

namespace ifc {

/// The nodes of an output grid that may lie within a model's wall depths. Between the levels, their
/// values come from a parabola in the spacing through the matching places on three levels.
class WallNodes {
 public:
  /// The model must outlive it.
  WallNodes(const ModelParts& model, const Grid& output);

  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  /// Their spacings. None at a level itself, or beyond the levels.
  [[nodiscard]] std::span<const double> levels_around(double spacing) const;
  /// Call for each of those in turn. `fields` are the level's, on the model's grid. The first call
  /// takes the prediction by position out of `result`. Rows are channels of runs.
  template <class Real>
  void add_level(std::span<const double> levels, std::size_t t, double spacing, ConstView fields,
                 MatrixView<Real> result) const;

 private:
  struct Node {
    std::size_t index;
    Position position;
  };

  WallMatching matching_;
  std::vector<double> levels_;
  std::vector<Node> nodes_;
};

}  // namespace ifc
