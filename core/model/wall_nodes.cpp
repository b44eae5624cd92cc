#include "model/wall_nodes.hpp"

#include <algorithm>

namespace ifc {

WallNodes::WallNodes(const ModelParts& model, const Grid& output)
    : matching_(model.info.grid.shape, model.info.centering, model.wall_depths) {
  if (model.wall_depths == WallMatching::Depths{}) return;
  for (const LevelInfo& level : model.info.levels) {
    levels_.push_back(model.encoding.fidelity.spacing(level.label));
  }
  const bool has_units = output.unstructured() || !output.extent.empty();
  const BoundingBox box = bounding_box(has_units ? model.info.grid : output);
  for (std::size_t node = 0; node < output.nodes(); ++node) {
    Position position = node_position(output, node, model.info.centering);
    for (std::size_t axis = 0; axis < output.dimensions(); ++axis) {
      position[axis] = box.fraction(axis, position[axis]);
    }
    if (matching_.share(position, 1 / levels_.back()) > 0) nodes_.push_back({node, position});
  }
}

std::span<const double> WallNodes::levels_around(double spacing) const {
  std::size_t finer = 0;
  while (finer < levels_.size() && levels_[finer] > spacing) ++finer;
  if (empty() || finer == 0 || finer == levels_.size() || levels_[finer] == spacing) return {};
  return std::span(levels_).subspan(std::max<std::size_t>(finer, 2) - 2, 3);
}

template <class Real>
void WallNodes::add_level(std::span<const double> levels, std::size_t t, double spacing,
                          ConstView fields, MatrixView<Real> result) const {
  const double weight = lagrange_weight(levels, t, spacing);
  const double finest = levels_.back();
  for (const auto& [index, position] : nodes_) {
    const double share = matching_.share(position, spacing / finest);
    if (share == 0) continue;
    const auto stencil = matching_.stencil(levels[t] / finest, position, spacing / finest);
    for (std::size_t row = 0; row < result.rows; ++row) {
      const double kept = (t == 0 ? 1 - share : 1) * result(row, index);
      result(row, index) =
          static_cast<Real>(kept + share * weight * stencil.apply(fields.row(row)));
    }
  }
}

template void WallNodes::add_level(std::span<const double>, std::size_t, double, ConstView,
                                   View) const;
template void WallNodes::add_level(std::span<const double>, std::size_t, double, ConstView,
                                   FloatView) const;

}  // namespace ifc
