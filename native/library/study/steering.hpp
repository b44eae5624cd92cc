#pragma once

#include <deque>
#include <optional>

#include "study/budget.hpp"
#include "study/review.hpp"

namespace ifc::native {

/// Chooses further runs from the last review, also while the next is under way. It keeps them to
/// itself until they start, so the table never holds one that a newer model would not ask for.
class Steering {
 public:
  Steering(const RunOptions& options, const Budget& budget) : options_(options), budget_(budget) {}

  /// `spent` is what its runs cost, in finest ones.
  void take(Review review, double spent);
  [[nodiscard]] const Review& review() const { return review_; }

  /// Nothing if it is better to wait for the next review, or if the study is at its end.
  std::optional<PlannedRun> next(const formats::RunSheet& table);
  /// While every solver is busy, chooses a next run for each.
  void prepare(const formats::RunSheet& table);
  /// Why the study ends, if it has nothing to offer after a review of all its runs.
  [[nodiscard]] StudyEnd end() const;

 private:
  [[nodiscard]] bool wants_runs() const;
  [[nodiscard]] bool is_sound() const;
  [[nodiscard]] bool has_stalled() const;
  void suggest_more(const formats::RunSheet& table);

  const RunOptions& options_;
  const Budget& budget_;
  Review review_;
  std::deque<PlannedRun> queue_;
  bool is_waiting_ = false;
  bool is_prepared_ = false;
  double known_ = 0;                              ///< The cost of the reviewed runs.
  double best_error_ = HUGE_VAL, best_cost_ = 0;  ///< When the error last fell clearly.
};

}  // namespace ifc::native
