#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/formula/field_statistic.hpp"
#include "analysis/run_field.hpp"
#include "analysis/term_sums.hpp"
#include "data/series.hpp"

namespace ifc {

/// A number as it is predicted, and then as each of some draws has it.
using Lanes = std::vector<double>;

/// What a formula reads of one run at one time. Each part is formed when it is first needed. A draw
/// is the same history at every time.
class Instant {
 public:
  /// The formula must outlive it. `text` is for messages.
  Instant(const Model& model, const Formula& formula, const std::string& text);

  /// x must last until the next call.
  void set_run(std::span<const double> x, double label);
  void set_time(double time);
  [[nodiscard]] double time() const { return time_; }

  /// As many as the field's size allows, and the prediction.
  [[nodiscard]] std::size_t most_lanes() const;
  /// Whether all its statistics are linear in the scores.
  [[nodiscard]] bool forms_no_field(double label) const;
  [[nodiscard]] std::size_t points_outside() const { return points_outside_; }

  /// Of a statistic in space. `numbers` has the lanes of each part of its operand that is no field.
  Lanes statistic(const Formula& formula, const std::map<const Formula*, Lanes>& numbers,
                  std::size_t lanes);
  /// Of a line along time, between its nodes.
  Lanes history(std::size_t channel, std::size_t lanes);
  /// The rising times of such a line's nodes.
  [[nodiscard]] std::span<const double> line_times() const { return line_.value().times; }

 private:
  struct Leaf {
    FieldStatistic field;
    std::optional<std::size_t> term;  ///< Its place among the sums, which know it exactly.
  };

  void gather(const Formula& formula, std::vector<TermSums::Terms>& terms, const std::string& text);
  void cover();
  /// The values at the nodes that are read: (lanes, channels, those nodes).
  ConstView fields(std::size_t lanes);
  std::vector<double> values_of(const Formula& formula, const PointRule& rule, const double* field,
                                const std::map<const Formula*, Lanes>& numbers,
                                std::size_t lane) const;

  Model model_;
  std::map<const Formula*, Leaf> leaves_;
  Places channels_;  ///< The learned ones that it reads.
  std::optional<TermSums> sums_;
  std::optional<RunField> field_;
  std::optional<LineTimes> line_;

  std::span<const double> x_;
  double label_ = NAN, time_ = NAN;
  bool is_covered_ = false;
  Places nodes_;
  std::vector<double> exact_;  ///< Of the sums. Empty until they are needed.
  Matrix<double> fields_;
  std::size_t points_outside_ = 0;
};

}  // namespace ifc
