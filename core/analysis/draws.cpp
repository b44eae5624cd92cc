#include "analysis/draws.hpp"

#include <algorithm>
#include <cmath>

#include "base/options.hpp"
#include "ifc/limits.hpp"
#include "ifc/quantities.hpp"
#include "model/history.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// A last column holds a standard normal, for a decoding's whole term.
Matrix<float> draw_score_errors(const OutputPart& part, Scores& scores, std::size_t place,
                                std::size_t count, Random& random) {
  const ConstView sizes = scores.variances(place);
  const Posterior& posterior = part.posterior;
  Matrix<float> errors(count, posterior.shape.scores + 1);
  for (std::size_t n = 0; part.decoding.whole_term < sizes.rows && n < count; ++n)
    errors(n, posterior.shape.scores) = static_cast<float>(random.normal());
  const auto add = [&](ConstFloatView root, double size) {
    if (size == 0 || root.rows == 0) return;
    Matrix<float> normals(count, root.rows);
    for (float& value : normals.values()) value = static_cast<float>(random.normal());
    kernels::multiply(normals, root, errors.view().col_range(0, root.cols),
                      {.alpha = std::sqrt(size), .beta = 1});
  };
  for (std::size_t k = 0; k < sizes.rows; ++k) add(posterior.terms[k].root, sizes(k, 0));
  if (HistoryReader* history = scores.history(place)) add(history->errors(), 1);
  return errors;
}

/// Those errors through a decoding, plus what its basis leaves out.
Matrix<double> decode_errors(const Decoding& decoding, ConstFloatView score_errors, ConstView sizes,
                             double spacing, Random& random) {
  Decoder decoder(decoding, 0);
  const ConstFloatView basis = decoder.basis(spacing);
  Matrix<float> errors = product<float>(score_errors.col_range(0, basis.rows), basis);
  const std::size_t whole = decoding.whole_term;
  for (std::size_t j = 0; j < errors.cols(); ++j) {
    double rest = 0;
    for (std::size_t k = 0; k < sizes.rows; ++k) {
      if (decoding.left_out[k].empty()) continue;
      const double variance = sizes(k, 0) * decoding.left_out[k][j];
      for (std::size_t n = 0; k == whole && n < errors.rows(); ++n)
        errors(n, j) +=
            static_cast<float>(std::sqrt(variance)) * score_errors(n, score_errors.cols - 1);
      if (k != whole) rest += variance;
    }
    // Uniform noise of the same variance is several times quicker than normal.
    const double reach = std::sqrt(3 * rest);
    for (std::size_t n = 0; n < errors.rows(); ++n)
      errors(n, j) += static_cast<float>(random.uniform(-reach, reach));
  }
  Matrix<double> result(errors.rows(), errors.cols());
  for (std::size_t n = 0; n < errors.rows(); ++n)
    decoder.restore(errors.row(n), spacing, Decoded::change, &result(n, 0));
  return result;
}

/// Some draws of one of a warp's parts: its mean, and errors.
Matrix<float> draw_part(const Warp& warp, WarpEvaluator& evaluator, std::size_t k,
                        const float* mean, std::size_t count, Random& random) {
  const ConstView sizes = evaluator.scores().variances(k);
  const Matrix<float> scores =
      draw_score_errors(warp.parts[k], evaluator.scores(), k, count, random);
  Matrix<float> drawn(
      decode_errors(warp.parts[k].decoding, scores, sizes, evaluator.scores().spacing(), random)
          .view());
  for (std::size_t n = 0; n < count; ++n) {
    for (std::size_t j = 0; j < drawn.cols(); ++j) drawn(n, j) += mean[j];
  }
  return drawn;
}

/// Replaces the moving part of each row by a draw of its own, so that a front stays sharp.
void draw_moving_part(Chain& chain, const Places& channels, const Places& nodes, Random& random,
                      View result) {
  constexpr std::size_t kBatch = 8;
  const Warp& warp = *chain.model().warp;
  const Places& aligned = chain.model().info.aligned;
  WarpEvaluator& evaluator = *chain.warp();
  Matrix<float> points(evaluator.points().rows, nodes.size());
  for (std::size_t j = 0; j < points.size(); ++j)
    points.data()[j] = evaluator.points()(j / nodes.size(), nodes[j % nodes.size()]);
  WarpSampler sampler(warp.frame, std::move(points));
  Places own = consecutive_places(aligned.size());
  std::erase_if(
      own, [&](auto k) { return std::count(channels.begin(), channels.end(), aligned[k]) == 0; });
  const auto add = [&](std::size_t k, const float* field, double sign, View rows) {
    const std::span<const float> values = sampler.values(field);
    for (std::size_t n = 0; n < rows.rows; ++n) {
      for (std::size_t j = 0; j < nodes.size(); ++j)
        rows(n, aligned[k] * nodes.size() + j) += sign * warp.units[k] * values[j];
    }
  };
  const ConstFloatView map = evaluator.map();
  sampler.place(Matrix<float>(map));
  for (const std::size_t k : own) add(k, evaluator.fields().row(k), -1, result);
  for (std::size_t first = 0; first < result.rows && !own.empty(); first += kBatch) {
    const std::size_t count = std::min(kBatch, result.rows - first);
    Matrix<float> maps = draw_part(warp, evaluator, 0, map.data, count, random);
    std::vector<Matrix<float>> fields;
    for (const std::size_t k : own)
      fields.push_back(draw_part(warp, evaluator, k + 1, evaluator.fields().row(k), count, random));
    for (std::size_t n = 0; n < count; ++n) {
      sampler.place({&maps(n, 0), map.rows, map.cols});
      for (std::size_t k = 0; k < own.size(); ++k)
        add(own[k], &fields[k](n, 0), 1, result.row_range(first + n, 1));
    }
  }
}

}  // namespace

