#pragma once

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

  /// x must last until the next call.
  void set_run(std::span<const double> x, double label);

  struct Answer {
    double value, deviation;
  };
  Answer at(double time, bool with_band);

  [[nodiscard]] bool forms_no_field(double label) const { return instant_.forms_no_field(label); }
  /// Adds what it has met since the last call: its points outside, and the ends of its own ranges
  /// of time that no run nearby has seen.
  void note_extrapolation(Extrapolation& outside);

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
  std::span<const double> x_;
  std::vector<double> scaled_;
  /// Of the parts that have been taken over time, for this run.
  std::map<const Formula*, Lanes> timeless_;
  std::size_t times_outside_ = 0;
};

}  // namespace ifc
