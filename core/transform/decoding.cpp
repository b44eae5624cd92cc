#include "transform/decoding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "transform/encoding.hpp"

namespace ifc {
namespace {

Places outputs_of(const FieldScale& scale, const Places& channels, const Places& nodes) {
  Places outputs;
  for (const std::size_t channel : channels) {
    for (const std::size_t node : nodes) outputs.push_back(channel * scale.nodes() + node);
  }
  return outputs;
}

}  // namespace

FieldScale FieldScale::load(const PartReader& file, std::size_t channels, std::size_t nodes) {
  return {file.doubles("power", channels), file.doubles("unit", channels),
          file.doubles("mean", channels * nodes), file.floats("weight", channels * nodes)};
}

kernels::Units FieldScale::units(std::size_t channel, double spacing) const {
  const double amplitude = power[channel] == 0 ? 1 : std::pow(spacing, power[channel]);
  const std::size_t first = channel * nodes();
  return {amplitude, &mean[first], amplitude * unit[channel], &weight[first]};
}

BasisMotion BasisMotion::load(const PartReader& file, std::span<const double, 3> knots,
                              double order, double finest_spacing) {
  return {file.doubles("gamma", kGamma.parameter_count()),
          {knots[0], file.count(knots[1], 4, Knots::kMost, "settings"),
           file.count(knots[2], 1, kMostTrainedSteps, "settings")},
          order,
          finest_spacing};
}

BasisEvaluator::BasisEvaluator(const Basis& basis)
    : basis_(basis), flow_(basis.motion ? basis.motion->knots.count : 0) {
  if (!basis.motion) return;
  cubics_.resize(4 * basis.motion->knots.intervals());
  moved_ = basis.rows;
}

ConstFloatView BasisEvaluator::at(double spacing) {
  const auto& [rows, motion] = basis_;
  if (!motion) return rows;
  if (moved_to_ != spacing) {
    const double m = fidelity(spacing, motion->finest_spacing, motion->order).value;
    Knots knots = motion->knots;
    knots.steps = steps_to_reach(m, knots.steps);
    flow_.tabulate(motion->gamma, m, knots, cubics_);
    kernels::look_up(knots.table(cubics_), rows.values(), moved_.values());
    moved_to_ = spacing;
  }
  return moved_.view();
}

Decoding Decoding::load(const PartReader& file, std::size_t channels, std::size_t nodes) {
  Decoding decoding{FieldScale::load(file, channels, nodes),
                    {file.float_matrix("basis", PartReader::kAny, channels * nodes)}};
  if (const PartReader motion = file.part("motion"); motion.has("settings")) {
    const auto settings = motion.numbers<5>("settings");
    decoding.basis.motion =
        BasisMotion::load(motion, std::span(settings).first<3>(), settings[3], settings[4]);
  }
  return decoding;
}

void Decoding::load_left_out(const PartReader& file, std::size_t terms) {
  const PartReader stored = file.part("left_out");
  left_out.resize(terms);
  for (std::size_t k = 0; k < terms; ++k) {
    const std::string name = std::to_string(k);
    if (stored.has(name)) left_out[k] = stored.floats(name, outputs());
  }
  if (file.has("whole"))
    whole_term = file.count(file.numbers<1>("whole")[0], 0, terms - 1, "whole");
}

void Decoding::save(const PartWriter& file) const {
  file.array("power", scale.power);
  file.array("unit", scale.unit);
  file.array("mean", scale.mean);
  file.array("weight", scale.weight);
  file.matrix("basis", basis.rows);
  for (std::size_t k = 0; k < left_out.size(); ++k) {
    file.part("left_out").array(std::to_string(k), left_out[k]);
  }
  if (whole_term < left_out.size()) file.numbers("whole", {static_cast<double>(whole_term)});
  if (!basis.motion) return;
  const auto& [gamma, knots, order, finest_spacing] = *basis.motion;
  file.numbers("motion.settings", {knots.reach, static_cast<double>(knots.count),
                                   static_cast<double>(knots.steps), order, finest_spacing});
  file.array("motion.gamma", gamma);
}

Decoding select_outputs(const FieldScale& scale, ConstFloatView rows, const Places& channels,
                        const Places& nodes) {
  const Places outputs = outputs_of(scale, channels, nodes);
  Decoding result{{picked(scale.power, channels), picked(scale.unit, channels),
                   picked(scale.mean, outputs), picked(scale.weight, outputs)},
                  {{rows.rows, outputs.size()}}};
  for (std::size_t k = 0; k < rows.rows; ++k) {
    for (std::size_t j = 0; j < outputs.size(); ++j) result.basis.rows(k, j) = rows(k, outputs[j]);
  }
  return result;
}

Decoding Decoding::select(const Places& channels, const Places& nodes) const {
  Decoding result = select_outputs(scale, basis.rows, channels, nodes);
  result.basis.motion = basis.motion;
  result.whole_term = whole_term;
  const Places outputs = outputs_of(scale, channels, nodes);
  for (const std::vector<float>& own : left_out) result.left_out.push_back(picked(own, outputs));
  return result;
}

Decoder::Decoder(const Decoding& decoding, std::size_t batch, Places columns)
    : decoding_(decoding),
      columns_(std::move(columns)),
      scores_(batch, decoding.basis.rows.rows()),
      fields_(batch, decoding.outputs()),
      basis_(decoding.basis) {
  const auto& [rows, motion] = decoding.basis;
  const std::size_t nodes = decoding.scale.nodes();
  while (columns_.size() < decoding.scale.channels()) columns_.push_back(columns_.size() * nodes);
  // A copy of a basis that moves would go stale, and a large one is not in the cache anyway.
  if (motion || batch == 0 || rows.size() > std::size_t{1} << 19U) return;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    Matrix<float>& own = panels_.emplace_back(rows.rows(), nodes - nodes % kernels::kPanelMultiple);
    kernels::pack_panels(rows.view().col_range(c * nodes, own.cols()), own.values());
  }
}

