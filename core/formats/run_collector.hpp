#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/fields.hpp"
#include "ifc/dataset.hpp"

namespace ifc::formats {

/// Gathers single runs into levels, one for each label and grid.
class RunCollector {
 public:
  /// `place` says where the run's inputs stand, such as "runs.csv, line 7".
  void add(double label, std::span<const double> x, Fields field, const std::string& place);

  /// Appends the levels, named after `source`. Frees each run as it is copied.
  void move_to(Dataset& dataset, const std::string& source);

 private:
  struct Group {
    Level level;
    std::vector<FieldValues> fields;
  };

  std::vector<Group> groups_;
  std::multimap<double, std::size_t> groups_by_label_;
};

}  // namespace ifc::formats
