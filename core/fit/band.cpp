#include "fit/band.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

/// The share of a covariance's trace that may be dropped in any one direction.
constexpr double kNegligibleDirection = 1e-6;
/// A smaller share outside the basis is not worth a number at every node.
constexpr double kNegligibleRest = 1e-3;

/// |u (1 - u)| for step t, at even knots from each of the rising `ends` to the next.
SpacingTable bridge(const FidelityCurve& curve, std::size_t t, const std::vector<double>& ends) {
  constexpr std::size_t kPieces = 6;
  SpacingTable table{{kPieces * (ends.size() - 1) + 1, 2}};
  for (std::size_t k = 0; k < table.knots.rows(); ++k) {
    const std::size_t end = std::min(k / kPieces, ends.size() - 2);
    const double along = static_cast<double>(k - end * kPieces) / kPieces;
    const double u =
        curve.advance(t, table.knots(k, 0) = std::lerp(ends[end], ends[end + 1], along));
    table.knots(k, 1) = std::abs(u * (1 - u));
  }
  return table;
}

/// Adds `share` in all, unless the rows are zero.
void add_shape(double share, ConstView rows, Matrix<double>& sum) {
  const double square = squared_norm(rows);
  if (square > 0)
    kernels::multiply(rows, rows, sum, {.transpose_a = true, .alpha = share / square, .beta = 1});
}

}  // namespace

BandBuilder::BandBuilder(const TrainingSet& data, Basis basis, Matrix<double> directions)
    : data_(data),
      directions_(std::move(directions)),
      gram_(directions_.rows()),
      result_{{{{data.inputs, directions_.rows()}}, {data.field_scale, std::move(basis)}}} {
  // The rows of a learned basis may be nearly dependent, and its scores are floats.
  Matrix<double> gram = product(directions_, directions_, {.transpose_b = true});
  if (!gram_.factor_with_ridge(gram, 1e-100, 1e-6))
    fail("the fit broke down: its basis is not finite");
}

void BandBuilder::add_mean(std::shared_ptr<const Member> member) {
  result_.posterior.terms.push_back({std::move(member), SpacingTable::constant(0)});
  result_.decoding.left_out.emplace_back();
}

void BandBuilder::add(Posterior::Term term, ConstView covariance) {
  Matrix<double> rest = semidefinite_root(covariance, kNegligibleDirection);
  Matrix<double> inside = product(directions_, rest, {.transpose_b = true});
  gram_.solve(inside);
  kernels::multiply(inside, directions_, rest, {.transpose_a = true, .alpha = -1, .beta = 1});

  const Matrix<double> root =
      inside.cols() <= inside.rows()
          ? transposed(inside)
          : semidefinite_root(product(inside, inside, {.transpose_b = true}), 1e-14);
  term.root = Matrix<float>(root.view());
  result_.posterior.terms.push_back(std::move(term));

  std::vector<float>& left_out = result_.decoding.left_out.emplace_back();
  if (squared_norm(rest) <= kNegligibleRest * trace(covariance)) return;
  left_out.resize(data_.outputs);
  Matrix<float> scratch(rest.rows(), kNodeBlock);
  add_node_squares(Matrix<float>(rest.view()), data_.basis_view(), scratch, left_out);
}

void BandBuilder::add_discretisation(const CurveFit& fit, std::span<const Matrix<double>> steps) {
  const std::vector<double>& s = fit.curve.spacings;
  // What was not foretold need not fall as quickly as the rest, and two levels show no order at
  // all.
  FidelityCurve clock = fit.curve;
  for (double& order : clock.orders) order = s.size() > 2 ? std::min(order, kAssumedOrder) : 1;
  for (std::size_t t = 1; t < s.size(); ++t) {
    const Matrix<double> whole = second_moments(steps[t]);
    Matrix<double> unexplained =
        t == 1 ? scaled(fit.unexplained[t], whole)
               : second_moments(difference(steps[t], scaled(fit.ratios[t], steps[t - 1])));
    // A ratio is fitted to the very steps that it relates, so even an exact one leaves something.
    add_scaled(kNegligibleShare * kIrregularShare, whole, unexplained);
    std::vector<double> ends{s[t], s[t - 1]};
    if (t + 1 == s.size()) {
      // A slow approach is steep near the limit, and one that diverges has none to tabulate.
      ends.insert(ends.begin(), {s[t] / 256, s[t] / 16});
      if (fit.converges) ends.insert(ends.begin(), 0);
    }
    add({nullptr, bridge(clock, t, ends)}, unexplained);
    // Coarser than any run, errors follow no law, so the whole step is uncertain.
    if (t == 1) add({nullptr, bridge(clock, t, {s[0], 2 * s[0]})}, whole);
  }
}

Matrix<double> error_covariance(ConstView errors, const TrainingSet& data) {
  Matrix<double> result(data.components, data.components);
  add_shape(1 - kFieldShare, errors, result);
  add_shape(1 - trace(result), data.scores_view(), result);
  return result;
}

SpacingTable tabulate(const TrainingSet& data, const std::function<double(double)>& value) {
  std::vector<double> spacings{1};
  if (data.tiers.size() > 1) {
    spacings = {data.finest_spacing() / 16};
    for (auto tier = data.tiers.rbegin(); tier != data.tiers.rend(); ++tier)
      spacings.insert(spacings.end(), {(spacings.back() + tier->spacing) / 2, tier->spacing});
    spacings.push_back(2 * spacings.back());
  }
  SpacingTable table{{spacings.size(), 2}};
  for (std::size_t k = 0; k < spacings.size(); ++k)
    table.knots(k, 1) = value(table.knots(k, 0) = spacings[k]);
  return table;
}

}  // namespace ifc
