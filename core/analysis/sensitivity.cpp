#include "ifc/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "analysis/query_text.hpp"
#include "analysis/sobol_samples.hpp"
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

/// Of a series, the middles of some equal stretches of its steps. Otherwise any one time.
std::vector<double> sampled_times(const ModelInfo& info) {
  constexpr std::size_t kMaxTimes = 12;
  std::vector<double> times(std::clamp<std::size_t>(info.times.size(), 1, kMaxTimes));
  for (std::size_t k = 0; k < times.size() && info.is_series(); ++k)
    times[k] = info.times[(2 * k + 1) * info.times.size() / (2 * times.size())];
  return times;
}

/// The same outputs at each of those times in turn. `evaluate` takes a time first, and at most
/// `batch` runs.
Outputs at_sampled_times(const ModelInfo& info, const Places& groups, std::size_t batch,
                         std::function<void(double, std::span<const double>, View)> evaluate) {
  const std::vector<double> times = sampled_times(info);
  Places all;
  for (std::size_t k = 0; k < times.size(); ++k)
    all.insert(all.end(), groups.begin(), groups.end());
  return {all, [=, inputs = info.inputs.size(), width = groups.size(),
                evaluate = std::move(evaluate)](std::span<const double> x, View y) {
            parallel_blocks(nullptr, y.rows, batch, [&](std::size_t first, std::size_t count) {
              for (std::size_t k = 0; k < times.size(); ++k)
                evaluate(times[k], x.subspan(first * inputs, count * inputs),
                         y.block(first, k * width, count, width));
            });
          }};
}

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
  return at_sampled_times(
      model.info, groups, scores->batch(), [=](double time, std::span<const double> x, View y) {
        scores->set_time(time);
        scores->ask(x, spacing);
        std::size_t column = 0;
        for (const auto& [part, root] : roots) {
          kernels::multiply(scores->means(part).col_range(0, root.cols()), root,
                            y.col_range(column, root.rows()), {.transpose_b = true});
          column += root.rows();
        }
      });
}

/// The learned channels, through the whole chain.
Outputs field_outputs(const ModelParts& model, double label) {
  const std::vector<double> gains = node_gains(model.info);
  const Places learned = FieldSpace{model.info}.learned();
  Places groups;
  for (const std::size_t channel : learned) groups.insert(groups.end(), gains.size(), channel);
  const auto chain = std::make_shared<Chain>(model, model.info.grid, 32, Derived::as_trained);
  return at_sampled_times(
      model.info, groups, kSampleBatch,
      [=, fields = std::vector<double>()](double time, std::span<const double> x, View y) mutable {
        chain->set_time(time);
        const std::size_t nodes = gains.size();
        fields.resize(y.rows * chain->field_size());
        chain->predict<double>(x, label, fields, {});
        for (std::size_t n = 0; n < y.rows; ++n) {
          for (std::size_t c = 0; c < learned.size(); ++c) {
            const double* own = &fields[n * chain->field_size() + learned[c] * nodes];
            kernels::multiply_entries(gains, {own, nodes}, {&y(n, c * nodes), nodes});
          }
        }
      });
}

/// With C as A but for input i from B, first = E (f_B - E f)(f_C - f_A) / V (Saltelli, 2010), and
/// total = E (f_C - f_A)^2 / 2V (Jansen, 1999). A tied input has first = 1 - E (f_D - f_A)^2 / 2V,
/// where D has only that input of A's. Each group that varies counts equally.
class SobolSums {
 public:
  /// The samples must outlive it.
  SobolSums(Outputs outputs, const SobolSamples& x)
      : outputs_(std::move(outputs)),
        x_(x),
        width_(outputs_.groups.size()),
        at_a_(std::clamp<std::size_t>((1U << 18U) / (width_ + 1), 1, kSampleBatch), width_),
        at_b_(at_a_),
        at_c_(at_a_),
        centre_(width_),
        sums_(1 + 2 * x.a.cols(), width_) {
    // Any constant may stand for E f, and one near it adds little noise.
    const std::size_t centred = std::min(x.a.rows(), kSampleBatch);
    for (std::size_t n = 0; n < centred; ++n) {
      evaluate(x.b.view().row_range(n, 1), at_b_);
      kernels::axpy(1 / static_cast<double>(centred), at_b_.row(0), centre_);
    }
  }