ConstFloatView Decoder::narrowed(ConstView scores) {
  for (std::size_t n = 0; n < scores.rows; ++n) {
    std::copy_n(scores.row(n), scores_.cols(), &scores_(n, 0));
  }
  return scores_.view().row_range(0, scores.rows);
}

void Decoder::restore(std::span<const float> standardised, double spacing, Decoded what,
                      double* y) const {
  const std::size_t nodes = decoding_.scale.nodes();
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    kernels::Units units = decoding_.scale.units(c, spacing);
    if (what == Decoded::change) units.a = 0;
    kernels::restore_units(units, standardised.subspan(c * nodes, nodes), {y + columns_[c], nodes});
  }
}

void Decoder::decode(ConstView scores, double spacing, View y, Decoded what) {
  const ConstFloatView rows = basis(spacing);
  if (rows.cols == 1) {
    // A lone number stays in double, so that an optimiser can take differences of it.
    const auto [a, mean, b, weight] = decoding_.scale.units(0, spacing);
    for (std::size_t n = 0; n < scores.rows; ++n) {
      y(n, columns_[0]) =
          (what == Decoded::field ? a * *mean : 0) +
          b * *weight * std::inner_product(rows.data, rows.data + rows.rows, scores.row(n), 0.0);
    }
    return;
  }
  kernels::multiply(narrowed(scores), rows, fields_.view().row_range(0, scores.rows));
  for (std::size_t n = 0; n < scores.rows; ++n) restore(fields_.row(n), spacing, what, y.row(n));
}

void Decoder::decode(ConstView scores, double spacing, FloatView y) {
  const ConstFloatView z = narrowed(scores);
  const std::size_t nodes = decoding_.scale.nodes();
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    kernels::Units units = decoding_.scale.units(c, spacing);
    const std::size_t done = z.rows == 1 && !panels_.empty() ? panels_[c].cols() : 0;
    if (done > 0) {
      kernels::multiply_panels_in_units(row_span(z, 0), panels_[c].values(), units,
                                        {&y(0, columns_[c]), done});
    }
    units.mean += done;
    units.weight += done;
    kernels::multiply_in_units(z, basis(spacing).col_range(c * nodes + done, nodes - done), units,
                               y.col_range(columns_[c] + done, nodes - done));
  }
}

