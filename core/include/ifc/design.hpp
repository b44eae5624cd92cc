#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/job.hpp"
#include "ifc/model.hpp"
#include "ifc/options.hpp"

namespace ifc {

struct PlannedRun {
  std::vector<double> x;
  double label = 0;
  double cost = 0;
  /// For a suggestion: the share of today's RMS error that this run and those before should leave.
  std::optional<double> error_left = {};
};

/// Runs to give to the solver.
struct Design {
  std::vector<std::string> inputs;
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<PlannedRun> runs;
  double cost = 0;        ///< Of them all.
  std::string cost_unit;  ///< What that is counted in, and how it was found.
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
