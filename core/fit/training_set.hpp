#pragma once

#include <cstddef>
#include <vector>

#include "data/runs.hpp"
#include "ifc/dataset.hpp"
#include "ifc/model_info.hpp"
#include "ifc/train.hpp"
#include "kernels/matrix_view.hpp"
#include "transform/decoding.hpp"
#include "transform/encoding.hpp"

namespace ifc {

/// Neighbouring rows of a training set.
struct RunRange {
  std::size_t first = 0;
  std::size_t count = 0;
  double spacing = 1;  ///< Relative to the coarsest level; for a tier, the geometric mean.

  [[nodiscard]] std::size_t end() const { return first + count; }
};

/// Some neighbouring outputs of a dataset as every model kind sees them: scaled, on the finest
/// grid, coarse runs first.
struct TrainingSet {
  Encoding encoding;
  FieldScale field_scale;
  std::size_t runs = 0;
  std::size_t inputs = 0;
  /// Of a whole field, (channels, nodes), it holds d outputs from the first: whole channels, or
  /// some nodes of one.
  std::size_t first_output = 0;
  std::size_t outputs = 0;
  std::size_t channels = 1;
  std::vector<std::size_t> shape;  ///< Of one channel.

  std::vector<double> x;        ///< (runs, inputs), with mean 0 and deviation 0.3.
  std::vector<double> spacing;  ///< Of each run.
  std::vector<bool> is_zero;    ///< For each run, whether all these outputs are.
  /// The runs at each distinct fidelity. There may be as many as runs.
  std::vector<RunRange> levels;
  std::vector<double> labels;  ///< Of each level.
  std::vector<InputInfo> input_ranges;
  /// At most max_tiers groups of neighbouring levels, one level each where that is possible.
  /// Whatever a model keeps per level, such as a noise variance, it keeps per tier.
  std::vector<RunRange> tiers;
  static constexpr std::size_t max_tiers = 6;

  /// Each node is divided by sqrt(its variance / the mean variance + this), so that nodes which
  /// hardly vary are not magnified into noise.
  double variance_floor = 0;

  /// The standardised fields, whose RMS is 1, are scores (runs, r) times basis (r, d). The rows of
  /// the basis are orthogonal with RMS 1, the most important first, so that
  /// Y Y^T / d = scores scores^T. Only rounding is left out unless there are very many runs. Runs
  /// far smaller than the largest count as if magnified, so that they keep their digits.
  std::size_t components = 0;  ///< r, at least 1.
  std::vector<double> scores;
  std::vector<float> basis;

  [[nodiscard]] std::size_t nodes() const { return outputs / channels; }
  [[nodiscard]] ConstView x_view() const { return {x.data(), runs, inputs}; }
  [[nodiscard]] ConstView scores_view() const { return {scores.data(), runs, components}; }
  [[nodiscard]] ConstFloatView basis_view() const { return {basis.data(), components, outputs}; }
  [[nodiscard]] double finest_spacing() const { return levels.back().spacing; }
};

/// A dataset made ready for a fit.
struct PreparedStudy {
  Grid grid;  ///< The finest.
  Centering centering = Centering::node;
  /// They have the same runs, and between them every output, in order. The paper's models have one.
  std::vector<TrainingSet> parts;
  std::vector<RunId> runs;  ///< The dataset's run for each of their rows.
};

/// `dataset` must have passed check(). The runs in `left_out` are passed over.
PreparedStudy prepare(const Dataset& dataset, const TrainOptions& options,
                      std::span<const RunId> left_out = {});

}  // namespace ifc
