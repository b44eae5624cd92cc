#pragma once

#include <string>
#include <vector>

#include "ifc/model_info.hpp"
#include "space/geometry.hpp"

namespace ifc {

enum class Statistic { mean, integral, min, max, probe };

/// A multiple of one statistic of one channel.
struct QuantityTerm {
  double factor = 1;
  Statistic statistic = Statistic::mean;
  std::string channel;  ///< The model's own spelling; empty for its one unnamed field.
  /// Infinite along the axes that it does not limit. A probe's is a point.
  BoundingBox box;

  [[nodiscard]] bool is_extreme() const {
    return statistic == Statistic::min || statistic == Statistic::max;
  }
};

/// Reads such as "mean(p, x=0) - 0.5 * probe(p, 1, 2)".
std::vector<QuantityTerm> parse_quantity(const ModelInfo& info, const std::string& text);

}  // namespace ifc
