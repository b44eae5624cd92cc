#include "transform/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "data/input_space.hpp"
#include "ifc/limits.hpp"
#include "kernels/kernels.hpp"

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

InputForm InputForm::of(const InputInfo& input) {
  // A query this far below the runs is answered like any other outside them.
  constexpr double kLeastShare = 0.1;
  const auto [low, high] = ends_of(input);
  if (input.kind == InputKind::category) return {one_hot, 0, input.values};
  if (input.kind == InputKind::periodic) return {circle, high - low};
  return {input.logarithmic ? logarithm : plain, kLeastShare * std::min(low, input.low)};
}

double InputForm::value(double x, std::size_t column) const {
  if (kind == logarithm) return std::log(std::max(x, size)) + std::min(x / size - 1, 0.0);
  if (kind == one_hot) return x == words[column] ? 1 : 0;
  if (kind == plain) return x;
  return std::cos(2 * std::numbers::pi * (x / size - static_cast<double>(column) / 4));
}

double InputForm::slope(double x, std::size_t column) const {
  if (kind == circle) return 2 * std::numbers::pi / size * value(x + size / 4, column);
  return kind == logarithm ? 1 / std::max(x, size) : kind == plain ? 1 : 0;
}

double InputForm::restore(const double* values) const {
  if (kind == one_hot) return words[std::max_element(values, values + columns()) - values];
  if (kind == circle) return std::atan2(values[1], values[0]) * size / (2 * std::numbers::pi);
  return kind == logarithm ? std::exp(*values) : *values;
}

Encoding Encoding::identity(std::size_t inputs) {
  return {{},
          std::vector(inputs, 0.0),
          std::vector(inputs, 1.0),
          {1, {inputs, 2}},
          std::vector<InputForm>(inputs)};
}

Encoding Encoding::load(const PartReader& file, const std::vector<InputInfo>& inputs) {
  std::vector<InputForm> forms(inputs.size());
  std::size_t columns = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    columns += (forms[i] = InputForm::of(inputs[i])).columns();
  file.require(columns <= limits::kInputs, "input_gain");
  const auto [exponential, coarsest, origin, rate] = file.numbers<4>("fidelity");
  return {{exponential != 0, coarsest, origin, rate},
          file.doubles("input_centre", columns),
          file.doubles("input_gain", columns),
          {file.numbers<1>("drift_finest")[0], file.matrix("drift_rates", columns, 2)},
          std::move(forms)};
}

void Encoding::save(const PartWriter& file) const {
  file.numbers("fidelity", {fidelity.exponential ? 1.0 : 0.0, fidelity.coarsest, fidelity.origin,
                            fidelity.rate});
  file.array("input_centre", input_centre);
  file.array("input_gain", input_gain);
  file.numbers("drift_finest", {drift.finest});
  file.matrix("drift_rates", drift.rates);
}

std::vector<InputForm::Kind> Encoding::column_kinds() const {
  std::vector<InputForm::Kind> kinds;
  for (const InputForm& form : forms) kinds.insert(kinds.end(), form.columns(), form.kind);
  return kinds;
}

void Encoding::scale_inputs(std::span<const double> x, View scaled) const {
  const double* input = x.data();
  for (std::size_t n = 0; n < scaled.rows; ++n) {
    std::size_t j = 0;
    for (const InputForm& form : forms) {
      for (std::size_t k = 0; k < form.columns(); ++k, ++j)
        scaled(n, j) = (form.value(*input, k) - input_centre[j]) * input_gain[j];
      ++input;
    }
  }
}

void Encoding::restore_inputs(std::span<const double> scaled, std::span<double> x) const {
  std::vector<double> values = input_centre;
  for (std::size_t j = 0; j < columns(); ++j)
    values[j] += input_gain[j] != 0 ? scaled[j] / input_gain[j] : 0;
  for (std::size_t i = 0, j = 0; i < forms.size(); j += forms[i++].columns())
    x[i] = forms[i].restore(&values[j]);
}

Matrix<double> Encoding::input_slopes(std::span<const double> x, double spacing,
                                      ConstView slopes) const {
  Matrix<double> result(forms.size(), slopes.cols);
  for (std::size_t i = 0, j = 0; i < forms.size(); ++i) {
    for (std::size_t k = 0; k < forms[i].columns(); ++k, ++j) {
      const double stretch = 1 + (spacing - drift.finest) * drift.rates(j, 1);
      kernels::axpy(forms[i].slope(x[i], k) * input_gain[j] * stretch, row_span(slopes, j),
                    result.row(i));
    }
  }
  return result;
}

}  // namespace ifc
