#pragma once

#include <memory>

#include "ifc/train.hpp"
#include "posterior/surrogate.hpp"

namespace ifc {

/// The training of one model kind. It is built from a TrainingSet, which outlives it, and the
/// TrainOptions, and sets up all its memory then.
class Fit {
 public:
  virtual ~Fit() = default;

  /// One iteration, without heap allocation. Returns false once the fit has ended.
  virtual bool step() = 0;
  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual StopReason stop_reason() const = 0;

  /// The surrogate as it stands, even before the first step. It refers to neither the fit nor the
  /// training set, and making it does not change the steps that follow.
  [[nodiscard]] virtual std::shared_ptr<const Surrogate> surrogate() = 0;
};

}  // namespace ifc
