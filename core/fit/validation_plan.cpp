#include "fit/validation_plan.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace ifc {
namespace {

template <class Value>
std::vector<Value> pick_rows(const std::vector<Value>& values, std::size_t runs,
                             const std::vector<std::size_t>& rows) {
  const std::size_t width = values.size() / runs;
  std::vector<Value> picked;
  picked.reserve(rows.size() * width);
  for (const std::size_t row : rows) {
    picked.insert(picked.end(), values.data() + row * width, values.data() + (row + 1) * width);
  }
  return picked;
}

}  // namespace

ValidationPlan::ValidationPlan(const Dataset& dataset, std::size_t most_folds, bool compares,
                               std::vector<RunId> failed)
    : dataset_(&dataset),
      failed_(std::move(failed)),
      finest_(finest_runs(dataset)),
      level_is_fine_(dataset.levels.size()) {
  std::erase_if(finest_, [&](RunId run) { return has_failed(run); });
  if (finest_.empty())
    fail("every run at the finest level looks failed, so there is none to validate on");
  for (const RunId run : finest_) level_is_fine_[run.level] = true;
  assign_folds(most_folds);

  fits_.push_back(plan(FitScope::all, 0, 0));
  if (!add_fits(FitScope::all)) {
    fail(
        "there are too few runs to validate: each fit needs 2 runs with other inputs than those "
        "left out; add more runs");
  }
  if (!compares) return;
  if (std::find(level_is_fine_.begin(), level_is_fine_.end(), false) == level_is_fine_.end()) {
    notes_.emplace_back("with one level there is no coarse-only or fine-only fit to compare with");
    return;
  }
  if (folds_ == 1) {
    notes_.emplace_back(
        "leaving out the only fine input leaves no run at the finest level, so the "
        "estimate is that of a model without it");
  }
  if (!add_fits(FitScope::coarse)) notes_.emplace_back("too few coarse runs to fit them alone");
  if (!add_fits(FitScope::fine)) notes_.emplace_back("too few fine runs to fit them alone");
}

bool ValidationPlan::has_failed(RunId run) const {
  return std::binary_search(failed_.begin(), failed_.end(), run);
}

void ValidationPlan::assign_folds(std::size_t most_folds) {
  // Shared inputs may have been saved with six digits. The points are numbered along a line through
  // the inputs, so dealing them out spreads each fold, whatever the order of the rows.
  fold_of_ = design_points(*dataset_, 1e-5, 1e-5);
  std::vector<std::size_t> held;
  held.reserve(finest_.size());
  for (const RunId run : finest_) held.push_back(fold_of_[run.level][run.row]);
  std::sort(held.begin(), held.end());
  held.erase(std::unique(held.begin(), held.end()), held.end());
  folds_ = std::min(most_folds, held.size());
  for (std::vector<std::size_t>& level : fold_of_) {
    for (std::size_t& point : level) {
      const auto found = std::lower_bound(held.begin(), held.end(), point);
      const bool is_held = found != held.end() && *found == point;
      point = is_held ? static_cast<std::size_t>(found - held.begin()) % folds_ : folds_;
    }
  }
}

bool ValidationPlan::holds_out(const PlannedFit& fit, RunId run) const {
  const std::size_t fold = fold_of_[run.level][run.row];
  return fold >= fit.first_fold && fold < fit.end_fold;
}

bool ValidationPlan::uses(const PlannedFit& fit, RunId run) const {
  const bool in_scope =
      fit.scope == FitScope::all || (fit.scope == FitScope::fine) == level_is_fine_[run.level];
  return in_scope && !has_failed(run) && !holds_out(fit, run);
}

PlannedFit ValidationPlan::plan(FitScope scope, std::size_t first_fold,
                                std::size_t end_fold) const {
  PlannedFit fit{scope, first_fold, end_fold};
  for (std::size_t level = 0; level < fold_of_.size(); ++level) {
    for (std::size_t row = 0; row < fold_of_[level].size(); ++row) {
      fit.runs += uses(fit, {level, row}) ? 1 : 0;
    }
  }
  return fit;
}

bool ValidationPlan::add_fits(FitScope scope) {
  // Where no run in scope shares a held-out input, one fit serves every fold.
  const std::size_t stride = plan(scope, 0, folds_).runs == plan(scope, 0, 0).runs ? folds_ : 1;
  std::vector<PlannedFit> fits;
  for (std::size_t fold = 0; fold < folds_; fold += stride) {
    if (fits.emplace_back(plan(scope, fold, fold + stride)).runs < 2) return false;
  }
  fits_.insert(fits_.end(), fits.begin(), fits.end());
  return true;
}

Dataset ValidationPlan::training_runs(const PlannedFit& fit) const {
  const Dataset& all = *dataset_;
  Dataset part{{},         all.fidelity_kind, all.centering,
               all.inputs, all.channels,      all.states_centering};
  part.bounds = all.bounds;
  for (std::size_t index = 0; index < all.levels.size(); ++index) {
    const Level& level = all.levels[index];
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < level.runs; ++row) {
      if (uses(fit, {index, row})) rows.push_back(row);
    }
    if (rows.empty()) continue;
    const auto pick_fields = [&](const auto& y) -> FieldValues {
      return pick_rows(y, level.runs, rows);
    };
    part.levels.push_back({level.label,
                           rows.size(),
                           pick_rows(level.x, level.runs, rows),
                           std::visit(pick_fields, level.y),
                           level.grid,
                           level.x_source,
                           level.y_source,
                           {},
                           pick_rows(level.series, level.runs, rows)});
  }
  return part;
}

}  // namespace ifc
