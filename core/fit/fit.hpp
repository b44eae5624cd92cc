#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ifc/train.hpp"
#include "posterior/posterior.hpp"
#include "transform/decoding.hpp"

namespace ifc {

/// What a fit has learned of one part. It refers to neither the fit nor the training set.
struct FitResult {
  Posterior posterior;
  Decoding decoding;
  /// These are ModelInfo's.
  std::optional<double> order = {};
  bool has_limit = true;
  std::size_t rank = 0;
  std::vector<std::string> made_of = {};
};

/// The training of one model kind. It is built from a study's parts, which outlive it, and the
/// TrainOptions.
class Fit {
 public:
  virtual ~Fit() = default;

  /// One iteration, which allocates as Trainer::step() says. Returns false once the fit has ended.
  virtual bool step() = 0;
  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual StopReason stop_reason() const = 0;

  /// As it stands, even before the first step. Making it does not change the steps that follow.
  [[nodiscard]] virtual std::vector<FitResult> result() = 0;
};

}  // namespace ifc
