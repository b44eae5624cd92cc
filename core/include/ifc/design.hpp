#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/error.hpp"
#include "ifc/job.hpp"
#include "ifc/model.hpp"
#include "ifc/options.hpp"

namespace ifc {

struct PlannedRun {
  std::vector<double> x;
  double label = 0;
  double cost = 0;
  /// For a suggestion: the share of the RMS error that this run and those before should leave, of
  /// what the pending runs do.
  std::optional<double> error_left = {};
};

/// Runs to give to the solver.
struct Design {
  std::vector<std::string> inputs;
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<PlannedRun> runs;
  double cost = 0;        ///< Of them all.
  std::string cost_unit;  ///< What that is counted in, and how it was found.
  /// Of each input, with a category's words.
  std::vector<InputInfo> ranges = {};
  std::vector<std::string> where = {};  ///< For a plan: its constraints.
  /// For suggestions: the mesh, spacing or fidelity whose error they lower.
  std::optional<double> error_label = {};
  /// The share of today's RMS error there that the pending runs should leave.
  double left_by_pending = 1;
};

/// Every run within the ranges and the budget is made already.
class NothingToSuggest : public Error {
 public:
  using Error::Error;
};

/// A first design that fills the ranges. Each level repeats the first inputs of the one before.
Design plan(const PlanOptions& options);

/// The runs that should remove the most error at the finest fidelity for their cost, best first.
/// `model` must have been trained on `dataset`.
Design suggest(const Model& model, const Dataset& dataset, const SuggestOptions& options = {});
/// The same in steps.
JobOf<Design> start_suggesting(const Model& model, const Dataset& dataset,
                               const SuggestOptions& options = {});

}  // namespace ifc
