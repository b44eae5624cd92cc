#include "morph/shape_gauge.hpp"

#include <algorithm>

#include "space/element.hpp"

namespace ifc::morph {

ShapeGauge::ShapeGauge(const Skin& skin)
    : locator_(skin.grid()), topology_(skin.topology()), slack_(skin.facets().size()) {
  // A wider turn is a true corner: no mesh draws a circle with fewer than six sides.
  constexpr double kWidestTurn = 1.1;
  // Positions may have been saved with six digits.
  constexpr double kRounding = 2e-5;
  for (const Skin::Ridge& ridge : skin.ridges()) {
    if (ridge.turn > kWidestTurn) continue;
    for (const std::size_t facet : {ridge.facet, ridge.other}) {
      slack_[facet] = std::max(slack_[facet], ridge.turn);
    }
  }
  // The rim of a shell is a curve too, and may bend where the shell is flat.
  std::vector<double> rim_turns(skin.grid().nodes());
  if (skin.is_surface()) {
    const Skin rim(skin, {std::vector<std::uint32_t>(slack_.size()), 1});
    for (const Skin::Ridge& ridge : rim.ridges()) {
      const auto node = std::lower_bound(skin.origins().begin(), skin.origins().end(),
                                         rim.origins()[ridge.nodes[0]]);
      if (ridge.turn <= kWidestTurn) rim_turns[node - skin.origins().begin()] = ridge.turn;
    }
  }
  const BoundingBox whole = bounding_box(skin.grid());
  const double rounding = kRounding * (length_of(whole.low) + length_of(whole.high));
  for (std::size_t facet = 0; facet < slack_.size(); ++facet) {
    BoundingBox box;
    for (const std::size_t node : skin.facets().nodes_of(facet)) {
      box.include(node_position(skin.grid(), node));
      slack_[facet] = std::max(slack_[facet], rim_turns[node]);
    }
    // A chord misses its arc by its length times the turn over 8. This allows for uneven ones.
    slack_[facet] =
        length_of(difference(box.high, box.low)) * (slack_[facet] / 3 + 0.005) + rounding;
  }
}

bool ShapeGauge::fits(const Skin& other) const {
  const auto lies_on_skin = [&](const Skin::Ridge& ridge) {
    const CellPoint foot = locator_.locate(node_position(other.grid(), ridge.nodes[0]));
    return foot.distance <= slack_[foot.cell];
  };
  return other.topology() == topology_ &&
         std::all_of(other.ridges().begin(), other.ridges().end(), lies_on_skin);
}

}  // namespace ifc::morph
