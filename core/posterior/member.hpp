#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "base/stored.hpp"

namespace ifc {

/// What a member's tensors must agree with when they are read from a file.
struct MemberShape {
  std::size_t inputs = 0;
  std::size_t scores = 0;
};

class StageCovariance;
struct FidelityCurve;

struct StagedProcess {
  const StageCovariance* covariance = nullptr;
  const FidelityCurve* curve = nullptr;
};

/// A Gaussian process over the scores, given the training runs. Its covariance is separable: one
/// variance at each input and spacing, which a Posterior multiplies by a matrix over the scores.
class Member {
 public:
  /// The scratch memory of a member, for one thread. x is (runs, inputs), scaled, and the spacing
  /// is relative: it may be 0 or above 1. No call allocates.
  class Evaluator {
   public:
    virtual ~Evaluator() = default;

    /// Adds `weight` times the mean to `scores`, which is (runs, scores).
    virtual void add_mean(ConstView x, double spacing, double weight, View scores) = 0;
    /// That of a new run, so its noise is included.
    virtual void variance(ConstView x, double spacing, std::span<double> variances) = 0;
    /// Adds `weight` times the mean's slopes at one run to `slopes`, which is (inputs, scores).
    virtual void add_jacobian(ConstView x, double spacing, double weight, View slopes) = 0;
  };

  virtual ~Member() = default;

  /// For at most `batch` runs a call. The member must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> evaluator(std::size_t batch) const = 0;
  /// Its Gaussian process over the levels, to ask what further runs would teach it. May be empty.
  [[nodiscard]] virtual StagedProcess process() const { return {}; }
  /// Under a name of its own, by which Posterior::load() knows it.
  virtual void save(const PartWriter& file) const = 0;
};

}  // namespace ifc
