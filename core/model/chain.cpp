#include "model/chain.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "data/series.hpp"
#include "ifc/limits.hpp"

namespace ifc {
namespace {

/// Batches of large fields are cut short, to keep the scratch memory near this many values.
constexpr std::size_t kMaxBatchValues = std::size_t{1} << 21U;

/// Quicker than std::hypot, and as safe from overflow.
double root_of_squares(double a, double b) {
  const double unit = std::abs(a) + std::abs(b);
  return unit > 0 ? unit * std::sqrt(1 - 2 * std::abs(a / unit * b / unit)) : 0;
}

}  // namespace

std::size_t count_runs(const ModelInfo& info, std::span<const double> x, std::size_t each,
                       std::size_t results, std::size_t deviations) {
  const std::size_t inputs = info.inputs.size();
  if (x.size() % inputs != 0) {
    fail("the model takes ", inputs, " inputs a run, but the query has ", x.size(), " values");
  }
  const std::size_t runs = x.size() / inputs;
  const std::size_t wanted = runs * each;
  if (results != wanted || (deviations != 0 && deviations != wanted)) {
    fail(runs, " fields of ", each, " values need an output of ", wanted, ", not ",
         results != wanted ? results : deviations);
  }
  return runs;
}

void require_times(const ModelInfo& info, std::span<const double> times) {
  if (!info.is_series() && !is_time_line(info.grid))
    fail("this model has no time: its runs were neither series of fields nor histories");
  if (times.empty() || times.size() > limits::kSteps)
    fail("give from 1 to ", limits::kSteps, " times, not ", times.size());
  for (const double time : times) {
    if (!std::isfinite(time)) fail("the time ", time, " is not a finite number");
  }
}

Chain::Chain(const ModelParts& model, const Grid& output, std::size_t batch, Derived derived)
    : model_(model),
      shape_(model.shape ? new Shape{{model.shape->encoding, {&model.shape->points, 1}, 1},
                                     {model.shape->points.decoding, 1},
                                     model.info.grid}
                         : nullptr),
      warp_(model.warp ? new WarpEvaluator(*model.warp, model.encoding, model.info) : nullptr),
      transfer_(shape_ ? shape_->mesh : model.info.grid, model.info.shape_extent, output,
                model.info.centering),
      frame_{1, FieldSpace{model.info}.channels(derived), output.nodes(), transfer_.is_identity()},
      learned_(FieldSpace{model.info}.learned()),
      // Each shape needs a transfer of its own.
      scores_(
          model.encoding, model.outputs,
          std::max<std::size_t>(1, std::min(shape_ && !frame_.on_own_nodes ? 1 : batch,
                                            kMaxBatchValues / frame_.channels /
                                                std::max(frame_.nodes, model.info.grid.nodes())))),
      misses_(frame_.on_own_nodes ? 0 : field_size()),
      scratch_(transfer_.scratch_size()) {
  const Grid& grid = model.info.grid;
  const Decoding& first = model.outputs.front().decoding;
  const bool is_pointwise = model.transforms.is_pointwise();
  batch = scores_.batch();
  // A few output nodes should not cost a whole field.
  if (!frame_.on_own_nodes && 4 * frame_.nodes <= grid.nodes() && is_pointwise && !shape_ &&
      !warp_ && first.scale.nodes() == grid.nodes() && !first.basis.motion) {
    fuse_transfer();
  } else if (!frame_.on_own_nodes) {
    own_ = {2 * batch, frame_.channels * grid.nodes()};
  }
  const std::vector<Places> columns = model.columns(fused_.empty() ? grid.nodes() : frame_.nodes);
  decoders_.reserve(columns.size());
  miss_decoders_.reserve(fused_.size() / 2);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const auto& [posterior, decoding, history] = model.outputs[k];
    decoders_.emplace_back(posterior, fused_.empty() ? decoding : fused_[2 * k], batch, columns[k]);
    if (!fused_.empty()) miss_decoders_.emplace_back(fused_[2 * k + 1], 1, columns[k]);
  }
  if (!is_pointwise || !frame_.on_own_nodes || !stays_in_floats(1))
    wide_ = {2 * batch, field_size()};
  if (is_pointwise) return;

  for (Matrix<double>& level : level_values_) level = {batch, frame_.channels * grid.nodes()};
  const BoundingBox box =
      bounding_box(output.unstructured() || !output.extent.empty() ? grid : output);
  positions_.resize(frame_.nodes);
  for (std::size_t node = 0; node < frame_.nodes; ++node) {
    const Position position = node_position(output, node, model.info.centering);
    for (std::size_t axis = 0; axis < output.dimensions(); ++axis) {
      positions_[node][axis] = box.fraction(axis, position[axis]);
    }
  }
  frame_.positions = positions_;
}

