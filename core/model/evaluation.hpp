#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ifc/evaluate.hpp"

namespace ifc {

/// Where a dataset holds each of a model's inputs and channels.
struct DatasetColumns {
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> channels;
  /// For those that are taken in their order, although their names differ.
  std::vector<std::string> warnings;
  /// For each of the inputs, the dataset's words. Null if it has none.
  std::vector<const InputInfo*> categories;
};

/// Throws an Error unless the dataset is sound, and can be compared with the model.
DatasetColumns find_columns(const ModelInfo& info, const Dataset& dataset);

/// A run's inputs in the model's order, and with the model's values for any words.
std::vector<double> inputs_for(const ModelInfo& info, const DatasetColumns& columns,
                               std::span<const double> x);

/// A true field beside a model's prediction of it, each (channels, nodes).
struct FieldComparison {
  const Grid* grid = nullptr;
  std::vector<double> truth;
  std::vector<double> predicted;
  std::vector<double> deviation;
  /// The model's mean field over its inputs, for a step or a run with a mesh of its own. Otherwise
  /// empty.
  std::vector<double> mean;
  Extrapolation extrapolation;
  double share = 1;  ///< Of its run: less for a step of a series.
};

/// Negates a true field, (channels, nodes), where its sign is arbitrary and the prediction's
/// differs.
void match_signs(const ModelInfo& info, std::span<const double> predicted, std::span<double> truth);

/// Predicts known runs on their own grids.
class RunPredictor {
 public:
  explicit RunPredictor(Model model) : model_(std::move(model)) {}

  /// Calls `take` with a run's field, or with each step of its series. `level` must outlive those.
  void compare(const Level& level, std::size_t row, std::span<const double> x, double label,
               const std::function<void(FieldComparison&)>& take);

 private:
  void set_mean(const Level& level, std::span<const double> x, double label);

  Model model_;
  std::optional<Model> mean_model_;
  std::optional<Workspace> workspace_;
  FieldComparison comparison_;
};

/// Sums errors one run at a time. The runs' grids must outlive it.
class ErrorTally {
 public:
  explicit ErrorTally(std::size_t channels, std::vector<std::string> names = {})
      : channels_(channels), names_(std::move(names)) {}

  void add(const FieldComparison& run);

  [[nodiscard]] bool empty() const { return groups_.empty(); }
  [[nodiscard]] ErrorMetrics overall() const { return metrics(0, channels_); }
  [[nodiscard]] std::vector<ErrorMetrics> by_channel() const;

 private:
  struct NodeSums {
    double mean = 0;     ///< Of the true values.
    double scatter = 0;  ///< The sum of their squared differences from the mean.
    double squared_error = 0;
    double largest_error = 0;
    double covered = 0;
    double off_mean = 0;  ///< As `scatter`, but from the model's mean. NaN without one.
  };
  /// A node's spread is known only among runs on the same grid.
  struct GridSums {
    const Grid* grid = nullptr;
    double runs = 0;
    std::vector<NodeSums> nodes;
  };

  [[nodiscard]] ErrorMetrics metrics(std::size_t first_channel, std::size_t end_channel) const;

  std::size_t channels_;
  std::vector<std::string> names_;
  std::vector<GridSums> groups_;
  bool has_steps_ = false;
};

/// Counts in that of further runs, at the same fidelity and on the same points; or that of further
/// times of the same runs.
void add_extrapolation(Extrapolation& all, const Extrapolation& more, bool of_same_runs = false);

}  // namespace ifc
