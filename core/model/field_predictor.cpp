#include "model/field_predictor.hpp"

#include <algorithm>
#include <cmath>

#include "model/derived_channels.hpp"
#include "model/moved_decoding.hpp"

namespace ifc {
namespace {

/// Batches of large fields are cut short, to keep the scratch memory near this many values.
constexpr std::size_t kMostBatchValues = std::size_t{1} << 21U;

/// Few output nodes get a decoding of their own, so that a probe does not cost a whole field.
bool moves_decodings(const ModelParts& model, std::size_t output_nodes) {
  const std::size_t nodes = model.info.grid.nodes();
  const Decoding& first = model.outputs.front().decoding;
  return 4 * output_nodes <= nodes && first.scale.nodes() == nodes && !first.basis.motion &&
         model.wall_depths == WallMatching::Depths{} && !model.shape;
}

/// Quicker than std::hypot, and as safe from overflow.
double root_of_squares(double a, double b) {
  const double unit = std::abs(a) + std::abs(b);
  return unit > 0 ? unit * std::sqrt(1 - 2 * std::abs(a / unit * b / unit)) : 0;
}

}  // namespace

FieldPredictor::FieldPredictor(const ModelParts& model, const Grid& mesh, const Grid& output,
                               std::size_t batch)
    : model_(model),
      transfer_(mesh, model.info.shape_extent, output, model.info.centering),
      channels_(learned_channel_count(model.info)),
      nodes_(mesh.nodes()),
      output_nodes_(output.nodes()),
      // Each shape needs a transfer of its own.
      x_(model.shape && !transfer_.is_identity()
             ? 1
             : std::max<std::size_t>(1, std::min(batch, kMostBatchValues / (channels_ * nodes_))),
         model.info.inputs.size()),
      walls_(model, output),
      decodings_(!transfer_.is_identity() && moves_decodings(model, output_nodes_)
                     ? 2 * model.outputs.size()
                     : 0),
      transfers_(!transfer_.is_identity() && decodings_.empty()),
      moved_(transfer_.is_identity() ? 0 : channels_ * output_nodes_),
      scratch_(transfer_.scratch_size()) {
  for (std::size_t k = 0; k < decodings_.size(); ++k) {
    decodings_[k] = move_decoding(model.outputs[k / 2].decoding, transfer_, output_nodes_,
                                  k % 2 == 0 ? Moved::values : Moved::errors);
  }
  for (const auto& [posterior, decoding] : model.outputs) {
    predictors_.push_back(std::make_unique<PartPredictor>(
        posterior, decodings_.empty() ? decoding : decodings_[2 * predictors_.size()], x_.rows()));
  }
  if (transfers_ || !walls_.empty()) fields_ = Matrix<double>(x_.rows(), channels_ * nodes_);
}

template <class Real>
void FieldPredictor::predict(std::span<const double> x, double spacing, MatrixView<Real> y,
                             MatrixView<Real> deviations) {
  const auto ask = [&](double at) {
    const ConstView inputs = scaled(x, at);
    for (const auto& part : predictors_) part->ask(inputs, at);
  };
  ask(spacing);
  if (deviations.rows > 0) write(deviations, Output::deviations);
  write(y, Output::values);
  if (!transfer_.is_identity()) add_transfer_errors(deviations);
  match_walls(ask, spacing, y);
  keep_signs(y);
}

/// Every step from the scores to the field is linear, so it takes their slopes just as well.
void FieldPredictor::differentiate(std::span<const double> x, double spacing, std::size_t input,
                                   View slopes) {
  const auto ask = [&](double at) {
    const ConstView inputs = scaled(x, at);
    for (const auto& part : predictors_)
      part->ask_slope(inputs, at, input, model_.encoding.slope(input, at));
  };
  ask(spacing);
  write(slopes, Output::values);
  match_walls(ask, spacing, slopes);
}

ConstView FieldPredictor::scaled(std::span<const double> x, double spacing) {
  const View result = x_.view().row_range(0, x.size() / x_.cols());
  model_.encoding.scale_inputs(x, result);
  model_.encoding.drift.align(spacing, result);
  return result;
}

/// On the decodings' nodes.
template <class Real>
void FieldPredictor::write_parts(MatrixView<Real> result, Output output) {
  std::size_t first = 0;
  for (const auto& part : predictors_) {
    const MatrixView<Real> own = result.col_range(first, part->outputs());
    output == Output::deviations ? part->write_deviations(own) : part->write_fields(own);
    first += own.cols;
  }
}

template <class Real>
void FieldPredictor::write(MatrixView<Real> result, Output output) {
  if (!transfers_) return write_parts(result, output);
  write_parts(fields_.view().row_range(0, result.rows), output);
  const std::span<double> moved = std::span(moved_).first(output_nodes_);
  for (std::size_t n = 0; n < result.rows; ++n) {
    for (std::size_t c = 0; c < channels_; ++c) {
      transfer_.apply(fields_.row(n).subspan(c * nodes_, nodes_), moved, scratch_);
      std::copy(moved.begin(), moved.end(), &result(n, c * output_nodes_));
    }
  }
}

/// Call when the values have just been written. This also mends a deviation that overshot below
/// zero beside a sharp peak.
template <class Real>
void FieldPredictor::add_transfer_errors(MatrixView<Real> deviations) {
  for (std::size_t n = 0; n < deviations.rows; ++n) {
    for (std::size_t c = 0; transfers_ && c < channels_; ++c) {
      transfer_.estimate_error(fields_.row(n).subspan(c * nodes_, nodes_),
                               std::span(moved_).subspan(c * output_nodes_), scratch_);
    }
    for (std::size_t k = 0, first = 0; !transfers_ && k < predictors_.size(); ++k) {
      predictors_[k]->decode(decodings_[2 * k + 1], n,
                             {&moved_[first], 1, predictors_[k]->outputs()});
      first += predictors_[k]->outputs();
    }
    for (std::size_t j = 0; j < moved_.size(); ++j) {
      deviations(n, j) = static_cast<Real>(root_of_squares(deviations(n, j), moved_[j]));
    }
  }
}

template <class Real, class Ask>
void FieldPredictor::match_walls(const Ask& ask, double spacing, MatrixView<Real> result) {
  const std::span<const double> levels = walls_.levels_around(spacing);
  for (std::size_t t = 0; t < levels.size(); ++t) {
    ask(levels[t]);
    write_parts(fields_.view().row_range(0, result.rows), Output::values);
    for (std::size_t n = 0; n < result.rows; ++n) {
      walls_.add_level(levels, t, spacing, {&fields_(n, 0), channels_, nodes_},
                       MatrixView<Real>{result.row(n), channels_, output_nodes_});
    }
  }
}

/// Last of all, since interpolation overshoots too.
template <class Real>
void FieldPredictor::keep_signs(MatrixView<Real> result) const {
  std::size_t first = 0;
  for (const OutputPart& part : model_.outputs) {
    const FieldScale& scale = part.decoding.scale;
    const bool whole = scale.nodes() == nodes_;
    // The stretches of a list have no place on another grid.
    if (!whole && transfers_) return;
    const std::size_t count = whole ? output_nodes_ : scale.nodes();
    for (const double sign : scale.sign) {
      for (std::size_t n = 0; n < result.rows && sign != 0; ++n) {
        kernels::keep_sign(sign, std::span(&result(n, first), count));
      }
      first += count;
    }
  }
}

template void FieldPredictor::predict(std::span<const double>, double, View, View);
template void FieldPredictor::predict(std::span<const double>, double, FloatView, FloatView);

}  // namespace ifc
