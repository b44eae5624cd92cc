#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "analysis/formula/instant.hpp"

namespace ifc {

/// Works out any formula of a model, one run at a time. Its band is the RMS distance of its draws.
class FormulaEvaluator {
 public:
  FormulaEvaluator(const Model& model, std::shared_ptr<const Formula> formula, std::string text);

  /// The same run again keeps what has been taken over time.
  void set_run(std::span<const double> x, double label, bool with_band);

  struct Answer {
    double value, deviation;
  };
  Answer at(double time);

  [[nodiscard]] bool forms_no_field(double label) const { return instant_.forms_no_field(label); }
  [[nodiscard]] std::size_t points_outside() const { return instant_.points_outside(); }
  /// The ends of its own ranges of time that no run near this one has seen.
  [[nodiscard]] std::size_t times_outside() const { return times_outside_; }

 private:
  Lanes evaluate(const Formula& formula, std::size_t lanes);
  Lanes evaluate_at(const Formula& formula, double time, std::size_t lanes);
  /// Positive where a condition holds.
  Lanes margin(const Formula& condition, std::size_t lanes);
  void gather_numbers(const Formula& field, std::size_t lanes,
                      std::map<const Formula*, Lanes>& numbers);
  /// The stored times in an extent, its ends, and the middle of each step.
  std::vector<double> times_in(const Extent& extent);
  Lanes over_time(const Formula& formula, std::size_t lanes);
  Lanes first_time(const Formula& formula, std::size_t lanes);

  Model model_;
  std::shared_ptr<const Formula> formula_;
  std::string text_;
  Instant instant_;
  std::vector<double> x_, scaled_;
  double label_ = NAN;
  bool with_band_ = false;
  /// Of the parts that have been taken over time, for this run.
  std::map<const Formula*, Lanes> timeless_;
  std::size_t times_outside_ = 0;
};

}  // namespace ifc
