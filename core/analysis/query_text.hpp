#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/spaces.hpp"
#include "ifc/model_info.hpp"
#include "space/geometry.hpp"

namespace ifc {

// These throw an Error that says what was wanted.

double finite_number(std::string_view text);

/// Reads "a=1..2", "a=1..1e3 log", "a=5+-0.1", "a=5+-2%" or "a=3".
InputInfo parse_range(std::string_view text);

/// A model's trained ranges, but for those that `texts` name.
std::vector<InputInfo> input_ranges(const ModelInfo& info, const std::vector<std::string>& texts);

enum class Statistic { mean, integral, min, max, probe };

/// A multiple of one statistic of one channel.
struct QuantityTerm {
  double factor = 1;
  Statistic statistic = Statistic::mean;
  std::string channel;  ///< The model's own spelling; empty for its one unnamed field.
  /// Infinite along the axes that it does not limit. A probe's is a point.
  BoundingBox box;
  /// If it is the place of an extreme and not its value, along this axis.
  std::optional<std::size_t> place_axis = {};

  [[nodiscard]] bool is_extreme() const {
    return statistic == Statistic::min || statistic == Statistic::max;
  }
};

/// Does the work, and names the quantity in any Error.
template <class Work>
void naming_quantity(const std::string& text, const Work& work) {
  try {
    work();
  } catch (const Error& fault) {
    fail("the quantity ", in_quotes(text), ": ", fault.what());
  }
}

}  // namespace ifc
