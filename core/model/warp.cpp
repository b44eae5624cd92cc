#include "model/warp.hpp"

#include <cmath>

namespace ifc {
namespace {

FloatView in_one_row(Matrix<float>& values) { return {values.data(), 1, values.size()}; }

}  // namespace

Decoding Warp::map_at_knots() const {
  const Lattice& lattice = frame.map;
  const std::size_t size = lattice.coefficients();
  return fuse(parts[0].decoding, 1, 1, lattice.axes * size,
              [&](std::span<const double> map, std::span<double> result) {
                std::vector<float> own(map.size() + size);
                std::copy(map.begin(), map.end(), own.begin());
                for (std::size_t k = 0; k < lattice.axes; ++k)
                  lattice.smooth(1.0F / 6, &own[k * size], &own[map.size()]);
                std::copy_n(own.begin(), result.size(), result.begin());
              });
}

Warp Warp::load(const PartReader& file, const ModelInfo& info, std::size_t inputs,
                const std::shared_ptr<const Timing>& timing) {
  Warp warp{WarpFrame::load(file, info.grid.dimensions())};
  warp.units = file.doubles("units", info.aligned.size());
  const Lattice& map = warp.frame.map;
  for (std::size_t k = 0; k <= warp.units.size(); ++k) {
    const std::size_t size =
        k == 0 ? map.axes * map.coefficients() : warp.frame.field.coefficients();
    warp.parts.push_back(OutputPart::load(file.part(k), inputs, 1, size, timing));
  }
  return warp;
}

void Warp::save(const PartWriter& file) const {
  frame.save(file);
  file.array("units", units);
  for (std::size_t k = 0; k < parts.size(); ++k) parts[k].save(file.part(k));
}

void Warp::drop_channel(std::size_t k) {
  parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(k + 1));
  units.erase(units.begin() + static_cast<std::ptrdiff_t>(k));
}

WarpEvaluator::WarpEvaluator(const Warp& warp, const Encoding& encoding, const ModelInfo& info)
    : warp_(warp),
      channels_(info.aligned),
      scores_(encoding, warp.parts, 1),
      map_values_(warp.map_at_knots()),
      sampler_(warp.frame, warp.frame.points(info.grid, info.centering)),
      map_(warp.frame.map.axes, warp.frame.map.coefficients()),
      fields_(channels_.size(), warp.frame.field.coefficients()),
      map_spread_(map_),
      field_spread_(1, fields_.cols()) {
  decoders_.reserve(warp.parts.size() + 1);
  for (const auto& [posterior, decoding, history] : warp.parts)
    decoders_.emplace_back(posterior, decoding, 1);
  decoders_.emplace_back(warp.parts[0].posterior, map_values_, 1);
}

template <class Real>
void WarpEvaluator::add(std::span<const double> x, double spacing, MatrixView<Real> values,
                        MatrixView<Real> deviations) {
  const std::size_t inputs = x.size() / values.rows, nodes = points().cols;
  for (std::size_t n = 0; n < values.rows; ++n) {
    scores_.ask(x.subspan(n * inputs, inputs), spacing);
    decoders_[0].decode(scores_.means(0), spacing, in_one_row(map_));
    sampler_.place(map_);
    if (deviations.rows > 0) {
      decoders_.back().decode_deviations(scores_, 0, in_one_row(map_spread_));
      sampler_.doubt_map(map_spread_);
    }
    for (std::size_t k = 0; k < channels_.size(); ++k) {
      const FloatView field = fields_.view().row_range(k, 1);
      const auto unit = static_cast<Real>(warp_.units[k]);
      decoders_[k + 1].decode(scores_.means(k + 1), spacing, field);
      Real* own = &values(n, channels_[k] * nodes);
      for (const float value : sampler_.values(field.data)) *own++ += unit * value;
      if (deviations.rows == 0) continue;
      decoders_[k + 1].decode_deviations(scores_, k + 1, field_spread_.view());
      own = &deviations(n, channels_[k] * nodes);
      for (const float variance : sampler_.variances(field.data, field_spread_.data())) {
        const Real in_place = *own / unit;
        *own++ = unit * std::sqrt(in_place * in_place + variance);
      }
    }
  }
}

template void WarpEvaluator::add(std::span<const double>, double, View, View);
template void WarpEvaluator::add(std::span<const double>, double, FloatView, FloatView);

void WarpEvaluator::add_slopes(View slopes) {
  // Of a row for each input. Inputs may be in any units, so each row has one of its own.
  std::vector<Matrix<double>> changes;
  std::vector<double> sizes(slopes.rows, 1e-300);
  for (std::size_t k = 0; k < warp_.parts.size(); ++k) {
    Matrix<double>& own = changes.emplace_back(slopes.rows, warp_.parts[k].decoding.outputs());
    decoders_[k].decode_slopes(scores_.slopes(k), scores_.spacing(), own);
    for (std::size_t j = 0; j < own.size(); ++j)
      sizes[j / own.cols()] = std::max(sizes[j / own.cols()], std::abs(own.data()[j]));
  }
  for (std::size_t i = 0; i < slopes.rows; ++i) {
    const auto narrow = [&](std::size_t k, Matrix<float>& result) {
      for (std::size_t j = 0; j < result.size(); ++j)
        result.data()[j] = static_cast<float>(changes[k](i, j) / sizes[i]);
    };
    narrow(0, map_spread_);
    sampler_.change_map(map_spread_);
    for (std::size_t k = 0; k < channels_.size(); ++k) {
      narrow(k + 1, field_spread_);
      double* own = &slopes(i, channels_[k] * points().cols);
      for (const float change : sampler_.changes(&fields_(k, 0), field_spread_.data()))
        *own++ += warp_.units[k] * sizes[i] * change;
    }
  }
}

}  // namespace ifc
