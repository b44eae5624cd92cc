#include "ifc/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/query_text.hpp"
#include "base/options.hpp"
#include "data/match_names.hpp"
#include "ifc/quantities.hpp"
#include "model/chain.hpp"
#include "numerics/dense.hpp"
#include "space/quadrature.hpp"

namespace ifc {
namespace {

/// Outputs whose squares sum, within each group, to what the indices divide up.
struct Outputs {
  Places groups;  ///< Of each output.
  std::function<void(std::span<const double> x, View y)> evaluate;
};

constexpr std::size_t kSampleBatch = 64;

/// A node's value counts with the root of its volume.
std::vector<double> node_gains(const ModelInfo& info) {
  const Grid& grid = info.grid;
  std::vector<double> gains = grid.unstructured() && grid.cells.empty()
                                  ? std::vector(grid.nodes(), 1.0)
                                  : quadrature_weights(grid, info.centering);
  // The corners of quadratic cells may have negative weights.
  for (double& gain : gains) gain = std::sqrt(std::abs(gain));
  return gains;
}

/// Of the fields that the scores' unit vectors make in channel c of a decoding.
Matrix<double> gram_matrix(const Decoding& decoding, std::size_t c, double spacing,
                           std::span<const double> gains) {
  const std::size_t rank = decoding.basis.rows.rows();
  Matrix<double> gram(rank, rank);
  for (std::size_t first = 0; first < gains.size(); first += kNodeBlock) {
    Matrix<double> block(rank, std::min(kNodeBlock, gains.size() - first));
    const Decoding own = decoding.select({c}, consecutive_places(block.cols(), first));
    Decoder decoder(own, 0);
    for (std::size_t k = 0; k < rank; ++k) {
      decoder.restore(row_span(decoder.basis(spacing), k), spacing, Decoded::change, &block(k, 0));
      kernels::multiply_entries(gains.subspan(first, block.cols()), block.row(k), block.row(k));
    }
    kernels::multiply(block, block, gram, {.transpose_b = true, .beta = 1});
  }
  return gram;
}

/// A linear channel's integrated square is z G z^T for that matrix G, so no field is formed.
Outputs fused_outputs(const ModelParts& model, double spacing) {
  const std::vector<double> gains = node_gains(model.info);
  const std::vector<Places> columns = model.columns(gains.size());
  std::vector<std::pair<std::size_t, Matrix<double>>> roots;
  Places groups;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const Decoding& decoding = model.outputs[k].decoding;
    for (std::size_t c = 0; c < columns[k].size(); ++c) {
      const auto own =
          std::span(gains).subspan(columns[k][c] % gains.size(), decoding.scale.nodes());
      roots.emplace_back(k, semidefinite_root(gram_matrix(decoding, c, spacing, own), 1e-10));
      groups.insert(groups.end(), roots.back().second.rows(), columns[k][c] / gains.size());
    }
  }
  const auto scores = std::make_shared<Scores>(model.encoding, model.outputs, kSampleBatch);
  return {groups, [=](std::span<const double> x, View y) {
            scores->ask(x, spacing);
            std::size_t column = 0;
            for (const auto& [part, root] : roots) {
              kernels::multiply(scores->means(part).col_range(0, root.cols()), root,
                                y.col_range(column, root.rows()), {.transpose_b = true});
              column += root.rows();
            }
          }};
}

/// The learned channels, through the whole chain.
Outputs field_outputs(const ModelParts& model, double label) {
  const std::vector<double> gains = node_gains(model.info);
  const Places learned = FieldSpace{model.info}.learned();
  Places groups;
  for (const std::size_t channel : learned) groups.insert(groups.end(), gains.size(), channel);
  const auto chain = std::make_shared<Chain>(model, model.info.grid, 32, Derived::as_trained);
  return {groups, [=, fields = std::vector<double>()](std::span<const double> x, View y) mutable {
            const std::size_t nodes = gains.size();
            fields.resize(y.rows * chain->field_size());
            chain->predict<double>(x, label, fields, {});
            for (std::size_t n = 0; n < y.rows; ++n) {
              for (std::size_t c = 0; c < learned.size(); ++c) {
                const double* own = &fields[n * chain->field_size() + learned[c] * nodes];
                kernels::multiply_entries(gains, {own, nodes}, {&y(n, c * nodes), nodes});
              }
            }
          }};
}

/// Of two independent samples A and B of the inputs.
struct SamplePair {
  SamplePair(const InputSpace& space, std::size_t count, std::uint64_t seed)
      : a(count, space.inputs.size()), b(a) {
    const Matrix<double> shares = even_points(count, 2 * a.cols(), seed);
    for (std::size_t j = 0; j < a.size(); ++j) {
      a.values()[j] = space.at(j % a.cols(), shares.values()[2 * j]);
      b.values()[j] = space.at(j % a.cols(), shares.values()[2 * j + 1]);
    }
  }

