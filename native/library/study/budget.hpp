#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/run_sheet.hpp"
#include "ifc/study.hpp"

namespace ifc::native {

/// Of a unit such as "h" or "min".
std::optional<double> seconds_in(std::string_view unit);
/// Of "90", "90s", "1.5h" or "2 days". Throws an Error that names the option.
double parse_seconds(const std::string& text, const char* option);

/// What a study's runs cost, and what it may spend. Amounts are in the unit of its costs.
class Budget {
 public:
  explicit Budget(const RunOptions& options);

  /// `running` counts as spent. A unit of the table's cost column is `seconds`.
  void update(const formats::RunSheet& table, const std::vector<RunOrder>& running, double seconds);

  [[nodiscard]] bool is_limited() const { return limit_ < HUGE_VAL; }
  [[nodiscard]] double cost_of(double label) const;
  [[nodiscard]] double left() const;
  [[nodiscard]] double finest_label() const { return finest_; }
  /// For suggest().
  [[nodiscard]] const std::vector<RunCost>& costs() const { return known_.costs; }
  /// Of the runs that have ended.
  [[nodiscard]] const StudyPoint& point() const { return point_; }

 private:
  const RunOptions& options_;
  double limit_ = HUGE_VAL;
  bool is_time_ = false;
  Dataset known_;  ///< Only its costs.
  std::map<double, double> by_label_;
  double finest_ = 0, spent_ = 0, seconds_ = 1;
  StudyPoint point_;
};

}  // namespace ifc::native
