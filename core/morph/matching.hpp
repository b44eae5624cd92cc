#pragma once

#include <optional>

#include "morph/skin.hpp"

namespace ifc::morph {

/// Gives each facet of `skin` the label of the reference's part that its own part resembles most,
/// in place and direction, or nothing if a label is left over. The boxes are of the two bodies.
std::optional<Labels> match_parts(const Skin& reference, const Labels& reference_parts,
                                  const BoundingBox& reference_box, const Skin& skin,
                                  const Labels& parts, const BoundingBox& box);

}  // namespace ifc::morph
