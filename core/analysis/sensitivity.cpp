#include "ifc/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/ranges.hpp"
#include "analysis/scores.hpp"
#include "base/options.hpp"
#include "data/match_names.hpp"
#include "ifc/quantities.hpp"
#include "model/derived_channels.hpp"
#include "model/query.hpp"
#include "numerics/dense.hpp"
#include "space/quadrature.hpp"

namespace ifc {
namespace {

/// Outputs whose squares sum, within each group, to what the indices divide up.
struct Outputs {
  std::vector<std::size_t> groups;  ///< Of each output.
  std::function<void(const Matrix<double>& x, Matrix<double>& y)> evaluate;
};

/// A channel's integrated square is z G z^T for its basis's Gram matrix G, so no field is formed.
class FieldOutputs {
 public:
  FieldOutputs(const ModelParts& model, double spacing) : scores_(model, 64), spacing_(spacing) {
    const Grid& grid = model.info.grid;
    const std::vector<double> volumes = grid.unstructured() && grid.cells.empty()
                                            ? std::vector(grid.nodes(), 1.0)
                                            : quadrature_weights(grid, model.info.centering);
    for (std::size_t channel = 0; channel < learned_channel_count(model.info); ++channel) {
      for (const ChannelStretch& stretch : stretches_of(model, channel)) {
        roots_.emplace_back(stretch.part, semidefinite_root(gram(model, stretch, volumes), 1e-10));
        groups.insert(groups.end(), roots_.back().second.rows(), channel);
      }
    }
  }

  void operator()(const Matrix<double>& x, Matrix<double>& y) {
    for (std::size_t first = 0; first < x.rows(); first += scores_.batch()) {
      const std::size_t count = std::min(scores_.batch(), x.rows() - first);
      scores_.ask(x.values().subspan(first * x.cols(), count * x.cols()), spacing_);
      std::size_t column = 0;
      for (const auto& [part, root] : roots_) {
        kernels::multiply(scores_.means(part).col_range(0, root.cols()), root,
                          y.view().block(first, column, count, root.rows()), {.transpose_b = true});
        column += root.rows();
      }
    }
  }

  std::vector<std::size_t> groups;

 private:
  [[nodiscard]] Matrix<double> gram(const ModelParts& model, const ChannelStretch& stretch,
                                    std::span<const double> volumes) const {
    const Decoding& decoding = model.outputs[stretch.part].decoding;
    const kernels::Units units = decoding.scale.units(stretch.channel, spacing_);
    BasisEvaluator basis(decoding.basis);
    const ConstFloatView rows = basis.at(spacing_).col_range(stretch.first_output(), stretch.nodes);
    Matrix<double> result(rows.rows, rows.rows);
    for (std::size_t first = 0; first < rows.cols; first += kNodeBlock) {
      Matrix<double> block(rows.col_range(first, std::min(kNodeBlock, rows.cols - first)));
      for (std::size_t j = 0; j < block.cols(); ++j) {
        // The corners of quadratic cells may have negative weights.
        const double gain = units.b * units.weight[first + j] *
                            std::sqrt(std::abs(volumes[stretch.first_node + first + j]));
        for (std::size_t k = 0; k < block.rows(); ++k) block(k, j) *= gain;
      }
      kernels::multiply(block, block, result, {.transpose_b = true, .beta = 1});
    }
    return result;
  }

  Scores scores_;
  double spacing_;
  std::vector<std::pair<std::size_t, Matrix<double>>> roots_;
};

/// Of two independent samples A and B of the inputs.
struct SamplePair {
  SamplePair(const std::vector<NamedRange>& ranges, std::size_t count, std::uint64_t seed)
      : a(count, ranges.size()), b(a) {
    const Matrix<double> shares = even_points(count, 2 * ranges.size(), seed);
    for (std::size_t n = 0; n < count; ++n) {
      for (std::size_t i = 0; i < ranges.size(); ++i) {
        a(n, i) = ranges[i].at(shares(n, 2 * i));
        b(n, i) = ranges[i].at(shares(n, 2 * i + 1));
      }
    }
  }

