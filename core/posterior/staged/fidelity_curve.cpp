#include "posterior/staged/fidelity_curve.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

FidelityCurve FidelityCurve::load(const PartReader& file) {
  FidelityCurve curve{file.doubles("spacings", PartReader::kAny)};
  // A curve that takes the spacing as an input has no orders.
  curve.spacing_is_input = !file.has("orders");
  file.require(curve.stages() <= (curve.spacing_is_input ? 1 : kMostStages), "spacings");
  if (curve.spacing_is_input) return curve;
  curve.orders = file.doubles("orders", curve.stages());
  curve.curvature = file.numbers<1>("curvature")[0];
  curve.coarse_share = file.numbers<1>("coarse_share")[0];
  return curve;
}

void FidelityCurve::save(const PartWriter& file) const {
  file.array("spacings", spacings);
  if (spacing_is_input) return;
  file.array("orders", orders);
  file.numbers("curvature", {curvature});
  file.numbers("coarse_share", {coarse_share});
}

void FidelityCurve::write_stage_inputs(ConstView x, double spacing, View result) const {
  copy(x, result);
  if (!spacing_is_input) return;
  // Centred, and rising with the fidelity, across the one stage's runs.
  const double finest = spacings.front();
  fill(result.col_range(x.cols, 1), (1 - spacing) / (1 - finest) - 0.5);
}

double FidelityCurve::advance(std::size_t t, double s) const {
  const auto m = [&](double spacing) { return std::pow(spacing / spacings[t - 1], orders[t]); };
  return (1 - m(s)) / (1 - m(spacings[t]));
}

FidelityCurve::Bend FidelityCurve::bend(std::size_t t, double order, double s) const {
  const auto m = [&](double spacing) { return std::pow(spacing / spacings[t - 1], order); };
  const double first = m(spacings[t - 2]);
  const double last = m(spacings[t]);
  // Newton's form: (m - m_t) (m - m_t-1) times the second divided difference.
  const double factor = (m(s) - last) * (m(s) - 1) / (last - first);
  return {-factor / (1 - first), factor / (last - 1)};
}

void FidelityCurve::weights(double s, std::span<double> v) const {
  std::fill(v.begin(), v.end(), 0.0);
  v[0] = 1;
  if (stages() == 1) return;
  if (s >= spacings[0]) {
    // Coarser than any run the error is far from its asymptotic law, so go on only linearly.
    v[1] = coarse_share * (spacings[0] - s) / (spacings[0] - spacings[1]);
    return;
  }
  std::size_t t = 1;
  for (; t + 1 < stages() && s < spacings[t]; ++t) v[t] = 1;
  v[t] = advance(t, s);
  if (t + 1 == stages() && t >= 2 && curvature != 0) {
    const Bend extra = bend(t, orders[t], s);
    v[t - 1] += curvature * extra.previous;
    v[t] += curvature * extra.last;
  }
}

}  // namespace ifc
