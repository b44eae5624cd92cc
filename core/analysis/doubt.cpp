#include "analysis/doubt.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ifc {
namespace {

/// A term's mean square over the nodes, per unit of it. Fields are standardised, so channels count
/// by their errors relative to their own variation.
double term_trace(const OutputPart& part, std::size_t k) {
  const Matrix<float>& root = part.posterior.terms[k].root;
  const std::vector<float>& rest = part.decoding.left_out[k];
  const double outside =
      rest.empty() ? 0
                   : std::reduce(rest.begin(), rest.end(), 0.0) / static_cast<double>(rest.size());
  return (kernels::dot(root.values(), root.values()) + outside) *
         static_cast<double>(part.decoding.scale.channels());
}

std::size_t nearest_stage(const FidelityCurve& curve, double spacing) {
  const auto distance = [&](double own) { return std::abs(std::log(own / spacing)); };
  const auto nearest =
      std::min_element(curve.spacings.begin(), curve.spacings.end(),
                       [&](double a, double b) { return distance(a) < distance(b); });
  return static_cast<std::size_t>(nearest - curve.spacings.begin());
}

}  // namespace

Doubt::Doubt(const ModelParts& model, const Matrix<double>& x, std::span<const double> spacings,
             std::size_t targets)
    : points_(x.rows()) {
  Matrix<double> scaled(x.rows(), x.cols());
  model.encoding.scale_inputs(x.values(), scaled);
  for (std::size_t n = 0; n < points_; ++n)
    model.encoding.drift.align(spacings[n], scaled.view().row_range(n, 1));
  const ConstView aims = scaled.view().row_range(0, targets);

  for (const OutputPart& part : model.outputs) {
    PosteriorEvaluator evaluator(part.posterior, targets);
    const ConstView sizes =
        evaluator.variances(aims, spacings[0], evaluator.mean(aims, spacings[0]));
    for (std::size_t k = 0; k < sizes.rows; ++k) {
      const Posterior::Term& term = part.posterior.terms[k];
      const double trace = term_trace(part, k) / static_cast<double>(targets);
      const double square = trace * std::reduce(sizes.row(k), sizes.row(k) + targets);
      square_ += square;
      const auto [covariance, curve] = term.member ? term.member->process() : StagedProcess();
      if (covariance == nullptr || square == 0) continue;

      Matrix<double> inputs(points_, curve->stage_inputs(x.cols()));
      std::vector<std::size_t> stages(points_);
      std::vector<double> noise(points_);
      for (std::size_t n = 0; n < points_; ++n) {
        curve->write_stage_inputs(scaled.view().row_range(n, 1), spacings[n],
                                  inputs.view().row_range(n, 1));
        stages[n] = nearest_stage(*curve, spacings[n]);
        noise[n] = term.gain(spacings[n]) > 0 ? covariance->stages()[stages[n]].noise : HUGE_VAL;
      }
      JointCovariance joint(*covariance, inputs, stages);
      std::vector<double> variances = joint.variances();
      std::vector<double> weights(targets);
      for (std::size_t n = 0; n < targets; ++n)
        weights[n] = trace * sizes(k, n) / (std::max(variances[n], 0.0) + noise[n]);
      Matrix<double> with_targets = joint.rows(0, targets);
      terms_.push_back({std::move(joint), std::move(weights), std::move(noise),
                        std::move(variances), std::move(with_targets)});
    }
  }
}

/// A run at c takes cov(t, c)^2 / (var(c) + noise) off the variance at t.
void Doubt::Term::add_gains(std::span<double> gains) const {
  std::vector<double> sums(gains.size());
  for (std::size_t t = 0; t < weights.size(); ++t)
    kernels::add_entry_products(weights[t], with_targets.row(t), with_targets.row(t), sums);
  for (std::size_t n = 0; n < gains.size(); ++n)
    gains[n] += variances[n] > 0 ? sums[n] / (variances[n] + noise[n]) : 0;
}

std::vector<double> Doubt::gains() const {
  std::vector<double> result(points_);
  for (const Term& term : terms_) term.add_gains(result);
  return result;
}

void Doubt::add_run(std::size_t point) {
  square_ = std::max(square_ - gains()[point], 0.0);
  for (Term& term : terms_) {
    if (!(term.variances[point] > 0)) continue;
    const Matrix<double> prior = term.joint.rows(point, 1);
    std::vector<double> row(prior.values().begin(), prior.values().end());
    for (const std::vector<double>& earlier : term.learned)
      kernels::axpy(-earlier[point], earlier, row);
    kernels::scale(1 / std::sqrt(term.variances[point] + term.noise[point]), row, row);
    for (std::size_t t = 0; t < term.weights.size(); ++t)
      kernels::axpy(-row[t], row, term.with_targets.row(t));
    kernels::add_entry_products(-1, row, row, term.variances);
    term.learned.push_back(std::move(row));
  }
}

}  // namespace ifc