Decoding fuse(const Decoding& decoding, double spacing, std::size_t channels, std::size_t nodes,
              const LinearMap& map, const LinearMap& magnitudes) {
  Decoder decoder(decoding, 0);
  const ConstFloatView rows = decoder.basis(spacing);
  const std::size_t outputs = channels * nodes;
  const std::size_t terms = decoding.left_out.size();
  Decoding fused{{std::vector<double>(channels), std::vector<double>(channels),
                  std::vector<double>(outputs), std::vector<float>(outputs, 1)},
                 {{rows.rows, outputs}},
                 std::vector<std::vector<float>>(terms)};
  std::vector<float> standardised(rows.cols);
  std::vector<double> field(rows.cols);
  decoder.restore(standardised, spacing, Decoded::field, field.data());
  map(field, fused.scale.mean);

  // The basis's rows, and then the deviations that it leaves out.
  Matrix<double> mapped(rows.rows + terms, outputs);
  std::vector<double> sizes(outputs);
  double signed_square = 0;
  double unsigned_square = 0;
  for (std::size_t k = 0; k < rows.rows; ++k) {
    decoder.restore(row_span(rows, k), spacing, Decoded::change, field.data());
    map(field, mapped.row(k));
    if (!magnitudes || 4 * (k + 1) <= 3 * rows.rows) continue;
    for (double& value : field) value = std::abs(value);
    magnitudes(field, sizes);
    signed_square += kernels::dot(mapped.row(k), mapped.row(k));
    unsigned_square += kernels::dot(sizes, sizes);
  }
  for (std::size_t k = 0; k < terms; ++k) {
    if (decoding.left_out[k].empty()) continue;
    fused.left_out[k].resize(outputs);
    for (std::size_t j = 0; j < rows.cols; ++j)
      standardised[j] = std::sqrt(decoding.left_out[k][j]);
    decoder.restore(standardised, spacing, Decoded::change, field.data());
    (magnitudes ? magnitudes : map)(field, mapped.row(rows.rows + k));
  }
  const double coherence = signed_square < unsigned_square ? signed_square / unsigned_square : 1;

  // Each channel's largest entry is its unit, which keeps them all within a float's range.
  std::vector<double>& units = fused.scale.unit;
  for (std::size_t j = 0; j < mapped.size(); ++j) {
    double& unit = units[j / nodes % channels];
    unit = std::max(unit, std::abs(mapped.values()[j]));
  }
  for (std::size_t j = 0; j < outputs; ++j) {
    const double gain = units[j / nodes] > 0 ? 1 / units[j / nodes] : 0;
    for (std::size_t k = 0; k < mapped.rows(); ++k) {
      const double value = gain * mapped(k, j);
      if (k < rows.rows) {
        fused.basis.rows(k, j) = static_cast<float>(value);
      } else if (std::vector<float>& own = fused.left_out[k - rows.rows]; !own.empty()) {
        own[j] = static_cast<float>((k - rows.rows == decoding.whole_term ? 1 : coherence) * value *
                                    value);
      }
    }
  }
  return fused;
}

void add_node_squares(ConstFloatView scores, ConstFloatView basis, FloatView scratch,
                      std::span<float> sums) {
  for (std::size_t first = 0; scores.rows > 0 && first < basis.cols; first += scratch.cols) {
    const FloatView fields =
        scratch.block(0, 0, scores.rows, std::min(scratch.cols, basis.cols - first));
    kernels::multiply(scores.col_range(0, basis.rows), basis.col_range(first, fields.cols), fields);
    for (std::size_t k = 0; k < fields.rows; ++k) {
      for (std::size_t j = 0; j < fields.cols; ++j) sums[first + j] += fields(k, j) * fields(k, j);
    }
  }
}

}  // namespace ifc
