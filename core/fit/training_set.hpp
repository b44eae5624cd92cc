#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/input_space.hpp"
#include "ifc/model_info.hpp"
#include "numerics/matrix.hpp"
#include "transform/decoding.hpp"
#include "transform/encoding.hpp"

namespace ifc {

using Runs = std::vector<std::size_t>;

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
  std::size_t inputs = 0;  ///< The encoding's columns.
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
  /// Spanned by the study's runs.
  std::shared_ptr<const InputSpace> space;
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

/// All the runs of some groups, shuffled and dealt from each group in turn, so that any leading
/// part is a sample in which the few fine runs are not crowded out.
Runs interleaved_runs(std::span<const RunRange> groups, std::uint64_t seed = 0);

/// The first `most` of those from all a set's tiers, in the set's order.
Runs sampled_runs(const TrainingSet& data, std::size_t most);

/// The first `most` of the candidates, in their order in the set, passing over repeats: runs with
/// the input, fidelity and field of an earlier one. A repeat would look like a prediction without
/// error.
Runs distinct_runs(const TrainingSet& data, ConstView scores, const Runs& candidates,
                   std::size_t most);

/// True if two runs differ in their inputs by no more than rounding.
bool same_input(const TrainingSet& data, std::size_t a, std::size_t b);

/// The run among some others whose inputs are nearest to those of `run`.
std::size_t nearest_run(ConstView x, std::size_t run, const RunRange& among);

/// At most `most` of the candidates at other inputs than a run's, one for each, the nearest first.
Runs nearest_others(const TrainingSet& data, std::size_t run, const Runs& candidates,
                    std::size_t most);

/// Enough runs to show every direction that a model's predictions span.
Runs design_runs(const TrainingSet& data);

/// Scaled inputs over all that a model may be asked, (count, inputs).
Matrix<double> probes_of(const TrainingSet& data, std::size_t count);

/// The scores of all the parts of a study, side by side.
Matrix<double> joint_scores(std::span<const TrainingSet> parts);

}  // namespace ifc
