#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "base/stored.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/latent_flow.hpp"
#include "posterior/posterior.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "transform/encoding.hpp"

namespace ifc {

/// kappa(m, m') = rbf e^(-r^2 / 2) + smooth (1 + r) e^-r + rough e^-gap, where gap = |m - m'| and
/// r = gap / length: a squared exponential, a Matern-3/2 and an exponential.
struct FidelityKernel {
  double length = 1;
  double rbf = 0;
  double smooth = 0;
  double rough = 0;

  struct Terms {
    double rbf, smooth, rough;
  };
  [[nodiscard]] Terms terms(double gap) const;
  double operator()(double a, double b) const;
};

/// The prior of the bases over m, seen from T anchor fidelities.
/// With Kappa = L L^T there, an entry of the basis has mean w(m) . z given its values L z at the
/// anchors, where w(m) = L^-1 kappa(anchors, m), and variance kappa(m, m) - |w(m)|^2.
class FidelityPrior {
 public:
  /// The share added to Kappa's diagonal, since close anchors make it nearly singular.
  static constexpr double kJitter = 1e-9;

  explicit FidelityPrior(std::size_t anchors);

  /// False unless the arguments are finite.
  [[nodiscard]] bool set(std::span<const double> anchors, const FidelityKernel& kernel);

  /// Column i of w, (T, m.size()), becomes w(m[i]).
  void weights(std::span<const double> m, View w) const;

  [[nodiscard]] std::span<const double> anchors() const { return anchors_; }
  [[nodiscard]] const FidelityKernel& kernel() const { return kernel_; }
  [[nodiscard]] const Cholesky& factor() const { return factor_; }

 private:
  std::vector<double> anchors_;
  FidelityKernel kernel_;
  Matrix<double> covariance_;
  Cholesky factor_;
};

/// The trained latent functions h(m, x) of the paper's models, with their scale of fidelity.
struct LatentMap {
  FlowShape shape;
  std::vector<double> parameters;
  std::size_t steps = 1;  ///< Of the Runge-Kutta method, across the trained fidelities.
  double order = 1;
  double finest_spacing = 1;

  static LatentMap load(const PartReader& file, std::size_t inputs);
  void save(const PartWriter& file) const;

  [[nodiscard]] double fidelity_at(double spacing) const {
    return fidelity(spacing, finest_spacing, order).value;
  }
};

/// The first column of each group of features in [h, x, 1], and their end.
inline std::array<std::size_t, 4> group_starts(const FlowShape& shape) {
  return {0, shape.rank, shape.rank + shape.inputs, shape.rank + shape.inputs + 1};
}

/// The paper's models: Bayesian linear regression on the features f = [h(m, x), x, 1], or on their
/// first groups, with weights that are Gaussian processes in m. A group's FidelityPrior gives its
/// w(m). With p the products w(m) (x) f of every group,
///
///   mean = p mean      variance = sum over groups of kappa(m, m) |deviations f|^2
///                                 - |p explained|^2 + noise(s)
struct NeuralParts {
  LatentMap latent;
  std::vector<double> anchors;          ///< T values of m.
  std::vector<FidelityKernel> kernels;  ///< One for each group.
  Matrix<double> mean;                  ///< Rows by group, anchor and feature.
  std::vector<double> deviations = {};  ///< The prior's, of each feature's weight.
  SpacingTable noise = SpacingTable::constant(0);
  /// Rows as in `mean`. Empty until the variance has been conditioned on some runs.
  Matrix<double> explained = {};

  /// One for each group. Throws an Error unless the kernels are finite.
  [[nodiscard]] std::vector<FidelityPrior> priors() const;
  [[nodiscard]] std::size_t features() const { return group_starts(latent.shape)[kernels.size()]; }

  /// Reads "anchors" and "kernels", for parts that have their latent map.
  void load_priors(const PartReader& file);
};

/// The regression whose scores are the features themselves, gain [h, 1], at every fidelity.
/// IFC-ODE2 has its weights in the basis.
NeuralParts latent_scores(LatentMap latent, double gain);

std::shared_ptr<const Member> make_neural_member(NeuralParts parts);

/// Null if the file holds another kind of member.
std::shared_ptr<const Member> load_neural_member(const PartReader& term, MemberShape shape);

/// A neural member that is asked only at the first `stages` stages of a curve. It follows the curve
/// between them, and takes no part in finer steps. It has no variance of its own.
std::shared_ptr<const Member> make_levelwise_member(std::shared_ptr<const Member> network,
                                                    FidelityCurve curve, std::size_t stages);

/// Null if the file holds another kind of member.
std::shared_ptr<const Member> load_levelwise_member(const PartReader& term, MemberShape shape);

}  // namespace ifc
