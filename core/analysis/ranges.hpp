#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ifc/model_info.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

struct NamedRange {
  std::string name;
  double low = 0;
  double high = 0;
  bool logarithmic = false;

  /// For a share from 0 to 1.
  [[nodiscard]] double at(double share) const;
  /// The same with no more digits than tell a thousand such values apart, for people to type.
  [[nodiscard]] double rounded_at(double share) const;
};

// These throw an Error that says what was wanted.
double finite_number(std::string_view text);
std::size_t place_among(const std::vector<std::string>& names, const std::string& name,
                        const char* noun);
/// Reads "a=1..2", "a=1..1e3 log", "a=5+-0.1", "a=5+-2%" or "a=3".
NamedRange parse_range(std::string_view text);

/// A model's trained ranges, but for those that `texts` name.
std::vector<NamedRange> input_ranges(const ModelInfo& info, const std::vector<std::string>& texts);

/// Scrambled Halton points in the unit cube. Any first few of them are evenly spread.
Matrix<double> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed);

}  // namespace ifc
