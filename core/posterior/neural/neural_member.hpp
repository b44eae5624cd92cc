#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "posterior/member.hpp"
#include "posterior/neural/fidelity_prior.hpp"
#include "posterior/neural/latent_map.hpp"
#include "posterior/spacing_table.hpp"

namespace ifc {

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

}  // namespace ifc
