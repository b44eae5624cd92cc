#include "transform/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace ifc {

namespace {

/// The widest gap between neighbours as a share of the whole span.
template <class Map>
double widest_gap(std::span<const double> labels, const Map& map) {
  double widest = 0;
  for (std::size_t i = 1; i < labels.size(); ++i) {
    widest = std::max(widest, map(labels[i]) - map(labels[i - 1]));
  }
  return widest / (map(labels.back()) - map(labels.front()));
}

}  // namespace

FidelityScale FidelityScale::fit(FidelityKind kind, std::span<const double> labels,
                                 bool counts_nodes) {
  FidelityScale scale{.coarsest = labels.front()};
  if (kind == FidelityKind::mesh) {
    scale.origin = counts_nodes && labels.front() >= 2 ? 1 : 0;
    return scale;
  }
  if (kind == FidelityKind::spacing) {
    scale.rate = -1;
    return scale;
  }
  // An abstract fidelity is read as a few halvings of the spacing, on whichever of the linear
  // and logarithmic scales spreads the levels more evenly.
  scale.exponential = true;
  if (labels.size() == 1) return scale;
  const double refinement =
      std::numbers::ln2 * std::min(static_cast<double>(labels.size() - 1), 3.0);
  scale.exponential = labels.front() <= 0 || widest_gap(labels, [](double f) { return f; }) <
                                                 widest_gap(
                                                     labels, [](double f) { return std::log(f); });
  scale.rate = refinement / (scale.exponential ? labels.back() - labels.front()
                                               : std::log(labels.back() / labels.front()));
  return scale;
}

double FidelityScale::spacing(double label) const {
  if (exponential) return std::exp(-rate * (label - coarsest));
  if (!(label >= origin)) return std::numeric_limits<double>::quiet_NaN();
  return std::pow((coarsest - origin) / (label - origin), rate);
}

Fidelity fidelity(double spacing, double finest_spacing, double order) {
  if (finest_spacing >= 1) return {};
  const double power = std::pow(spacing, order);
  const double finest_power = std::pow(finest_spacing, order);
  const double value = (1 - power) / (1 - finest_power);
  const double slope = spacing > 0 ? power * std::log(spacing) : 0;
  return {value, (value * finest_power * std::log(finest_spacing) - slope) / (1 - finest_power)};
}

void InputDrift::align(double spacing, View scaled) const {
  for (std::size_t n = 0; n < scaled.rows; ++n) {
    for (std::size_t i = 0; i < scaled.cols; ++i) {
      scaled(n, i) += (spacing - finest) * (rates(i, 0) + rates(i, 1) * scaled(n, i));
    }
  }
}

Encoding Encoding::load(const PartReader& file, std::size_t inputs) {
  const auto [exponential, coarsest, origin, rate] = file.numbers<4>("fidelity");
  return {{exponential != 0, coarsest, origin, rate},
          file.doubles("input_centre", inputs),
          file.doubles("input_gain", inputs),
          {file.numbers<1>("drift_finest")[0], file.matrix("drift_rates", inputs, 2)}};
}

void Encoding::save(const PartWriter& file) const {
  file.numbers("fidelity", {fidelity.exponential ? 1.0 : 0.0, fidelity.coarsest, fidelity.origin,
                            fidelity.rate});
  file.array("input_centre", input_centre);
  file.array("input_gain", input_gain);
  file.numbers("drift_finest", {drift.finest});
  file.matrix("drift_rates", drift.rates);
}

void Encoding::scale_inputs(std::span<const double> x, View scaled) const {
  for (std::size_t n = 0; n < scaled.rows; ++n) {
    for (std::size_t i = 0; i < scaled.cols; ++i) {
      scaled(n, i) = (x[n * scaled.cols + i] - input_centre[i]) * input_gain[i];
    }
  }
}

}  // namespace ifc
