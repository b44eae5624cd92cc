#include "fit/fidelity_doubt.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// A ratio is fitted to the very steps that it relates, so even an exact one leaves this share of a
/// step's square in doubt.
constexpr double kLeastUnexplained = 0.01;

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

}  // namespace

void add_step_doubt(const CurveFit& fit, std::size_t t, ConstView step, ConstView before,
                    ResultBuilder& result) {
  const std::vector<double>& s = fit.curve.spacings;
  // What was not foretold need not fall as quickly as the rest, and two levels show no order at
  // all.
  FidelityCurve clock = fit.curve;
  for (double& order : clock.orders) order = s.size() > 2 ? std::min(order, 2.0) : 1;

  const Matrix<double> whole = second_moments(step);
  Matrix<double> unexplained =
      t == 1 ? to_matrix(fit.unexplained[t] * as_eigen(whole))
             : second_moments(to_matrix(as_eigen(step) - fit.ratios[t] * as_eigen(before)));
  as_eigen(unexplained) += kLeastUnexplained * as_eigen(whole);
  std::vector<double> ends{s[t], s[t - 1]};
  if (t + 1 == s.size()) {
    // A slow approach is steep near the limit, and one that diverges has none to tabulate.
    ends.insert(ends.begin(), {s[t] / 256, s[t] / 16});
    if (fit.converges) ends.insert(ends.begin(), 0);
  }
  result.add(nullptr, bridge(clock, t, ends), unexplained);
  // Coarser than any run, errors follow no law, so the whole step is in doubt.
  if (t == 1) result.add(nullptr, bridge(clock, t, {s[0], 2 * s[0]}), whole);
}

}  // namespace ifc
