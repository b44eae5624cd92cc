#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reproduce/plan.hpp"
#include "reproduce/task_data.hpp"

namespace ifc::reproduce {

/// No method: it sees the test runs, and measures what limits the others.
inline constexpr std::string_view kReference = "reference";

/// gpode-svi with 24,000 steps, on Burgers alone: it shows what its usual limit costs there.
inline constexpr std::string_view kLongSvi = "gpode-svi-long";

/// The baselines, then the IFC models.
std::vector<std::string> method_names();

std::string_view name(Protocol protocol);

/// One fit. The fold is also its seed.
struct Cell {
  const TaskPlan* plan = nullptr;
  std::string method;
  Protocol protocol = Protocol::honest;
  std::size_t rank = 0;  ///< Zero for a method without one.
  std::size_t fold = 0;
  /// Whether it also measures unseen fidelities, and keeps the error of one test run.
  bool unseen = false;
  bool error_field = false;

  [[nodiscard]] std::string name() const;
};

/// Task by task.
std::vector<Cell> all_cells(const Plan& plan);

/// Errors at each of the plan's unseen meshes.
struct Curve {
  std::string name;
  std::vector<Errors> errors = {};
};

struct Outcome {
  Errors test;
  double training_nrmse = 0;  ///< On the finest training runs.
  /// For an IFC model, on the test runs within the input ranges of those runs, if there are any.
  std::optional<double> inside_nrmse;
  double fit_seconds = 0;  ///< Processor time, on one thread.
  std::vector<Curve> curves;
  /// The last channel of the first test run, over its largest magnitude: the absolute error, or
  /// for the reference the truth.
  std::vector<double> field;
};

Outcome run_cell(const Cell& cell, const TaskData& data, double effort);

}  // namespace ifc::reproduce