void Chain::fuse_transfer() {
  const std::size_t nodes = model_.info.grid.nodes();
  for (const OutputPart& part : model_.outputs) {
    const FieldScale& scale = part.decoding.scale;
    for (const bool misses : {false, true}) {
      const auto map = [&](std::span<const double> field, std::span<double> result) {
        for (std::size_t c = 0; c < scale.channels(); ++c) {
          const auto from = field.subspan(c * nodes, nodes);
          const auto to = result.subspan(c * frame_.nodes, frame_.nodes);
          misses ? transfer_.estimate_error(from, to, scratch_)
                 : transfer_.apply(from, to, scratch_);
        }
      };
      // Channels stay apart, so each keeps its power of the spacing.
      fused_.push_back(fuse(part.decoding, 1, scale.channels(), frame_.nodes, map));
      fused_.back().scale.power = scale.power;
    }
  }
}

const Grid& Chain::mesh(std::span<const double> x) {
  const ModelInfo& info = model_.info;
  if (x.size() != info.inputs.size())
    fail("a shape needs the ", info.inputs.size(), " inputs of one run");
  static_cast<void>(model_.count_outside(x));
  if (!shape_) return info.grid;
  auto& [scores, decoder, mesh] = *shape_;
  scores.ask(x, model_.shape->encoding.fidelity.spacing(info.finest_label()));
  decoder.decode(scores.means(0), scores.spacing(),
                 View{mesh.points().data(), 1, mesh.points().size()});
  centre_nodes(mesh);
  return mesh;
}

void Chain::set_time(double time) {
  scores_.set_time(time);
  if (warp_) warp_->scores().set_time(time);
}

bool Chain::stays_in_floats(double spacing) const {
  for (const auto& transform : model_.transforms.list) {
    for (std::size_t c = 0; c < frame_.channels && !transform->takes_floats(); ++c) {
      if (transform->effect(c, spacing) != Effect::none) return false;
    }
  }
  return true;
}

void Chain::write_values(View result) {
  for (std::size_t k = 0; k < decoders_.size(); ++k)
    decoders_[k].decode(scores_.means(k), scores_.spacing(), result);
}

void Chain::write_slopes(View result) {
  for (std::size_t k = 0; k < decoders_.size(); ++k)
    decoders_[k].decode_slopes(scores_.slopes(k), scores_.spacing(), result);
}

template <class Real>
void Chain::write_deviations(MatrixView<Real> result) {
  for (std::size_t k = 0; k < decoders_.size(); ++k)
    decoders_[k].decode_deviations(scores_, k, result);
}

void Chain::transfer_rows(ConstView own, View result) {
  const std::size_t nodes = model_.info.grid.nodes();
  for (std::size_t n = 0; own.data != result.data && n < result.rows; ++n) {
    for (const std::size_t c : learned_) {
      transfer_.apply({&own(n, c * nodes), nodes}, {&result(n, c * frame_.nodes), frame_.nodes},
                      scratch_);
    }
  }
}

/// Call when the values have just been written. This also mends a deviation that overshot below
/// zero beside a sharp peak.
void Chain::add_transfer_errors(View deviations) {
  const std::size_t nodes = model_.info.grid.nodes();
  for (std::size_t n = 0; n < deviations.rows; ++n) {
    for (std::size_t k = 0; k < miss_decoders_.size(); ++k) {
      miss_decoders_[k].decode(scores_.means(k).row_range(n, 1), scores_.spacing(),
                               View{misses_.data(), 1, misses_.size()});
    }
    for (const std::size_t c : learned_) {
      const std::span<double> misses{&misses_[c * frame_.nodes], frame_.nodes};
      if (fused_.empty()) transfer_.estimate_error({&own_(n, c * nodes), nodes}, misses, scratch_);
      double* own = &deviations(n, c * frame_.nodes);
      for (std::size_t j = 0; j < misses.size(); ++j) own[j] = root_of_squares(own[j], misses[j]);
    }
  }
}