  [[nodiscard]] std::size_t samples_done() const { return done_; }
  /// f_A, if that is one number.
  [[nodiscard]] std::span<double> values() { return values_; }

  void add_batch() {
    const ConstView a = x_.a.view().row_range(done_, std::min(at_a_.rows(), x_.a.rows() - done_));
    const ConstView b = x_.b.view().row_range(done_, a.rows);
    const std::size_t first = std::exchange(done_, done_ + a.rows);
    evaluate(a, at_a_);
    evaluate(b, at_b_);
    for (std::size_t n = 0; n < a.rows; ++n) {
      if (width_ == 1) values_.push_back(at_a_(n, 0));
      for (std::size_t j = 0; j < width_; ++j) {
        sums_(0, j) += (at_a_(n, j) - at_b_(n, j)) * (at_a_(n, j) - at_b_(n, j)) / 2;
        at_b_(n, j) -= centre_[j];
      }
    }
    for (std::size_t i = 0; i < a.cols; ++i) {
      evaluate(x_.with_other(i, first, a.rows), at_c_);
      const bool is_tied = x_.is_tied(i);
      for (std::size_t n = 0; n < a.rows; ++n) {
        for (std::size_t j = 0; j < width_; ++j) {
          const double change = at_c_(n, j) - at_a_(n, j);
          sums_(1 + 2 * i, j) += is_tied ? 0 : at_b_(n, j) * change;
          sums_(2 + 2 * i, j) += change * change / 2;
        }
      }
      if (!is_tied) continue;
      evaluate(x_.with_only(i, first, a.rows), at_c_);
      for (std::size_t n = 0; n < a.rows; ++n) {
        for (std::size_t j = 0; j < width_; ++j) {
          sums_(1 + 2 * i, j) += (std::pow(at_a_(n, j) - centre_[j] - at_b_(n, j), 2) -
                                  std::pow(at_a_(n, j) - at_c_(n, j), 2)) /
                                 2;
        }
      }
    }
  }

  void write_indices(Sensitivity& result) const {
    const Places& groups = outputs_.groups;
    std::vector<double> variances(width_ == 0 ? 0 : groups.back() + 1);
    for (std::size_t j = 0; j < width_; ++j) variances[groups[j]] += sums_(0, j);
    const auto varying = static_cast<double>(
        std::count_if(variances.begin(), variances.end(), [](double sum) { return sum > 0; }));
    const auto share = [&](std::size_t row) {
      double sum = 0;
      for (std::size_t j = 0; j < width_; ++j) {
        const double variance = variances[groups[j]];
        sum += variance > 0 ? sums_(row, j) / variance / varying : 0;
      }
      return sum;
    };
    for (std::size_t i = 0; i < x_.a.cols(); ++i) {
      result.total.push_back(std::min(share(2 + 2 * i), 1.0));
      result.first.push_back(
          std::clamp(share(1 + 2 * i), 0.0, x_.is_tied(i) ? 1 : result.total.back()));
    }
  }

 private:
  void evaluate(ConstView runs, Matrix<double>& y) const {
    outputs_.evaluate({runs.data, runs.rows * runs.cols}, y.view().row_range(0, runs.rows));
  }

  Outputs outputs_;
  const SobolSamples& x_;
  std::size_t width_;
  Matrix<double> at_a_, at_b_, at_c_;
  std::vector<double> centre_, values_;
  Matrix<double> sums_;  ///< The rows are the variance, and then each input's two parts of it.
  std::size_t done_ = 0;
};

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

/// A step to prepare the outputs, and one for each batch of samples.
class SensitivityJob final : public Job<Sensitivity> {
 public:
  SensitivityJob(const Model& model, const SensitivityOptions& options, std::optional<double> label)
      : model_(model),
        result_{options.quantity, label.value_or(model.info().finest_label()),
                names_of(model.info().inputs)},
        x_(draw_samples(options)) {
    result_.extrapolation = model.parts().extrapolation(x_.a.values(), result_.label);
  }

