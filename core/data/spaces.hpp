#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/match_names.hpp"
#include "ifc/model.hpp"
#include "numerics/matrix.hpp"
#include "space/geometry.hpp"

namespace ifc {

/// Positions in a list, such as of channels or of nodes.
using Places = std::vector<std::size_t>;

/// From `first` on.
Places consecutive_places(std::size_t count, std::size_t first = 0);

/// The values at some places. None stay none.
template <class Value>
std::vector<Value> picked(const std::vector<Value>& values, const Places& places) {
  std::vector<Value> result(values.empty() ? 0 : places.size());
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = values[places[k]];
  return result;
}

/// Whether a value is beyond a range by more than a float, or a printed table, would round it.
bool lies_outside(double value, double low, double high);

/// A model's fields, (channels, nodes). The channels are those of its runs, and then the derived
/// ones that the runs lacked. One that is not derived is learned.
struct FieldSpace {
  const ModelInfo& info;

  [[nodiscard]] std::size_t channels(Derived derived = Derived::all) const;
  /// Empty for one field without a name.
  [[nodiscard]] Names names() const;
  /// Some channels, in a sentence.
  [[nodiscard]] std::string phrase(const Places& channels) const;
  /// A field without a name is called "". Throws an Error that lists the names.
  [[nodiscard]] std::size_t find(const std::string& name) const;

  /// The box that holds the mesh, in every shape that it was trained on.
  [[nodiscard]] BoundingBox domain() const;

  [[nodiscard]] Places learned() const;
  /// Null for a learned channel.
  [[nodiscard]] const DerivedChannel* derivation(std::size_t channel) const;
};

/// A dataset's bounds, with one entry for each channel that has any, in the channel's spelling.
/// Throws an Error for an unknown channel, reversed limits, or runs that are clearly beyond them.
std::vector<ChannelBounds> checked_bounds(const Dataset& dataset);

}  // namespace ifc
