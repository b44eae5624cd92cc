#include <algorithm>
#include <cmath>
#include <type_traits>

#include "encoding/packed_basis.hpp"
#include "ifc/model.hpp"
#include "kernels/kernels.hpp"
#include "mesh/transfer.hpp"
#include "model/band.hpp"
#include "model/query.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

/// Batches of large fields are cut short, to keep the scratch memory near this many values.
constexpr std::size_t kMostBatchValues = std::size_t{1} << 21U;

}  // namespace

class Workspace::State {
 public:
  State(const Model& model, const Grid& output, std::size_t batch)
      : model_(model),
        parts_(model.parts()),
        transfer_(parts_.info.grid, output, parts_.info.centering),
        channels_(parts_.info.channel_count()),
        nodes_(parts_.info.grid.nodes()),
        output_nodes_(output.nodes()),
        batch_(std::max<std::size_t>(1, std::min(batch, kMostBatchValues / (channels_ * nodes_)))),
        posterior_(parts_.posterior, batch_),
        basis_(parts_.decoding.basis),
        band_(parts_.posterior, parts_.decoding),
        x_(batch_, parts_.info.inputs.size()),
        scores_(batch_, parts_.posterior.shape.scores),
        fields_(batch_, channels_ * nodes_),
        physical_(transfer_.is_identity() ? 0 : nodes_),
        moved_(transfer_.is_identity() ? 0 : output_nodes_),
        scratch_(transfer_.scratch_size()) {
    const Basis& basis = parts_.decoding.basis;
    if (!transfer_.is_identity() || !PackedBasis::suits(basis)) return;
    for (std::size_t c = 0; c < channels_; ++c) {
      packed_.emplace_back(basis.rows.view().col_range(c * nodes_, nodes_));
    }
  }

  [[nodiscard]] std::size_t field_size() const { return channels_ * output_nodes_; }

  template <class Real>
  Extrapolation predict(std::span<const double> x, double label, std::span<Real> y,
                        std::span<Real> deviation) {
    const std::size_t runs = count_runs(x.size(), y.size(), deviation.size());
    const double spacing = query_spacing(parts_, label);
    const Extrapolation extrapolation = find_extrapolation(parts_.info, x, label);
    for (std::size_t first = 0; first < runs; first += batch_) {
      const std::size_t count = std::min(batch_, runs - first);
      const View scaled = x_.view().row_range(0, count);
      parts_.encoding.scale_inputs(x.subspan(first * scaled.cols), scaled);
      parts_.encoding.drift.align(spacing, scaled);
      std::copy_n(posterior_.mean(scaled, spacing).data, count * scores_.cols(), scores_.data());
      write_fields(scores_.view().row_range(0, count), spacing, y.subspan(first * field_size()));
      if (deviation.empty()) continue;
      const ConstView variances = posterior_.variances(scaled, spacing);
      for (std::size_t n = 0; n < count; ++n) {
        write_deviation(band_.node_variances(variances.col_range(n, 1), basis_, spacing), spacing,
                        deviation.subspan((first + n) * field_size(), field_size()));
      }
    }
    return extrapolation;
  }

 private:
  [[nodiscard]] std::size_t count_runs(std::size_t x, std::size_t y, std::size_t deviation) const {
    if (x % x_.cols() != 0) {
      fail("the model takes ", x_.cols(), " inputs a run, but the query has ", x, " values");
    }
    const std::size_t runs = x / x_.cols();
    const std::size_t wanted = runs * field_size();
    if (y != wanted || (deviation != 0 && deviation != wanted)) {
      fail(runs, " fields of ", field_size(), " values need an output of ", wanted, ", not ",
           y != wanted ? y : deviation);
    }
    return runs;
  }

  [[nodiscard]] kernels::Units units(std::size_t channel, double spacing) const {
    return parts_.decoding.scale.units(channel, spacing);
  }