  bool step() override {
    if (!sums_) return sums_.emplace(outputs(), x_), true;
    if (sums_->samples_done() == result_.samples) return false;
    sums_->add_batch();
    if (sums_->samples_done() < result_.samples) return true;
    sums_->write_indices(result_);
    if (quantity_) result_.spread = spread_of(*quantity_, x_.a, sums_->values(), result_.label);
    return false;
  }

  [[nodiscard]] double fraction() const override {
    return sums_ ? static_cast<double>(sums_->samples_done()) / static_cast<double>(result_.samples)
                 : 0;
  }

 private:
  Sensitivity take_result() override { return std::move(result_); }

  SobolSamples draw_samples(const SensitivityOptions& options) {
    check_options(options);
    const ModelInfo& info = model_.info();
    InputSpace space = asked_space(model_.parts().input_space(), options.ranges, options.where);
    for (std::size_t i = 0; i < space.inputs.size(); ++i) {
      result_.low.push_back(ends_of(space.inputs[i])[0]);
      result_.high.push_back(ends_of(space.inputs[i])[1]);
      result_.ranges.push_back(space.inputs[i]);
      if (space.is_tied(i)) result_.tied.push_back(space.inputs[i].name);
    }
    if (!options.quantity.empty()) quantity_.emplace(model_, Names{options.quantity});
    if (quantity_) result_.unit = quantity_->captions()[0].unit;
    if (quantity_ && !quantity_->times().empty()) {
      fail("the quantity ", in_quotes(options.quantity),
           " changes in time: give it one, as t=1, or take max(...) or mean(...) of it");
    }
    const std::size_t channels = quantity_ ? 1 : FieldSpace{info}.learned().size();
    // An instant of a series takes a tenth of a posterior, beside any field.
    const std::size_t instants = !info.is_series() ? 1
                                 : quantity_       ? info.times.size()
                                                   : sampled_times(info).size();
    const std::size_t formed =
        instants * ((is_linear() ? 0 : info.grid.nodes() * channels) + (instants > 1 ? 100 : 0));
    result_.samples = options.samples > 0 ? options.samples : usual_samples(info, formed);
    return {std::move(space), result_.samples, options.seed};
  }

  [[nodiscard]] bool is_linear() const {
    if (quantity_) return quantity_->is_linear(result_.label);
    const ModelParts& parts = model_.parts();
    const Places learned = FieldSpace{parts.info}.learned();
    const double spacing = parts.spacing(result_.label);
    return std::all_of(learned.begin(), learned.end(),
                       [&](std::size_t c) { return parts.effect(c, spacing) == Effect::none; });
  }

  Outputs outputs() {
    const ModelParts& parts = model_.parts();
    if (!quantity_) {
      return is_linear() ? fused_outputs(parts, parts.spacing(result_.label))
                         : field_outputs(parts, result_.label);
    }
    return {{0}, [this, &quantity = *quantity_](std::span<const double> at, View y) {
              const Extrapolation own = quantity.predict(at, result_.label, {y.data, y.rows});
              result_.extrapolation.points_outside = own.points_outside;
              result_.extrapolation.times_outside += own.times_outside;
              if (!std::isfinite(kernels::dot({y.data, y.rows}, {y.data, y.rows})))
                fail("the quantity ", in_quotes(result_.quantity),
                     " is not finite everywhere in the ranges; narrow them");
            }};
  }

  Model model_;
  Sensitivity result_;
  std::optional<Quantities> quantity_;
  SobolSamples x_;
  std::optional<SobolSums> sums_;
};

}  // namespace

JobOf<Sensitivity> start_sensitivity(const Model& model, const SensitivityOptions& options,
                                     std::optional<double> label) {
  return std::make_unique<SensitivityJob>(model, options, label);
}

Sensitivity sensitivity(const Model& model, const SensitivityOptions& options,
                        std::optional<double> label) {
  return SensitivityJob(model, options, label).finish();
}

}  // namespace ifc
