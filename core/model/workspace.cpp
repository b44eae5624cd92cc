#include <algorithm>
#include <cmath>

#include "ifc/model.hpp"
#include "mesh/transfer.hpp"
#include "model/moved_decoding.hpp"
#include "model/part_predictor.hpp"
#include "model/query.hpp"
#include "model/wall_nodes.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

/// Batches of large fields are cut short, to keep the scratch memory near this many values.
constexpr std::size_t kMostBatchValues = std::size_t{1} << 21U;

/// Few output nodes get a decoding of their own, so that a probe does not cost a whole field.
bool moves_decodings(const ModelParts& model, const Transfer& transfer, std::size_t output_nodes) {
  const std::size_t nodes = model.info.grid.nodes();
  const Decoding& first = model.outputs.front().decoding;
  return !transfer.is_identity() && 4 * output_nodes <= nodes && first.scale.nodes() == nodes &&
         !first.basis.motion && model.wall_depths == WallMatching::Depths{};
}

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
        x_(batch_, parts_.info.inputs.size()),
        walls_(parts_, output) {
    const bool moves = moves_decodings(parts_, transfer_, output_nodes_);
    transfers_ = !moves && !transfer_.is_identity();
    if (moves) decodings_.reserve(parts_.outputs.size());
    for (const auto& [posterior, decoding] : parts_.outputs) {
      if (moves) decodings_.push_back(move_decoding(decoding, transfer_, output_nodes_));
      predictors_.push_back(
          std::make_unique<PartPredictor>(posterior, moves ? decodings_.back() : decoding, batch_));
    }
    if (transfers_ || !walls_.empty()) fields_ = Matrix<double>(batch_, channels_ * nodes_);
    if (transfers_) scratch_.resize(output_nodes_ + transfer_.scratch_size());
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
      const std::span<const double> inputs = x.subspan(first * x_.cols(), count * x_.cols());
      const MatrixView<Real> fields{&y[first * field_size()], count, field_size()};
      ask(inputs, spacing);
      write(fields, false);
      if (!deviation.empty())
        write<Real>({&deviation[first * field_size()], count, field_size()}, true);
      match_walls(inputs, spacing, fields);
      keep_signs(fields);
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

  void ask(std::span<const double> x, double spacing) {
    const View scaled = x_.view().row_range(0, x.size() / x_.cols());
    parts_.encoding.scale_inputs(x, scaled);
    parts_.encoding.drift.align(spacing, scaled);
    for (const auto& part : predictors_) part->ask(scaled, spacing);
  }

  /// On the decodings' nodes.
  template <class Real>
  void write_parts(MatrixView<Real> result, bool deviations) {
    std::size_t first = 0;
    for (const auto& part : predictors_) {
      const MatrixView<Real> own = result.col_range(first, part->outputs());
      deviations ? part->write_deviations(own) : part->write_fields(own);
      first += own.cols;
    }
  }

  template <class Real>
  void write(MatrixView<Real> result, bool deviations) {
    if (!transfers_) return write_parts(result, deviations);
    write_parts(fields_.view().row_range(0, result.rows), deviations);
    const std::span<double> moved = std::span(scratch_).first(output_nodes_);
    for (std::size_t i = 0; i < result.rows * channels_; ++i) {
      transfer_.apply(fields_.values().subspan(i * nodes_, nodes_), moved,
                      std::span(scratch_).subspan(output_nodes_));
      // A deviation can overshoot below zero beside a sharp peak.
      std::transform(moved.begin(), moved.end(), result.data + i * output_nodes_,
                     [deviations](double value) { return deviations ? std::abs(value) : value; });
    }
  }

  template <class Real>
  void match_walls(std::span<const double> x, double spacing, MatrixView<Real> result) {
    const std::span<const double> levels = walls_.levels_around(spacing);
    for (std::size_t t = 0; t < levels.size(); ++t) {
      ask(x, levels[t]);
      write_parts(fields_.view().row_range(0, result.rows), false);
      walls_.add_level(levels, t, spacing, {fields_.data(), result.rows * channels_, nodes_},
                       MatrixView<Real>{result.data, result.rows * channels_, output_nodes_});
    }
  }

  /// Last of all, since interpolation overshoots too.
  template <class Real>
  void keep_signs(MatrixView<Real> result) const {
    std::size_t first = 0;
    for (const OutputPart& part : parts_.outputs) {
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

  Model model_;
  const ModelParts& parts_;
  Transfer transfer_;
  std::size_t channels_;
  std::size_t nodes_;
  std::size_t output_nodes_;
  std::size_t batch_;
  Matrix<double> x_;
  WallNodes walls_;
  std::vector<Decoding> decodings_;  ///< Of each part on the output grid, or none.
  std::vector<std::unique_ptr<PartPredictor>> predictors_;
  bool transfers_ = false;
  Matrix<double> fields_;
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
