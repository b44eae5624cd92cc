#include "analysis/draws.hpp"

#include <algorithm>
#include <cmath>

#include "base/options.hpp"
#include "ifc/limits.hpp"
#include "ifc/quantities.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// A last column holds a standard normal, for a decoding's whole term.
Matrix<float> draw_score_errors(const OutputPart& part, ConstView sizes, std::size_t count,
                                Random& random) {
  const Posterior& posterior = part.posterior;
  Matrix<float> errors(count, posterior.shape.scores + 1);
  for (std::size_t n = 0; part.decoding.whole_term < sizes.rows && n < count; ++n)
    errors(n, posterior.shape.scores) = static_cast<float>(random.normal());
  for (std::size_t k = 0; k < sizes.rows; ++k) {
    const Matrix<float>& root = posterior.terms[k].root;
    if (sizes(k, 0) == 0 || root.size() == 0) continue;
    Matrix<float> normals(count, root.rows());
    for (float& value : normals.values()) value = static_cast<float>(random.normal());
    kernels::multiply(normals, root, errors.view().col_range(0, root.cols()),
                      {.alpha = std::sqrt(sizes(k, 0)), .beta = 1});
  }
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
        score_errors = draw_score_errors(model.outputs[k], sizes, result.rows, random);
      if (places.empty()) continue;
      const Matrix<double> errors = decode_errors(decoding.select({c}, own_nodes), score_errors,
                                                  sizes, frame.spacing, random);
      for (std::size_t n = 0; n < result.rows; ++n) {
        for (std::size_t j = 0; j < places.size(); ++j) result(n, places[j]) += errors(n, j);
      }
    }
  }
  const bool is_whole = nodes.size() == frame.nodes && std::is_sorted(nodes.begin(), nodes.end());
  model.transforms.apply({frame.spacing, frame.channels, nodes.size(), is_whole}, {result},
                         is_pointwise ? 0 : 1);
}

std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                std::size_t count, std::uint64_t seed, Derived derived) {
  const ModelInfo& info = model.info();
  const std::size_t inputs = info.inputs.size();
  Chain chain(model.parts(), info.grid, 1, derived);
  const std::size_t size = chain.field_size();
  const std::size_t runs = count_runs(info, x);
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
    Random random(seed + run);
    draw(chain, chain.decode(x.subspan(run * inputs, inputs), spacing, {decoded}), decoded,
         FieldSpace{info}.learned(), consecutive_places(info.grid.nodes()), random,
         {&result[run * count * size], count, size});
  }
  return result;
}

std::vector<double> draw_fields(const Model& model, std::span<const double> x, double label,
                                const DrawOptions& options) {
  check_options(options);
  return draw_fields(model, x, label, options.count, options.seed,
                     options.derived ? Derived::all : Derived::as_trained);
}

}  // namespace ifc