  Matrix<double> a, b;
};

/// With C as A but for input i from B, first = E (f_B - E f)(f_C - f_A) / V (Saltelli, 2010), and
/// total = E (f_C - f_A)^2 / 2V (Jansen, 1999). Each group that varies counts equally. Returns f_A,
/// if that is one number.
std::vector<double> add_indices(const Outputs& outputs, const SamplePair& x, Sensitivity& result) {
  const std::size_t count = x.a.rows();
  const std::size_t inputs = x.a.cols();
  const std::size_t width = outputs.groups.size();
  const std::size_t batch = std::clamp<std::size_t>((1U << 18U) / (width + 1), 1, kSampleBatch);
  Matrix<double> at_a(batch, width), at_b(at_a), at_c(at_a);
  const auto evaluate = [&](ConstView runs, Matrix<double>& y) {
    outputs.evaluate({runs.data, runs.rows * inputs}, y.view().row_range(0, runs.rows));
  };
  // Any constant may stand for E f, and one near it adds little noise.
  std::vector<double> centre(width);
  const std::size_t centred = std::min(count, kSampleBatch);
  for (std::size_t n = 0; n < centred; ++n) {
    evaluate(x.b.view().row_range(n, 1), at_b);
    kernels::axpy(1 / static_cast<double>(centred), at_b.row(0), centre);
  }

  // The rows are the variance, and then each input's two parts of it.
  Matrix<double> sums(1 + 2 * inputs, width);
  std::vector<double> values;
  for (std::size_t first = 0; first < count; first += batch) {
    const ConstView a = x.a.view().row_range(first, std::min(batch, count - first));
    const ConstView b = x.b.view().row_range(first, a.rows);
    evaluate(a, at_a);
    evaluate(b, at_b);
    for (std::size_t n = 0; n < a.rows; ++n) {
      if (width == 1) values.push_back(at_a(n, 0));
      for (std::size_t j = 0; j < width; ++j) {
        sums(0, j) += (at_a(n, j) - at_b(n, j)) * (at_a(n, j) - at_b(n, j)) / 2;
        at_b(n, j) -= centre[j];
      }
    }
    for (std::size_t i = 0; i < inputs; ++i) {
      Matrix<double> mixed(a);
      copy(b.col_range(i, 1), mixed.view().col_range(i, 1));
      evaluate(mixed, at_c);
      for (std::size_t n = 0; n < a.rows; ++n) {
        for (std::size_t j = 0; j < width; ++j) {
          const double change = at_c(n, j) - at_a(n, j);
          sums(1 + 2 * i, j) += at_b(n, j) * change;
          sums(2 + 2 * i, j) += change * change / 2;
        }
      }
    }
  }

  std::vector<double> variances(width == 0 ? 0 : outputs.groups.back() + 1);
  for (std::size_t j = 0; j < width; ++j) variances[outputs.groups[j]] += sums(0, j);
  const auto varying = static_cast<double>(
      std::count_if(variances.begin(), variances.end(), [](double sum) { return sum > 0; }));
  const auto share = [&](std::size_t row) {
    double sum = 0;
    for (std::size_t j = 0; j < width; ++j) {
      const double variance = variances[outputs.groups[j]];
      sum += variance > 0 ? sums(row, j) / variance / varying : 0;
    }
    return sum;
  };
  for (std::size_t i = 0; i < inputs; ++i) {
    result.total.push_back(std::min(share(2 + 2 * i), 1.0));
    result.first.push_back(std::clamp(share(1 + 2 * i), 0.0, result.total.back()));
  }
  return values;
}

Spread spread_of(Quantities& quantity, const Matrix<double>& x, std::span<double> values,
                 double label) {
  constexpr std::size_t kRunsForError = 32;
  const auto count = static_cast<double>(values.size());
  Spread spread{mean(values)};
  for (const double value : values) spread.deviation += std::pow(value - spread.mean, 2) / count;
  spread.deviation = std::sqrt(spread.deviation);
  std::sort(values.begin(), values.end());
  spread.lower = values[values.size() / 40];
  spread.upper = values[values.size() - 1 - values.size() / 40];
  std::vector<double> deviations(std::min(kRunsForError, values.size()));
  quantity.predict(x.values().first(deviations.size() * x.cols()), label,
                   values.first(deviations.size()), deviations);
  spread.error =
      std::sqrt(kernels::dot(deviations, deviations) / static_cast<double>(deviations.size()));
  return spread;
}

/// As many as give the indices to about 0.01, unless that would take more than some seconds.
std::size_t usual_samples(const ModelInfo& info, std::size_t values_formed) {
  constexpr double kMaxNodeValues = 3e8;
  constexpr double kNodesForAPosterior = 1000;
  const double each = kNodesForAPosterior + static_cast<double>(values_formed);
  return static_cast<std::size_t>(std::clamp(
      kMaxNodeValues / each / static_cast<double>(info.inputs.size() + 2), 256.0, 8192.0));
}

}  // namespace

