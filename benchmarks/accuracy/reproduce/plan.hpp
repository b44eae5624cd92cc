#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ifc/simulators.hpp"
#include "reproduce/simulations.hpp"

namespace ifc::reproduce {

/// The runs that one task's folds are drawn from, and what is measured on it.
struct TaskPlan {
  Task task;  ///< With this plan's meshes and run counts.
  /// At each mesh, how many of the first inputs of one Latin hypercube are solved.
  std::vector<std::size_t> pool;
  std::size_t folds = 0;
  bool tabulated = true;
  bool error_fields = false;
  std::vector<std::size_t> unseen_meshes = {};

  [[nodiscard]] Batch pool_batch(std::size_t level) const;
  [[nodiscard]] Batch test_batch(std::size_t mesh) const;
  [[nodiscard]] std::vector<Batch> batches() const;
};

struct Plan {
  std::string name;
  std::vector<TaskPlan> tasks;
  std::vector<std::size_t> ranks;  ///< Rising.
  /// The share of each method's usual optimiser steps.
  double effort = 1;
};

/// "full", "quick" or "smoke".
Plan make_plan(std::string_view name);

inline constexpr std::uint64_t kDesignSeed = 2022;

}  // namespace ifc::reproduce
