#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/training_set.hpp"
#include "posterior/neural_member.hpp"
#include "transform/encoding.hpp"

namespace ifc {

/// Training runs, or a mini-batch of them, coarse first.
struct RunBatch {
  ConstView x;
  std::span<const double> spacing;
};

/// The trainable latent functions of the paper's models. Their parameters come first in a model's:
/// the networks, then one that sets the order of convergence, between 1 / e and e. Gradients are
/// added to.
class LatentRuns {
 public:
  LatentRuns(const TrainingSet& data, std::size_t rank, std::size_t max_runs);

  [[nodiscard]] std::size_t rank() const { return shape_.rank; }
  [[nodiscard]] std::size_t phi_index() const { return shape_.beta().parameter_count(); }
  [[nodiscard]] std::size_t order_index() const { return shape_.parameter_count(); }
  [[nodiscard]] std::size_t parameter_count() const { return order_index() + 1; }
  void initialise(std::span<double> parameters, Random& random) const;

  /// m, and its slope in the parameter at order_index().
  [[nodiscard]] Fidelity fidelity_at(std::span<const double> parameters, double spacing) const;

  void forward(std::span<const double> parameters, const RunBatch& runs, View h);
  /// The runs' fidelities in the last forward(), and their slopes as in fidelity_at().
  [[nodiscard]] std::span<const double> m() const { return m_; }
  [[nodiscard]] std::span<const double> m_slopes() const { return m_slopes_; }
  /// Follows forward() on the same arguments.
  void backward(std::span<const double> parameters, const RunBatch& runs, ConstView h_gradient,
                std::span<double> gradient);

  /// Raises the Runge-Kutta steps until doubling them hardly moves h. True if it did.
  bool refine_steps(std::span<const double> parameters, const RunBatch& runs);

  [[nodiscard]] LatentMap map(std::span<const double> parameters) const;

 private:
  void set_fidelities(std::span<const double> parameters, std::span<const double> spacing);
  [[nodiscard]] FlowQuery block(const RunBatch& runs, std::size_t first) const;

  FlowShape shape_;
  double finest_spacing_;
  std::size_t steps_ = 1;
  std::size_t block_runs_;
  DifferentiableFlow flow_;
  std::vector<double> m_;
  std::vector<double> m_slopes_;
  std::vector<double> m_gradient_;
  Matrix<double> replayed_;
};

/// Returns strength |weights|^2, and adds its gradient.
double weight_decay(double strength, std::span<const double> weights, std::span<double> gradient);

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
