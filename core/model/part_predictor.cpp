#include "model/part_predictor.hpp"

#include <algorithm>

namespace ifc {

PartPredictor::PartPredictor(const Posterior& posterior, const Decoding& decoding,
                             std::size_t batch)
    : decoding_(decoding),
      posterior_(posterior, batch),
      basis_(decoding.basis),
      band_(posterior, decoding),
      scores_(batch, decoding.basis.rows.rows()),
      fields_(batch, outputs()) {
  const std::size_t nodes = decoding.scale.nodes();
  for (std::size_t c = 0; c < decoding.scale.channels() && PackedBasis::suits(decoding.basis);
       ++c) {
    packed_.emplace_back(decoding.basis.rows.view().col_range(c * nodes, nodes));
  }
}

void PartPredictor::ask(ConstView x, double spacing) {
  x_ = x;
  spacing_ = spacing;
  is_slope_ = false;
  means_ = posterior_.mean(x, spacing);
  for (std::size_t n = 0; n < x.rows; ++n)
    std::copy_n(means_.row(n), scores_.cols(), &scores_(n, 0));
}

void PartPredictor::ask_slope(ConstView x, double spacing, std::size_t input, double gain) {
  spacing_ = spacing;
  is_slope_ = true;
  Matrix<double> slopes(x.cols, posterior_.scores());
  posterior_.jacobian(x, spacing, slopes);
  for (std::size_t k = 0; k < scores_.cols(); ++k)
    scores_(0, k) = static_cast<float>(gain * slopes(input, k));
}

/// Floats come straight out of the product.
void PartPredictor::write_fields(FloatView y) {
  const FieldScale& scale = decoding_.scale;
  const std::size_t nodes = scale.nodes();
  for (std::size_t c = 0; c < scale.channels(); ++c) {
    const FloatView channel = y.col_range(c * nodes, nodes);
    if (y.rows == 1 && !packed_.empty()) {
      packed_[c].multiply(scores_.row(0), scale.units(c, spacing_), row_span(channel, 0));
    } else {
      kernels::multiply_in_units(scores_.view().row_range(0, y.rows),
                                 basis_.at(spacing_).col_range(c * nodes, nodes),
                                 scale.units(c, spacing_), channel);
    }
  }
}

void PartPredictor::decode(const Decoding& decoding, std::size_t first, View y) {
  const FieldScale& scale = decoding.scale;
  const std::size_t nodes = scale.nodes();
  kernels::multiply(scores_.view().row_range(first, y.rows),
                    decoding.basis.motion ? basis_.at(spacing_) : decoding.basis.rows.view(),
                    fields_.view().row_range(0, y.rows));
  for (std::size_t n = 0; n < y.rows; ++n) {
    for (std::size_t c = 0; c < scale.channels(); ++c) {
      kernels::Units units = scale.units(c, spacing_);
      if (is_slope_) units.a = 0;
      kernels::restore_units(units, fields_.row(n).subspan(c * nodes, nodes),
                             row_span(y, n).subspan(c * nodes, nodes));
    }
  }
}

template <class Real>
void PartPredictor::write_deviations(MatrixView<Real> deviations) {
  const FieldScale& scale = decoding_.scale;
  const std::size_t nodes = scale.nodes();
  const ConstView terms = posterior_.variances(x_, spacing_, means_);
  for (std::size_t n = 0; n < x_.rows; ++n) {
    const std::span<double> values = band_.node_variances(terms.col_range(n, 1), basis_, spacing_);
    kernels::sqrt(values, values);
    for (std::size_t c = 0; c < scale.channels(); ++c) {
      const double unit = scale.units(c, spacing_).b;
      const double* first = &values[c * nodes];
      std::transform(first, first + nodes, &deviations(n, c * nodes),
                     [unit](double value) { return static_cast<Real>(unit * value); });
    }
  }
}

template void PartPredictor::write_deviations(View);
template void PartPredictor::write_deviations(FloatView);

}  // namespace ifc
