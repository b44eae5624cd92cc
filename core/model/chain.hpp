#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "model/model_parts.hpp"
#include "space/transfer.hpp"

// inputs -> Scores -> PartDecoder -> + Warp -> Transfer -> Transforms -> fields
//
// Each class here is scratch memory for one thread. What it is built from must outlive it, and only
// its constructor and a Jacobian allocate.

namespace ifc {

/// Throws an Error unless x holds whole runs, with `each` results for every one, and as many
/// deviations or none.
std::size_t count_runs(const ModelInfo& info, std::span<const double> x, std::size_t each = 0,
                       std::size_t results = 0, std::size_t deviations = 0);

/// Throws an Error unless the model has a time, and these are some.
void require_times(const ModelInfo& info, std::span<const double> times);

/// A model's whole chain, on one output grid, and for a series at one instant.
class Chain {
 public:
  Chain(const ModelParts& model, const Grid& output, std::size_t batch, Derived derived);

  [[nodiscard]] const ModelParts& model() const { return model_; }
  [[nodiscard]] std::size_t field_size() const { return frame_.channels * frame_.nodes; }

  void set_time(double time);

  // These are Workspace's.
  const Grid& mesh(std::span<const double> x);
  template <class Real>
  Extrapolation predict(std::span<const double> x, double label, std::span<Real> y,
                        std::span<Real> deviation);
  void jacobian(std::span<const double> x, double label, std::span<double> slopes);

  /// The links before the transforms, for at most a batch of runs. The result holds until the next
  /// call, and scores() is left at this query. `kSlopes` is as for Transforms::apply().
  template <bool kSlopes = true>
  const Frame& decode(std::span<const double> x, double spacing, const Fields& result);

  [[nodiscard]] Scores& scores() { return scores_; }
  /// Null unless the model has a warp.
  [[nodiscard]] WarpEvaluator* warp() { return warp_.get(); }

 private:
  /// A copy of the mesh that takes the shape for any inputs. That is always the finest level's
  /// shape: a coarser mesh only draws the same part less well.
  struct Shape {
    Scores scores;
    Decoder decoder;
    Grid mesh;
  };

  [[nodiscard]] bool stays_in_floats(double spacing) const;
  void fuse_transfer();
  void transfer_rows(ConstView own, View result);
  void add_transfer_errors(View deviations);
  void write_values(View result);
  void write_slopes(View result);
  template <class Real>
  void write_deviations(MatrixView<Real> result);
  void predict_batch(std::span<const double> x, double spacing, View y, View deviations);
  void predict_batch(std::span<const double> x, double spacing, FloatView y, FloatView deviations);

  const ModelParts& model_;
  std::unique_ptr<Shape> shape_;  ///< Null unless the shape changes.
  std::unique_ptr<WarpEvaluator> warp_;
  Transfer transfer_;
  Frame frame_;
  Places learned_;
  Scores scores_;

  /// Where the transfer is fused: each part's decoding, and that of what the transfer misses.
  std::vector<Decoding> fused_;
  std::vector<PartDecoder> decoders_;
  std::vector<Decoder> miss_decoders_;

  Matrix<double> own_;   ///< A batch on the model's nodes, if it has to be transferred.
  Matrix<double> wide_;  ///< Values and deviations on their way to floats.
  std::vector<double> misses_, scratch_;

  std::vector<Position> positions_;
  std::array<Matrix<double>, Transforms::kMaxLevels> level_values_, level_slopes_;
  std::array<Fields, Transforms::kMaxLevels> levels_;
};

/// Fills `slopes`, (inputs, outputs), by central differences of predict(x, y) about one run. It is
/// for what depends on where points fall in a moving mesh, or among a series' steps.
template <class Predict>
void central_differences(const ModelInfo& info, std::span<const double> x, View slopes,
                         const Predict& predict) {
  // Of an input's range. It balances the curvature against the rounding of floats.
  constexpr double kStep = 2e-3;
  std::vector<double> moved(x.begin(), x.end());
  std::vector<double> below(slopes.cols);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const InputInfo& input = info.inputs[i];
    const double width = input.logarithmic
                             ? std::max(x[i], input.low) * std::log(input.high / input.low)
                             : input.high - input.low;
    const double step = input.kind == InputKind::category ? 0 : kStep * width;
    const std::span<double> row = row_span(slopes, i);
    moved[i] = x[i] - step;
    predict(moved, std::span(below));
    moved[i] = x[i] + step;
    predict(moved, row);
    moved[i] = x[i];
    const double gain = step > 0 ? 0.5 / step : 0;
    kernels::combine(gain, row, -gain, below, row);
  }
}

}  // namespace ifc
