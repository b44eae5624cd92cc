#include "fit/paper/neural_variance.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// The prior deviation of each weight, in the order of the rows of parts.mean.
std::vector<double> weight_deviations(const NeuralParts& parts) {
  const auto starts = group_starts(parts.latent.shape);
  std::vector<double> all;
  for (std::size_t g = 0; g < parts.kernels.size(); ++g) {
    const auto group = std::span(parts.deviations).subspan(starts[g], starts[g + 1] - starts[g]);
    for (std::size_t t = 0; t < parts.anchors.size(); ++t) {
      all.insert(all.end(), group.begin(), group.end());
    }
  }
  return all;
}

/// w(m) (x) f for every run, over the deviation of its tier's noise.
Matrix<double> whitened_products(const NeuralParts& parts, const TrainingSet& data) {
  const LatentMap& latent = parts.latent;
  const auto starts = group_starts(latent.shape);
  const std::size_t anchors = parts.anchors.size();
  const std::vector<FidelityPrior> priors = parts.priors();
  LatentFlow flow(latent.shape, 1);
  Matrix<double> f(1, starts.back());
  Matrix<double> w(anchors, 1);
  Matrix<double> products(data.runs, parts.mean.rows());
  f.fill(1);
  for (const RunRange& tier : data.tiers) {
    const double gain = 1 / std::sqrt(parts.noise(tier.spacing));
    for (std::size_t n = tier.first; n < tier.end(); ++n) {
      const ConstView x = data.x_view().row_range(n, 1);
      const double m = latent.fidelity_at(data.spacing[n]);
      flow.forward(latent.parameters, {x, {&m, 1}, latent.steps}, f.view().col_range(0, starts[1]));
      copy(x, f.view().col_range(starts[1], x.cols));
      for (std::size_t g = 0; g < priors.size(); ++g) {
        const std::size_t count = starts[g + 1] - starts[g];
        priors[g].weights({&m, 1}, w);
        kernels::multiply(w, f.view().col_range(starts[g], count),
                          {&products(n, anchors * starts[g]), anchors, count}, {.alpha = gain});
      }
    }
  }
  return products;
}

}  // namespace

SpacingTable tier_table(const TrainingSet& data, std::span<const double> values) {
  SpacingTable table{{values.size(), 2}};
  for (std::size_t t = 0; t < values.size(); ++t) {
    table.knots(values.size() - 1 - t, 0) = data.tiers[t].spacing;
    table.knots(values.size() - 1 - t, 1) = values[t];
  }
  return table;
}

/// For whitened features F, the weights' covariance is I - G^T G, where G = L^-1 F and
/// L L^T = I + F F^T. It depends on F through F^T F alone, so a root of that can stand for it.
NeuralParts conditioned(NeuralParts parts, const TrainingSet& data) {
  const std::vector<double> deviations = weight_deviations(parts);
  Matrix<double> f = whitened_products(parts, data);
  const auto weigh = [&] {
    for (std::size_t n = 0; n < f.rows(); ++n)
      kernels::multiply_entries(f.row(n), deviations, f.row(n));
  };
  weigh();
  if (f.rows() > f.cols()) f = semidefinite_root(product(f, f, {.transpose_a = true}), 0);

  Matrix<double> covariance = product(f, f, {.transpose_b = true});
  Cholesky factor(f.rows());
  factor.factor_or_fail(covariance, 1, 0);
  factor.solve_lower(f);
  weigh();
  parts.explained = transposed(f);
  return parts;
}

}  // namespace ifc
