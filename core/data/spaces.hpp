#pragma once

#include <cstdint>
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

/// What values the inputs take. Checks, samples and designs all go through it.
struct InputSpace {
  std::span<const InputInfo> inputs;

  /// Input i at a share of its range, from 0 to 1.
  [[nodiscard]] double at(std::size_t i, double share) const;
  /// The same with no more digits than tell a thousand such values apart, for people to type.
  [[nodiscard]] double rounded_at(std::size_t i, double share) const;

  /// Evenly spread runs, (count, inputs). A `stretch` above 1 pushes some onto the ranges' ends.
  [[nodiscard]] Matrix<double> sample(std::size_t count, std::uint64_t seed,
                                      double stretch = 1) const;

  /// How many runs of x lie outside. Throws an Error if x is not finite.
  [[nodiscard]] std::size_t count_outside(std::span<const double> x) const;
};

/// Scrambled Halton points in the unit cube. Any first few of them are evenly spread.
Matrix<double> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed);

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
