#pragma once

#include <memory>
#include <vector>

#include "train/paper/plain_fit.hpp"
#include "train/staged/staged_fit.hpp"

namespace ifc {

/// The neural ODE's part in the default model.
struct NetworkShare {
  /// Predicts as for a score_set(). Null when it has earned no share.
  std::shared_ptr<const Surrogate> network;
  double share = 0;
  /// How many stages it has that share in. Finer steps are left to the kernel features.
  std::size_t stages = 0;
  /// The blend's squared error on held-out runs, over that of the kernel features alone.
  double error_ratio = 1;
};

/// Trains IFC-GPODE with its neural ODE, and the kernel features again, without some runs, and
/// weighs the two on those: leaving one out in closed form would flatter a network. The networks
/// that were weighed are the ones that are kept; only their bases then learn from every run.
class NetworkMember {
 public:
  /// Null if there are too few runs to hold any out. `data` must outlive it.
  static std::unique_ptr<NetworkMember> make(const TrainingSet& data, const TrainOptions& options);
  NetworkMember(const TrainingSet& data, const TrainOptions& options, std::vector<bool> held_out);

  /// Networks help where even the many coarse runs leave kernels a sizeable error, as with many
  /// inputs or a kink. Where the error comes from having few fine runs, they only cost time.
  [[nodiscard]] static bool may_help(const StagedFit& stages);

  /// One iteration of each fit, without heap allocation. Returns false once both have ended.
  bool step();
  [[nodiscard]] Progress progress() const { return network_.progress(); }
  [[nodiscard]] NetworkShare weigh(const StagePlan& plan);

 private:
  const TrainingSet& data_;
  Executor* executor_;
  TrainOptions options_;
  std::vector<bool> held_out_;

  TrainingSet trial_runs_;
  PlainFit network_;
  StagedFit trial_stages_;
};

}  // namespace ifc
