#include "fit/paper/neural_fit.hpp"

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

std::size_t significant_components(const TrainingSet& data, std::size_t most) {
  const ConstView all = data.scores_view();
  std::size_t kept = std::min(data.components, most);
  for (double dropped = 0; kept > 1; --kept) {
    for (std::size_t n = 0; n < data.runs; ++n) dropped += all(n, kept - 1) * all(n, kept - 1);
    if (dropped > 1e-9 * static_cast<double>(data.runs)) break;
  }
  return kept;
}

LeadingScores::LeadingScores(const TrainingSet& data, std::size_t rank) : remainder(data.runs) {
  // Four levels can each have K directions of their own; weaker components are rarely used.
  const std::size_t kept = significant_components(data, std::max<std::size_t>(4 * rank, 48));
  const ConstView all = data.scores_view();
  scores = all.col_range(0, kept);
  basis = data.basis_view().row_range(0, kept);
  for (std::size_t n = 0; n < data.runs; ++n) {
    for (std::size_t j = kept; j < all.cols; ++j) remainder[n] += all(n, j) * all(n, j);
  }
}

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

ComponentPredictor::ComponentPredictor(const TrainingSet& data, const NeuralModel& model)
    : data_(data),
      member_(make_neural_member(model.parts)),
      basis_(model.basis),
      moves_(model.basis.motion) {}

const Matrix<double>& ComponentPredictor::directions(double spacing) {
  const ConstFloatView rows = basis_.at(spacing);
  if (spacing_ && (spacing_ == spacing || !moves_)) return directions_;
  spacing_ = spacing;
  const double share = 1 / static_cast<double>(data_.outputs);
  return directions_ = Matrix<double>(
             product(rows, data_.basis_view(), {.transpose_b = true, .alpha = share}).view());
}

Matrix<double> ComponentPredictor::operator()(ConstView x, double spacing) {
  Matrix<double> scores(x.rows, directions(spacing).rows());
  member_->evaluator(x.rows)->add_mean(x, spacing, 1, scores);
  return product(scores, directions_);
}

}  // namespace ifc
