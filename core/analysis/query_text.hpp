#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/input_space.hpp"
#include "data/spaces.hpp"
#include "formats/ranges.hpp"
#include "ifc/model_info.hpp"
#include "space/geometry.hpp"

namespace ifc {

/// A study's own inputs and constraints, narrowed or widened by some ranges and further
/// constraints. A range that gives only two ends keeps the input's kind, if they suit it.
InputSpace asked_space(InputSpace space, const Names& ranges, const Names& where);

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
