#pragma once

#include <vector>

#include "morph/skin.hpp"
#include "space/cell_locator.hpp"

namespace ifc::morph {

/// Tells another mesh of one shape from a mesh of another. The corners of both lie on the true
/// surface, so they can miss each other's facets only where that is curved.
class ShapeGauge {
 public:
  /// The skin must outlive it.
  explicit ShapeGauge(const Skin& skin);

  [[nodiscard]] bool fits(const Skin& other) const;

 private:
  CellLocator locator_;
  Topology topology_;
  std::vector<double> slack_;  ///< How far the true surface may lie from each facet.
};

}  // namespace ifc::morph
