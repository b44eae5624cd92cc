#pragma once

#include <memory>
#include <vector>

#include "fit/blend/regression_set.hpp"
#include "fit/paper/plain_fit.hpp"

namespace ifc {

/// The neural ODE's part in the default model.
struct NetworkShare {
  bool tried = false;
  double share = 0;
  /// The squared error on held-out runs with that share, over that of the stages alone.
  double error_ratio = 1;
  /// How many stages it has that share in. Finer steps are left to the kernel regression. With
  /// none, the rest is empty.
  std::size_t stages = 0;
  /// Its scores are the training set's components.
  NeuralParts parts = {};
};

/// Trains IFC-GPODE with its neural ODE, and the stages again, without some runs, and weighs the
/// two on those: leaving one out in closed form would flatter a network. The networks that were
/// weighed are the ones that are kept; only their bases then learn from every run.
class NetworkTrial {
 public:
  /// Null if there are too few runs to hold any out. `data` must outlive it.
  static std::unique_ptr<NetworkTrial> make(const TrainingSet& data, const TrainOptions& options);
  NetworkTrial(const TrainingSet& data, const TrainOptions& options, std::vector<bool> held_out);

  /// Networks help where even the many coarse runs leave kernels a sizeable error, as with many
  /// inputs or a kink. Where the error comes from having few fine runs, they only cost time.
  [[nodiscard]] static bool may_help(const RegressionSet& set);

  /// One iteration of each fit, without heap allocation. Returns false once both have ended.
  bool step();
  [[nodiscard]] Progress progress() const { return network_.progress(); }
  [[nodiscard]] StopReason stop_reason() const { return network_.stop_reason(); }

  [[nodiscard]] NetworkShare weigh(const StagePlan& plan);

 private:
  const TrainingSet& data_;
  Executor* executor_;
  std::vector<bool> held_out_;
  TrainingSet trial_runs_;
  PlainFit network_;
  StagePlan trial_plan_;
  StagedFit trial_stages_;
};

}  // namespace ifc