  /// Floats on the trained grid come straight out of the product.
  void write_fields(ConstFloatView scores, double spacing, std::span<float> y) {
    if (!transfer_.is_identity()) return write_fields<float>(scores, spacing, y);
    const FloatView fields{y.data(), scores.rows, field_size()};
    for (std::size_t c = 0; c < channels_; ++c) {
      if (scores.rows == 1 && !packed_.empty()) {
        packed_[c].multiply(row_span(scores, 0), units(c, spacing), y.subspan(c * nodes_));
        continue;
      }
      kernels::multiply_in_units(scores, basis_.at(spacing).col_range(c * nodes_, nodes_),
                                 units(c, spacing), fields.col_range(c * nodes_, nodes_));
    }
  }

  template <class Real>
  void write_fields(ConstFloatView scores, double spacing, std::span<Real> y) {
    kernels::multiply(scores, basis_.at(spacing), fields_.view().row_range(0, scores.rows));
    for (std::size_t i = 0; i < scores.rows * channels_; ++i) {
      const std::span<const float> field = fields_.values().subspan(i * nodes_, nodes_);
      const std::span<Real> channel = y.subspan(i * output_nodes_, output_nodes_);
      if constexpr (std::is_same_v<Real, double>) {
        if (transfer_.is_identity()) {
          kernels::restore_units(units(i % channels_, spacing), field, channel);
          continue;
        }
      }
      kernels::restore_units(units(i % channels_, spacing), field, physical_);
      transfer_.apply(physical_, moved_, scratch_);
      std::copy(moved_.begin(), moved_.end(), channel.begin());
    }
  }

  template <class Real>
  void write_deviation(std::span<double> variances, double spacing, std::span<Real> deviation) {
    kernels::sqrt(variances, variances);
    for (std::size_t c = 0; c < channels_; ++c) {
      std::span<double> values = variances.subspan(c * nodes_, nodes_);
      if (!transfer_.is_identity()) {
        transfer_.apply(values, moved_, scratch_);
        values = moved_;
      }
      // Interpolation can overshoot below zero beside a sharp peak.
      const double unit = units(c, spacing).b;
      std::transform(values.begin(), values.end(), &deviation[c * output_nodes_],
                     [unit](double value) { return static_cast<Real>(unit * std::abs(value)); });
    }
  }

  Model model_;
  const ModelParts& parts_;
  Transfer transfer_;
  std::size_t channels_;
  std::size_t nodes_;
  std::size_t output_nodes_;
  std::size_t batch_;
  PosteriorEvaluator posterior_;
  BasisEvaluator basis_;
  std::vector<PackedBasis> packed_;  ///< Of each channel, or none.
  Band band_;
  Matrix<double> x_;
  Matrix<float> scores_;
  Matrix<float> fields_;
  std::vector<double> physical_;
  std::vector<double> moved_;
  std::vector<double> scratch_;
};

Workspace::Workspace(const Model& model, std::size_t batch)
    : Workspace(model, model.info().grid, batch) {}
Workspace::Workspace(const Model& model, const Grid& output, std::size_t batch)
    : state_(std::make_unique<State>(model, output, batch)) {}
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

std::size_t Workspace::field_size() const { return state_->field_size(); }

Extrapolation Workspace::predict(std::span<const double> x, double label, std::span<double> y,
                                 std::span<double> deviation) {
  return state_->predict(x, label, y, deviation);
}

Extrapolation Workspace::predict(std::span<const double> x, double label, std::span<float> y,
                                 std::span<float> deviation) {
  return state_->predict(x, label, y, deviation);
}

std::vector<double> predict(const Model& model, std::span<const double> x,
                            std::optional<double> label) {
  Workspace workspace(model);
  std::vector<double> y(x.size() / model.info().inputs.size() * workspace.field_size());
  workspace.predict(x, label.value_or(model.info().finest_label()), y);
  return y;
}

}  // namespace ifc
