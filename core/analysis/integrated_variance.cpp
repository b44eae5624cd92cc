#include "analysis/integrated_variance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/term_traces.hpp"
#include "numerics/dense.hpp"

namespace ifc {

IntegratedVariance::IntegratedVariance(const ModelParts& model, const Matrix<double>& x,
                                       std::span<const double> spacings, std::size_t targets)
    : points_(x.rows()) {
  Matrix<double> scaled(x.rows(), model.encoding.columns());
  model.encoding.scale_inputs(x.values(), scaled);
  for (std::size_t n = 0; n < points_; ++n)
    model.encoding.drift.align(spacings[n], scaled.view().row_range(n, 1));
  const ConstView at_targets = x.view().row_range(0, targets);
  for (const auto& [part, traces] : term_traces(model, at_targets, spacings[0])) {
    Scores scores(model.encoding, {part, 1}, targets);
    scores.ask(x.values().first(targets * x.cols()), spacings[0]);
    const ConstView sizes = scores.variances(0);
    for (std::size_t k = 0; k < sizes.rows; ++k) {
      // No kernel says what a run would teach of an outlier, and it could dwarf the rest.
      if (k == part->decoding.whole_term) continue;
      const Posterior::Term& term = part->posterior.terms[k];
      const double trace = traces[k] / static_cast<double>(targets);
      const double share = trace * std::reduce(sizes.row(k), sizes.row(k) + targets);
      value_ += share;
      auto joint = term.member && share > 0 ? term.member->joint(scaled, spacings) : nullptr;
      if (!joint) continue;
      for (std::size_t n = 0; n < points_; ++n) {
        // A run teaches a term nothing where that has no part in it.
        if (!(term.gain(spacings[n]) > 0) || !term.branch.takes(&scaled(n, 0)))
          joint->noise[n] = HUGE_VAL;
      }
      std::vector<double> weights(targets);
      for (std::size_t n = 0; n < targets; ++n)
        weights[n] = trace * sizes(k, n) / (std::max(joint->variances[n], 0.0) + joint->noise[n]);
      std::vector<double> pulls(targets);
      double pulled = 0;
      for (std::size_t n = 0; n < targets; ++n) {
        if (!(weights[n] > 0)) continue;
        const double variance = std::max(joint->variances[n], 0.0) + joint->noise[n];
        pulls[n] = weights[n] * std::pow(variance, 1 - term.exponent);
        pulled += pulls[n] * variance;
      }
      kernels::scale(pulled > 0 ? share / pulled : 0, pulls, pulls);
      Matrix<double> with_targets = joint->rows(0, targets);
      terms_.push_back(
          {std::move(joint), std::move(weights), std::move(pulls), std::move(with_targets)});
    }
  }
}

std::vector<double> IntegratedVariance::gains() const {
  std::vector<double> result(points_);
  for (const auto& [joint, weights, pulls, with_targets, learned] : terms_) {
    std::vector<double> sums(points_);
    for (std::size_t t = 0; t < weights.size(); ++t)
      kernels::add_entry_products(pulls[t], with_targets.row(t), with_targets.row(t), sums);
    for (std::size_t n = 0; n < points_; ++n) {
      if (joint->variances[n] > 0) result[n] += sums[n] / (joint->variances[n] + joint->noise[n]);
    }
  }
  return result;
}

void IntegratedVariance::add_run(std::size_t point) {
  for (auto& [joint, weights, pulls, with_targets, learned] : terms_) {
    if (!(joint->variances[point] > 0)) continue;
    Matrix<double> covariance = joint->rows(point, 1);
    const std::span<double> row = covariance.values();
    for (const Matrix<double>& earlier : learned)
      kernels::axpy(-earlier(0, point), earlier.values(), row);
    kernels::scale(1 / std::sqrt(joint->variances[point] + joint->noise[point]), row, row);
    for (std::size_t t = 0; t < weights.size(); ++t) {
      kernels::axpy(-row[t], row, with_targets.row(t));
      value_ = std::max(value_ - weights[t] * row[t] * row[t], 0.0);
    }
    kernels::add_entry_products(-1, row, row, joint->variances);
    learned.push_back(std::move(covariance));
  }
}

}  // namespace ifc
