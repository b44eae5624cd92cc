#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "data/runs.hpp"

namespace ifc {

/// Which runs a fit of the validation may see, apart from those that it holds out.
enum class FitScope { all, coarse, fine };

struct PlannedFit {
  FitScope scope = FitScope::all;
  /// It is scored on these folds, and sees none of their inputs at any fidelity: a new query has no
  /// coarse run either.
  std::size_t first_fold = 0;
  std::size_t end_fold = 0;
  std::size_t runs = 0;

  [[nodiscard]] bool sees_every_run() const { return first_fold == end_fold; }
};

/// Splits the finest runs into folds and lists the fits to make. The first sees every run.
class ValidationPlan {
 public:
  /// `dataset` must have passed check(), and must outlive the plan. The `failed` runs, in order,
  /// have no part in it.
  ValidationPlan(const Dataset& dataset, std::size_t most_folds, bool compares,
                 std::vector<RunId> failed = {});

  [[nodiscard]] std::size_t folds() const { return folds_; }
  [[nodiscard]] const std::vector<RunId>& finest() const { return finest_; }
  [[nodiscard]] const std::vector<PlannedFit>& fits() const { return fits_; }
  /// Why some comparisons cannot be made.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] bool holds_out(const PlannedFit& fit, RunId run) const;
  [[nodiscard]] Dataset training_runs(const PlannedFit& fit) const;

 private:
  [[nodiscard]] bool has_failed(RunId run) const;
  void assign_folds(std::size_t most_folds);
  [[nodiscard]] bool uses(const PlannedFit& fit, RunId run) const;
  [[nodiscard]] PlannedFit plan(FitScope scope, std::size_t first_fold, std::size_t end_fold) const;
  /// Adds nothing, and returns false, if some fold would leave too few runs.
  bool add_fits(FitScope scope);

  const Dataset* dataset_;
  std::vector<RunId> failed_;
  std::vector<RunId> finest_;
  std::vector<bool> level_is_fine_;
  std::size_t folds_ = 0;
  /// As [level][row]. Runs that are never held out have the value folds_.
  std::vector<std::vector<std::size_t>> fold_of_;
  std::vector<PlannedFit> fits_;
  std::vector<std::string> notes_;
};

}  // namespace ifc
