#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "fit/ensemble/regression_set.hpp"
#include "fit/paper/plain_fit.hpp"

namespace ifc {

/// The neural ODE's part in the default model.
struct NetworkShare {
  bool tried = false;
  std::size_t partner =
      0;  ///< The place in the set of the regression that it takes its share from.
  double share = 0;
  /// The error on held-out runs with that share, over that of the partner alone.
  double error_ratio = 1;
  /// How many stages it has that share in. Finer steps are left to the partner. With none, the rest
  /// is empty.
  std::size_t stages = 0;
  /// Its scores are the training set's components.
  NeuralParts parts = {};
};

/// Trains IFC-GPODE without some runs, and weighs it on those against a regression that is not
/// given them either. The network that was weighed is the one that is kept; only its basis then
/// learns from every run.
class NetworkTrial {
 public:
  /// Null if there are too few runs to hold any out. `data` must outlive it.
  static std::unique_ptr<NetworkTrial> make(const TrainingSet& data, const StagePlan& plan,
                                            const TrainOptions& options);

  NetworkTrial(const TrainingSet& data, std::vector<bool> held_out, std::size_t stages,
               const TrainOptions& options);

  [[nodiscard]] NeuralFit& fit() { return network_; }
  [[nodiscard]] NetworkShare weigh(const RegressionSet& set);

 private:
  const TrainingSet& data_;
  Ingredients ingredients_;
  std::vector<bool> held_out_;
  std::size_t stages_;  ///< Those with held-out runs enough to test it.
  TrainingSet trial_runs_;
  PlainFit network_;
};

}  // namespace ifc
