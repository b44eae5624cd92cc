#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "formats/arrays.hpp"

namespace ifc::formats {

/// Finds values that are named as positions are, such as a mass fraction called Y, by their
/// changing from run to run on nodes that stay put. A shape that changes looks the same, so it is
/// only said of a line, or of a column whose name does not go with the other positions'.
class MotionWatch {
 public:
  /// The columns that have moved since the last table of this length. `names` are those of the
  /// table's columns that have no role yet, in their places.
  Shape find_moving(const Array& table, const Names& names);

 private:
  std::map<std::size_t, std::map<std::string, std::vector<double>>> columns_by_length_;
};

/// Whether they rise throughout, or fall throughout.
bool is_monotonic(const std::vector<double>& values);

double spread_of(const std::vector<double>& values);

}  // namespace ifc::formats
