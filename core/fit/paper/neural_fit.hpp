#pragma once

#include <memory>

#include "fit/training_set.hpp"
#include "ifc/train.hpp"
#include "posterior/neural_member.hpp"
#include "transform/decoding.hpp"

namespace ifc {

/// A mean and a prior, with the basis of their scores. The variance is not yet conditioned.
struct NeuralModel {
  NeuralParts parts;
  Basis basis;
};

/// The optimisation of one of the paper's models. Its methods are as Fit's. It takes at most
/// TrainOptions::iterations, which must not be zero, and only its constructor and model() allocate.
class NeuralFit {
 public:
  virtual ~NeuralFit() = default;

  virtual bool step() = 0;
  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual StopReason stop_reason() const = 0;
  [[nodiscard]] virtual NeuralModel model() = 0;
};

/// IFC-GPODE with network features, and its bases integrated out exactly.
std::unique_ptr<NeuralFit> make_plain_fit(const TrainingSet& data, const TrainOptions& options);
/// IFC-ODE2, with a tabulated basis flow.
std::unique_ptr<NeuralFit> make_ode2_fit(const TrainingSet& data, const TrainOptions& options);
/// IFC-GPODE by the paper's stochastic variational inference.
std::unique_ptr<NeuralFit> make_svi_fit(const TrainingSet& data, const TrainOptions& options);

}  // namespace ifc