  Matrix<double> a, b;
};

/// With C as A but for input i from B, first = E (f_B - E f)(f_C - f_A) / V (Saltelli, 2010), and
/// total = E (f_C - f_A)^2 / 2V (Jansen, 1999). Each group that varies counts equally. Returns f_A.
Matrix<double> add_indices(const Outputs& outputs, const SamplePair& x, Sensitivity& result) {
  const std::size_t count = x.a.rows();
  const std::size_t width = outputs.groups.size();
  Matrix<double> at_a(count, width), at_b(at_a), at_c(at_a);
  outputs.evaluate(x.a, at_a);
  outputs.evaluate(x.b, at_b);
  std::vector<double> means(width);
  kernels::add_rows(at_b, means);
  kernels::scale(1 / static_cast<double>(count), means, means);
  std::vector<double> squares(width == 0 ? 0 : outputs.groups.back() + 1);
  for (std::size_t n = 0; n < count; ++n) {
    for (std::size_t j = 0; j < width; ++j)
      squares[outputs.groups[j]] += std::pow(at_a(n, j) - at_b(n, j), 2) / 2;
  }
  const auto varying = static_cast<double>(
      std::count_if(squares.begin(), squares.end(), [](double sum) { return sum > 0; }));

  for (std::size_t i = 0; i < x.a.cols(); ++i) {
    Matrix<double> mixed = x.a;
    copy(x.b.view().col_range(i, 1), mixed.view().col_range(i, 1));
    outputs.evaluate(mixed, at_c);
    double first = 0;
    double total = 0;
    for (std::size_t n = 0; n < count; ++n) {
      for (std::size_t j = 0; j < width; ++j) {
        const double square = squares[outputs.groups[j]];
        const double change = at_c(n, j) - at_a(n, j);
        first += square > 0 ? (at_b(n, j) - means[j]) * change / square / varying : 0;
        total += square > 0 ? change * change / 2 / square / varying : 0;
      }
    }
    result.total.push_back(std::min(total, 1.0));
    result.first.push_back(std::clamp(first, 0.0, result.total.back()));
  }
  return at_a;
}

Spread spread_of(Quantities& quantity, const Matrix<double>& x, std::span<double> values,
                 double label) {
  constexpr std::size_t kRunsForError = 32;
  const auto count = static_cast<double>(values.size());
  Spread spread{std::reduce(values.begin(), values.end()) / count};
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
std::size_t usual_samples(const ModelInfo& info, bool forms_fields) {
  constexpr double kMostNodeValues = 3e8;
  constexpr double kNodesForAPosterior = 1000;
  const double each =
      kNodesForAPosterior + (forms_fields ? static_cast<double>(info.grid.nodes()) : 0);
  return static_cast<std::size_t>(std::clamp(
      kMostNodeValues / each / static_cast<double>(info.inputs.size() + 2), 256.0, 8192.0));
}

}  // namespace

Sensitivity sensitivity(const Model& model, const SensitivityOptions& options,
                        std::optional<double> label) {
  check_options(options);
  const ModelInfo& info = model.info();
  Sensitivity result{options.quantity, label.value_or(info.finest_label()), names_of(info.inputs)};
  const std::vector<NamedRange> ranges = input_ranges(info, options.ranges);
  for (const NamedRange& range : ranges) {
    result.low.push_back(range.low);
    result.high.push_back(range.high);
  }
  std::optional<Quantities> quantity;
  if (!options.quantity.empty()) quantity.emplace(model, Names{options.quantity});
  result.samples = options.samples > 0
                       ? options.samples
                       : usual_samples(info, quantity && !quantity->is_linear(result.label));
  const SamplePair x(ranges, result.samples, options.seed);
  result.extrapolation = find_extrapolation(info, x.a.values(), result.label);

  if (!quantity) {
    FieldOutputs field(model.parts(), query_spacing(model.parts(), result.label));
    add_indices({field.groups, std::ref(field)}, x, result);
    return result;
  }
  const auto evaluate = [&](const Matrix<double>& at, Matrix<double>& y) {
    result.extrapolation.points_outside =
        quantity->predict(at.values(), result.label, y.values()).points_outside;
  };
  Matrix<double> values = add_indices({{0}, evaluate}, x, result);
  result.spread = spread_of(*quantity, x.a, values.values(), result.label);
  return result;
}

}  // namespace ifc