template <bool kSlopes>
const Frame& Chain::decode(std::span<const double> x, double spacing, const Fields& result) {
  const auto& [values, deviations, slopes] = result;
  const std::span<const double> levels = model_.transforms.levels(spacing);
  for (std::size_t t = 0; t < levels.size(); ++t) {
    scores_.ask(x, levels[t]);
    write_values(levels_[t].values = level_values_[t].view().row_range(0, values.rows));
    if (!kSlopes || slopes.rows == 0) continue;
    level_slopes_[t] = {slopes.rows, level_values_[t].cols()};
    write_slopes(levels_[t].slopes = level_slopes_[t]);
  }
  frame_.spacing = spacing;
  frame_.levels = std::span(levels_).first(levels.size());

  scores_.ask(x, spacing);
  if (shape_ && !frame_.on_own_nodes) {
    mesh(x);
    transfer_.follow_source();
  }
  const auto before_transfer = [&](View target, std::size_t first) {
    return own_.size() == 0 ? target : own_.view().row_range(first, target.rows);
  };
  const View own_values = before_transfer(values, 0);
  const View own_deviations = before_transfer(deviations, values.rows);
  write_values(own_values);
  if (deviations.rows > 0) write_deviations(own_deviations);
  if (warp_) warp_->add(x, spacing, own_values, own_deviations);
  transfer_rows(own_values, values);
  transfer_rows(own_deviations, deviations);
  if (!frame_.on_own_nodes) add_transfer_errors(deviations);
  if (kSlopes && slopes.rows > 0) {
    Matrix<double> own(slopes.rows, own_.cols());
    write_slopes(own.size() == 0 ? slopes : own.view());
    if (warp_) warp_->add_slopes(own.size() == 0 ? slopes : own.view());
    if (own.size() > 0) transfer_rows(own, slopes);
  }
  return frame_;
}

template const Frame& Chain::decode<true>(std::span<const double>, double, const Fields&);

void Chain::predict_batch(std::span<const double> x, double spacing, View y, View deviations) {
  model_.transforms.apply<false>(decode<false>(x, spacing, {y, deviations}), {y, deviations});
}

void Chain::predict_batch(std::span<const double> x, double spacing, FloatView y,
                          FloatView deviations) {
  const bool transfers = own_.size() > 0 || (!frame_.on_own_nodes && deviations.rows > 0);
  if (!transfers && stays_in_floats(spacing)) {
    scores_.ask(x, spacing);
    for (std::size_t k = 0; k < decoders_.size(); ++k)
      decoders_[k].decode(scores_.means(k), spacing, y);
    if (deviations.rows > 0) write_deviations(deviations);
    if (warp_) warp_->add(x, spacing, y, deviations);
    frame_.spacing = spacing;
    for (const auto& transform : model_.transforms.list) transform->apply_to_floats(frame_, y);
    return;
  }
  const View values = wide_.view().row_range(0, y.rows);
  const View spreads = wide_.view().row_range(y.rows, deviations.rows);
  predict_batch(x, spacing, values, spreads);
  std::copy_n(values.data, y.rows * y.cols, y.data);
  std::copy_n(spreads.data, deviations.rows * y.cols, deviations.data);
}

template <class Real>
Extrapolation Chain::predict(std::span<const double> x, double label, std::span<Real> y,
                             std::span<Real> deviation) {
  const std::size_t runs = count_runs(model_.info, x, field_size(), y.size(), deviation.size());
  const std::size_t inputs = model_.info.inputs.size();
  const std::size_t size = field_size();
  const double spacing = model_.spacing(label);
  Extrapolation outside = model_.extrapolation(x, label);
  for (std::size_t first = 0; first < runs; first += scores_.batch()) {
    const std::size_t count = std::min(scores_.batch(), runs - first);
    const auto rows_of = [&](std::span<Real> all) {
      return all.empty() ? MatrixView<Real>() : MatrixView<Real>{&all[first * size], count, size};
    };
    predict_batch(x.subspan(first * inputs, count * inputs), spacing, rows_of(y),
                  rows_of(deviation));
    if (!frame_.on_own_nodes)
      outside.points_outside = std::max(outside.points_outside, transfer_.points_outside());
  }
  return outside;
}

template Extrapolation Chain::predict(std::span<const double>, double, std::span<double>,
                                      std::span<double>);
template Extrapolation Chain::predict(std::span<const double>, double, std::span<float>,
                                      std::span<float>);

void Chain::jacobian(std::span<const double> x, double label, std::span<double> slopes) {
  const std::size_t inputs = model_.info.inputs.size();
  const std::size_t runs = count_runs(model_.info, x, inputs * field_size(), slopes.size());
  const double spacing = model_.spacing(label);
  static_cast<void>(model_.extrapolation(x, label));
  Matrix<double> values(1, field_size());
  for (std::size_t run = 0; run < runs; ++run) {
    const std::span<const double> own = x.subspan(run * inputs, inputs);
    const Fields fields{values, {}, {&slopes[run * inputs * values.cols()], inputs, values.cols()}};
    if ((frame_.on_own_nodes || !shape_) && !model_.info.is_series()) {
      model_.transforms.apply(decode(own, spacing, fields), fields);
      continue;
    }
    central_differences(model_.info, own, fields.slopes,
                        [&](std::span<const double> at, std::span<double> y) {
                          predict<double>(at, label, y, {});
                        });
  }
}

}  // namespace ifc
