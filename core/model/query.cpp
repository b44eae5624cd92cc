#include "model/query.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"

namespace ifc {
namespace {

/// A value that went through a float or a printed table still counts as the same.
constexpr double kQueryRounding = 1e-6;

bool lies_outside(double value, double low, double high) {
  const double size = std::max(std::abs(low), std::abs(high));
  const double slack = kQueryRounding * (high > low ? std::min(size, 1e3 * (high - low)) : size);
  return value < low - slack || value > high + slack;
}

bool beyond_labels(const ModelInfo& info, double label) {
  const double coarsest = info.levels.front().label;
  const double finest = info.finest_label();
  return lies_outside(label, std::min(coarsest, finest), std::max(coarsest, finest));
}

}  // namespace

double query_spacing(const ModelParts& model, double label) {
  const ModelInfo& info = model.info;
  const std::string_view kind = name(info.fidelity_kind);
  if (std::isnan(label)) fail("the ", kind, " is not a number");
  if (info.levels.size() == 1) {
    if (!beyond_labels(info, label)) return 1;
    fail("this model was trained on a single level, ", kind, " ", info.finest_label(),
         ", so it cannot predict at ", kind, " ", label, "; train on two or more levels");
  }
  const double spacing = model.encoding.fidelity.spacing(label);
  // Any coarser, and no solver would still resolve a field.
  constexpr double kCoarsest = 1e3;
  if (!(spacing >= 0 && spacing <= kCoarsest)) {
    fail(kind, " ", label, " is far outside this model's levels, which run from ",
         info.levels.front().label, " to ", info.finest_label());
  }
  if (spacing == 0 && !info.has_limit) {
    fail(
        "this model has no converged limit: its fields keep growing or shrinking as the mesh is "
        "refined; ask for a finite mesh");
  }
  return spacing;
}

Extrapolation find_extrapolation(const ModelInfo& info, std::span<const double> x, double label) {
  Extrapolation result{.beyond_fidelities = beyond_labels(info, label)};
  const std::size_t inputs = info.inputs.size();
  for (std::size_t run = 0; run * inputs < x.size(); ++run) {
    bool outside = false;
    for (std::size_t i = 0; i < inputs; ++i) {
      const InputInfo& input = info.inputs[i];
      const double value = x[run * inputs + i];
      if (!std::isfinite(value)) {
        fail("input \"", input.name, "\" of query ", run + 1, " is ", value,
             "; inputs must be finite");
      }
      outside = outside || lies_outside(value, input.low, input.high);
    }
    result.runs_outside_inputs += outside ? 1 : 0;
  }
  return result;
}

}  // namespace ifc
