#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "ifc/model_info.hpp"

// The levels and costs that the options of plan() and suggest() state.
namespace ifc {

struct GivenLevels {
  FidelityKind kind;
  std::vector<double> labels;
};

/// From whichever of the options mesh, spacing and fidelity is given.
std::optional<GivenLevels> given_levels(const auto& options) {
  std::optional<GivenLevels> result;
  for (GivenLevels own : {GivenLevels{FidelityKind::mesh, options.mesh},
                          GivenLevels{FidelityKind::spacing, options.spacing},
                          GivenLevels{FidelityKind::fidelity, options.fidelity}}) {
    if (own.labels.empty()) continue;
    if (result) fail("give only one of mesh, spacing and fidelity");
    for (const double label : own.labels) {
      const bool usable = std::isfinite(label) && (label > 0 || own.kind == FidelityKind::fidelity);
      if (!usable || std::count(own.labels.begin(), own.labels.end(), label) > 1) {
        fail("no run can be planned at ", name(own.kind), " ", label,
             ": give different, positive numbers");
      }
    }
    result = std::move(own);
  }
  return result;
}

inline void check_costs(const std::vector<double>& costs, std::size_t levels) {
  const auto is_usable = [](double cost) { return cost > 0 && std::isfinite(cost); };
  if (costs.size() != levels || !std::all_of(costs.begin(), costs.end(), is_usable)) {
    fail("give a positive cost for each of the ", levels, " levels");
  }
}

}  // namespace ifc