Sensitivity sensitivity(const Model& model, const SensitivityOptions& options,
                        std::optional<double> label) {
  check_options(options);
  const ModelInfo& info = model.info();
  Sensitivity result{options.quantity, label.value_or(info.finest_label()), names_of(info.inputs)};
  const std::vector<InputInfo> ranges = input_ranges(info, options.ranges);
  for (const InputInfo& range : ranges) {
    result.low.push_back(range.low);
    result.high.push_back(range.high);
  }
  std::optional<Quantities> quantity;
  if (!options.quantity.empty()) quantity.emplace(model, Names{options.quantity});
  const ModelParts& parts = model.parts();
  const double spacing = parts.spacing(result.label);
  const Places learned = FieldSpace{info}.learned();
  const bool is_linear = quantity ? quantity->is_linear(result.label)
                                  : std::all_of(learned.begin(), learned.end(), [&](std::size_t c) {
                                      return parts.transforms.effect(c, spacing) == Effect::none;
                                    });
  const std::size_t formed = is_linear ? 0 : info.grid.nodes() * (quantity ? 1 : learned.size());
  result.samples = options.samples > 0 ? options.samples : usual_samples(info, formed);
  const SamplePair x({ranges}, result.samples, options.seed);
  result.extrapolation = parts.extrapolation(x.a.values(), result.label);

  if (!quantity) {
    add_indices(is_linear ? fused_outputs(parts, spacing) : field_outputs(parts, result.label), x,
                result);
    return result;
  }
  const auto evaluate = [&](std::span<const double> at, View y) {
    result.extrapolation.points_outside =
        quantity->predict(at, result.label, {y.data, y.rows}).points_outside;
  };
  std::vector<double> values = add_indices({{0}, evaluate}, x, result);
  result.spread = spread_of(*quantity, x.a, values, result.label);
  return result;
}

}  // namespace ifc