void draw(Chain& chain, const Frame& frame, ConstView decoded, const Places& channels,
          const Places& nodes, Random& random, View result) {
  const ModelParts& model = chain.model();
  // A transform that reads other nodes corrects the mean, and the errors join after it.
  const bool is_pointwise = model.transforms.is_pointwise();
  Matrix<double> mean(decoded);
  if (!is_pointwise) model.transforms.list[0]->apply(frame, mean);
  for (std::size_t j = 0; j < result.cols; ++j) {
    result(0, j) = mean(0, j / nodes.size() * frame.nodes + nodes[j % nodes.size()]);
  }
  copy({result.data, result.rows - 1, result.cols, 0}, result.row_range(1, result.rows - 1));

  const std::vector<Places> columns = model.columns(frame.nodes);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const Decoding& decoding = model.outputs[k].decoding;
    Matrix<float> score_errors;
    for (std::size_t c = 0; c < columns[k].size(); ++c) {
      const std::size_t channel = columns[k][c] / frame.nodes;
      if (std::count(channels.begin(), channels.end(), channel) == 0) continue;
      Places places, own_nodes;
      for (std::size_t j = 0; j < nodes.size(); ++j) {
        const std::size_t own = nodes[j] - columns[k][c] % frame.nodes;
        if (own >= decoding.scale.nodes()) continue;
        places.push_back(channel * nodes.size() + j);
        own_nodes.push_back(own);
      }
      const ConstView sizes = chain.scores().variances(k);
      if (score_errors.size() == 0)
        score_errors = draw_score_errors(model.outputs[k], chain.scores(), k, result.rows, random);
      if (places.empty()) continue;
      const Matrix<double> errors = decode_errors(decoding.select({c}, own_nodes), score_errors,
                                                  sizes, frame.spacing, random);
      for (std::size_t n = 0; n < result.rows; ++n) {
        for (std::size_t j = 0; j < places.size(); ++j) result(n, places[j]) += errors(n, j);
      }
    }
  }
  if (model.warp) draw_moving_part(chain, channels, nodes, random, result);
  const bool is_whole = nodes.size() == frame.nodes && std::is_sorted(nodes.begin(), nodes.end());
  model.transforms.apply({frame.spacing, frame.channels, nodes.size(), is_whole}, {result},
                         is_pointwise ? 0 : 1);
}

std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                std::size_t count, std::uint64_t seed, Derived derived,
                                std::span<const double> times) {
  const ModelInfo& info = model.info();
  if (!times.empty()) require_times(info, times);
  if (!times.empty() && !info.is_series()) fail("the draws of a history are at its own times");
  if (times.empty()) times = info.times;
  const std::size_t instants = std::max<std::size_t>(times.size(), 1);
  const std::size_t inputs = info.inputs.size();
  Chain chain(model.parts(), info.grid, 1, derived);
  const std::size_t size = chain.field_size();
  const std::size_t runs = count_runs(info, x) * instants;
  if (static_cast<double>(runs) * static_cast<double>(count) * static_cast<double>(size) >
      limits::kFieldValues) {
    fail(count, " draws of ", runs, " fields are past the limit of ", limits::kFieldValues,
         " values");
  }
  const double spacing = model.parts().spacing(label);
  static_cast<void>(model.parts().extrapolation(x, label));
  Matrix<double> decoded(1, size);
  std::vector<double> result(runs * count * size);
  for (std::size_t run = 0; run < runs && count > 0; ++run) {
    Random random(seed + run / instants);
    if (!times.empty()) chain.set_time(times[run % instants]);
    draw(chain, chain.decode(x.subspan(run / instants * inputs, inputs), spacing, {decoded}),
         decoded, FieldSpace{info}.learned(), consecutive_places(info.grid.nodes()), random,
         {&result[run * count * size], count, size});
  }
  return result;
}

std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                const DrawOptions& options) {
  check_options(options);
  return draw_fields(model, x, label, options.count, options.seed,
                     options.derived ? Derived::all : Derived::as_trained, options.time);
}

}  // namespace ifc
