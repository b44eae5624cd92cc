#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/latent_runs.hpp"
#include "posterior/neural_member.hpp"

namespace ifc {

/// A FidelityPrior in training: w(m) for a batch of runs, the features w (x) f that it makes of
/// any f, and the way back to the kernel and the order of convergence. The anchors are the levels,
/// or where there are too many, one spacing for each tier.
class AnchorWeights {
 public:
  /// In the logarithms of the kernel's numbers, and in the parameter of the order.
  struct Gradient {
    double length = 0;
    double smooth = 0;
    double rough = 0;
    double order = 0;
  };

  AnchorWeights(const TrainingSet& data, std::size_t max_runs);

  /// For the runs of the last latent.forward(). False if the kernel is not finite.
  [[nodiscard]] bool forward(const FidelityKernel& kernel, const LatentRuns& latent,
                             std::span<const double> parameters, std::size_t runs);
  [[nodiscard]] std::size_t anchors() const { return spacing_.size(); }
  [[nodiscard]] const FidelityPrior& prior() const { return prior_; }
  /// (T, runs). forward() clears the gradient, for callers to add to.
  [[nodiscard]] ConstView w() const { return w_.view().col_range(0, runs_); }
  [[nodiscard]] View w_gradient() { return w_gradient_.view().col_range(0, runs_); }

  /// Row n of `features` becomes w(m_n) (x) f_n.
  void expand(ConstView f, View features) const;
  /// Adds to w_gradient() and to `f_gradient`.
  void expand_backward(ConstView f, ConstView features_gradient, View f_gradient);

  /// Uses up w_gradient().
  Gradient backward(const LatentRuns& latent);

 private:
  std::vector<double> spacing_;
  std::vector<double> m_;
  std::vector<double> m_slopes_;
  FidelityPrior prior_;
  std::size_t runs_ = 0;
  Matrix<double> w_;
  Matrix<double> w_gradient_;
  Matrix<double> kappa_gradient_;
};

}  // namespace ifc
