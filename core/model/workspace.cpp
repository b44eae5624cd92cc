#include <algorithm>
#include <cmath>
#include <type_traits>

#include "encoding/packed_basis.hpp"
#include "ifc/model.hpp"
#include "kernels/kernels.hpp"
#include "mesh/transfer.hpp"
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
        evaluator_(parts_.surrogate->evaluator(batch_)),
        band_(parts_.band),
        x_(batch_, parts_.info.inputs.size()),
        fields_(batch_, channels_ * nodes_),
        variance_(channels_ * nodes_),
        physical_(transfer_.is_identity() ? 0 : nodes_),
        moved_(transfer_.is_identity() ? 0 : output_nodes_),
        scratch_(transfer_.scratch_size()) {
    // IFC-ODE2's basis moves with the mesh.
    if (transfer_.is_identity() && parts_.info.kind != ModelKind::ode2) pack_basis();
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
      parts_.scaling.scale_inputs(x.subspan(first * scaled.cols), scaled);
      parts_.scaling.drift.align(spacing, scaled);
      write_fields(scaled, spacing, y.subspan(first * field_size()));
      for (std::size_t n = 0; n < count && !deviation.empty(); ++n) {
        const std::size_t start = (first + n) * field_size();
        band_.evaluate(scaled.row_range(n, 1), spacing, variance_);
        write_deviation(spacing, deviation.subspan(start, field_size()));
      }
    }
    return extrapolation;
  }

 private:
  void pack_basis() {
    const ConstFloatView basis = evaluator_->factors(x_.view().row_range(0, 1), 1).basis;
    if (basis.rows * basis.cols > PackedBasis::kMostValues) return;
    for (std::size_t c = 0; c < channels_; ++c)
      packed_.emplace_back(basis.col_range(c * nodes_, nodes_));
  }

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

  [[nodiscard]] double amplitude(std::size_t channel, double spacing) const {
    const double power = parts_.scaling.power[channel];
    return power == 0 ? 1 : std::pow(spacing, power);
  }

  [[nodiscard]] kernels::Units units(std::size_t channel, double spacing) const {
    const Scaling& scaling = parts_.scaling;
    const double size = amplitude(channel, spacing);
    return {size, &scaling.mean[channel * nodes_], size * scaling.unit[channel],
            &scaling.weight[channel * nodes_]};
  }

  /// Floats on the trained grid come straight out of the product.
  void write_fields(ConstView x, double spacing, std::span<float> y) {
    if (!transfer_.is_identity()) return write_fields<float>(x, spacing, y);
    const FloatView fields{y.data(), x.rows, field_size()};
    const Evaluator::Factors factors = evaluator_->factors(x, spacing);
    for (std::size_t c = 0; c < channels_; ++c) {
      if (x.rows == 1 && !packed_.empty()) {
        packed_[c].multiply(row_span(factors.scores, 0), units(c, spacing), y.subspan(c * nodes_));
        continue;
      }
      kernels::multiply_in_units(factors.scores, factors.basis.col_range(c * nodes_, nodes_),
                                 units(c, spacing), fields.col_range(c * nodes_, nodes_));
    }
  }

  template <class Real>
  void write_fields(ConstView x, double spacing, std::span<Real> y) {
    evaluator_->evaluate(x, spacing, fields_.view().row_range(0, x.rows));
    for (std::size_t i = 0; i < x.rows * channels_; ++i) {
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
  void write_deviation(double spacing, std::span<Real> deviation) {
    const Scaling& scaling = parts_.scaling;
    for (std::size_t c = 0; c < channels_; ++c) {
      const double unit = amplitude(c, spacing) * scaling.unit[c];
      std::span<double> values = std::span(variance_).subspan(c * nodes_, nodes_);
      const float* weight = &scaling.weight[c * nodes_];
      kernels::sqrt(values, values);
      for (std::size_t j = 0; j < values.size(); ++j) values[j] *= unit * weight[j];
      if (!transfer_.is_identity()) {
        transfer_.apply(values, moved_, scratch_);
        values = moved_;
      }
      // Interpolation can overshoot below zero beside a sharp peak.
      std::transform(values.begin(), values.end(), &deviation[c * output_nodes_],
                     [](double value) { return static_cast<Real>(std::abs(value)); });
    }
  }

  Model model_;
  const ModelParts& parts_;
  Transfer transfer_;
  std::size_t channels_;
  std::size_t nodes_;
  std::size_t output_nodes_;
  std::size_t batch_;
  std::unique_ptr<Evaluator> evaluator_;
  std::vector<PackedBasis> packed_;  ///< Of each channel, or none.
  BandEvaluator band_;
  Matrix<double> x_;
  Matrix<float> fields_;
  std::vector<double> variance_;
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
