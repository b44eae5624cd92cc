#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "ifc/dataset.hpp"
#include "reproduce/plan.hpp"

namespace ifc::reproduce {

enum class Protocol {
  paper,   ///< Training fields are standardised per level, by statistics that include test runs.
  honest,  ///< A method sees the training runs and nothing else.
};

inline const std::vector<double>& fields_of(const Level& level) {
  return std::get<std::vector<double>>(level.y);
}

struct Errors {
  double relative = 0;
  double nrmse = 0;
  /// Over the nodes whose deviation is at least a hundredth of the largest.
  double nrmse_active = 0;
};

/// Each node's mean and deviation over some runs.
struct NodeStatistics {
  explicit NodeStatistics(const std::vector<const Level*>& levels);

  /// A node that does not vary becomes zero, and comes back as its mean.
  void standardise(std::span<double> fields) const;
  void restore(std::span<double> fields) const;
  [[nodiscard]] Errors errors(std::span<const double> predicted,
                              std::span<const double> truth) const;

  std::vector<double> mean;
  std::vector<double> deviation;  ///< Zero where it is below 1e-9 of the largest.
};

/// All the simulations of one task.
class TaskData {
 public:
  TaskData(const TaskPlan& plan, const SimulationCache& cache);

  /// A nested random subset of the pool.
  [[nodiscard]] Dataset training(std::size_t fold, Protocol protocol) const;
  /// The test runs at the finest training mesh, in the units that training() uses.
  [[nodiscard]] Dataset testing(Protocol protocol) const;

  [[nodiscard]] const TaskPlan& plan() const { return plan_; }
  [[nodiscard]] const Level& test(std::size_t mesh) const { return tests_.at(mesh); }
  [[nodiscard]] const Level& test() const { return test(plan_.task.meshes.back()); }
  /// Of the pool and the test runs at the finest training mesh.
  [[nodiscard]] const NodeStatistics& statistics() const { return statistics_.back(); }

 private:
  [[nodiscard]] Dataset empty_dataset() const;

  const TaskPlan& plan_;
  std::vector<Level> pool_;
  std::map<std::size_t, Level> tests_;
  std::vector<NodeStatistics> statistics_;
};

}  // namespace ifc::reproduce
