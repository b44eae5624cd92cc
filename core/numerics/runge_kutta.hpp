#pragma once

#include <array>
#include <cstddef>

namespace ifc::rk4 {

/// The classical method. Stage s looks kOffsets[s] of a step ahead, along the previous stage's
/// slope, and its own slope counts for kWeights[s] of the step.
inline constexpr std::size_t kStages = 4;
inline constexpr std::array<double, kStages> kOffsets{0, 0.5, 0.5, 1};
inline constexpr std::array<double, kStages> kWeights{1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};

}  // namespace ifc::rk4
