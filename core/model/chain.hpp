#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "model/model_parts.hpp"
#include "space/transfer.hpp"

// inputs -> Scores -> PartDecoder -> Transfer -> Transforms -> fields
//
// Each class here is scratch memory for one thread. What it is built from must outlive it, and only
// its constructor and a Jacobian allocate.

namespace ifc {

/// Throws an Error unless x holds whole runs, with `each` results for every one, and as many
/// deviations or none.
std::size_t count_runs(const ModelInfo& info, std::span<const double> x, std::size_t each = 0,
                       std::size_t results = 0, std::size_t deviations = 0);

/// The posteriors of some parts at a batch of runs. Each answers only when it is asked.
class Scores {
 public:
  Scores(const Encoding& encoding, std::span<const OutputPart> parts, std::size_t batch);

  [[nodiscard]] std::size_t batch() const { return x_.rows(); }
  [[nodiscard]] double spacing() const { return spacing_; }

  /// x is (at most a batch, inputs), in physical units.
  void ask(std::span<const double> x, double spacing);

  /// (runs, scores)
  ConstView means(std::size_t part);
  /// The size of each term of the covariance, (terms, runs).
  ConstView variances(std::size_t part);
  /// Of the first run's means in the physical inputs, (inputs, scores).
  Matrix<double> slopes(std::size_t part);

 private:
  struct Part {
    PosteriorEvaluator evaluator;
    ConstView means = {}, variances = {};
  };

  const Encoding& encoding_;
  std::vector<Part> parts_;
  Matrix<double> x_;
  View asked_;
  double spacing_ = 1;
};

/// A Decoder that also carries a posterior's covariance. A node's variance is the diagonal of
/// B^T (Cov z) B, plus what the basis B leaves out.
class PartDecoder : public Decoder {
 public:
  PartDecoder(const Posterior& posterior, const Decoding& decoding, std::size_t batch,
              Places columns = {});

  /// A row for each column of Scores::variances().
  template <class Real>
  void decode_deviations(ConstView term_variances, double spacing, MatrixView<Real> deviations);

  /// A row for each row of Scores::slopes().
  void decode_slopes(ConstView slopes, double spacing, View result);

  /// The variance at each output per unit of one term, in its channel's unit, over its weight. It
  /// is formed when it is first needed, and again whenever the basis moves.
  std::span<const float> profile(std::size_t term, double spacing);

 private:
  const Posterior& posterior_;
  std::size_t batch_;
  Matrix<float> profiles_, scratch_;
  std::vector<double> formed_at_;  ///< The spacing of each profile.
  std::vector<double> variances_;
};

/// A model's whole chain, on one output grid.
class Chain {
 public:
  Chain(const ModelParts& model, const Grid& output, std::size_t batch, Derived derived);

  [[nodiscard]] const ModelParts& model() const { return model_; }
  [[nodiscard]] std::size_t field_size() const { return frame_.channels * frame_.nodes; }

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
/// for what depends on where points fall in a moving mesh.
template <class Predict>
void central_differences(const ModelInfo& info, std::span<const double> x, View slopes,
                         const Predict& predict) {
  // Of an input's range. It balances the curvature against the rounding of floats.
  constexpr double kStep = 2e-3;
  std::vector<double> moved(x.begin(), x.end());
  std::vector<double> below(slopes.cols);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double step = kStep * (info.inputs[i].high - info.inputs[i].low);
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
