#include "fit/wall_depths.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "fit/constants.hpp"
#include "ifc/model.hpp"
#include "numerics/dense.hpp"
#include "space/geometry.hpp"
#include "space/wall_matching.hpp"

namespace ifc {

namespace {

constexpr std::size_t kMaxDepth = 8;

double cells_of(std::size_t length, Centering centering) {
  return static_cast<double>(length) - (centering == Centering::cell ? 0 : 1);
}

/// The model's last few levels, of which the last but one is held out. On that level's grid, a row
/// is a node and a column one channel of one run.
class LevelTrial {
 public:
  LevelTrial(const Model& model, std::span<const double> x) : info_(model.info()) {
    const FidelityScale& scale = model.parts().encoding.fidelity;
    const std::size_t channels = info_.channel_count();
    Workspace workspace(model);
    for (const LevelInfo& level :
         std::span(info_.levels).last(std::min<std::size_t>(info_.levels.size(), 4))) {
      spacings_.push_back(scale.spacing(level.label) / scale.spacing(info_.finest_label()));
      Matrix<double>& fields =
          fields_.emplace_back(x.size() / info_.inputs.size() * channels, info_.grid.nodes());
      workspace.predict(x, level.label, fields.values());
    }
    // Each channel counts alike, whatever its units.
    const std::vector<double> steps =
        row_norms(difference(fields_.back(), fields_[fields_.size() - 3]));
    std::vector<double> sizes(steps.size(), std::numeric_limits<double>::min());
    for (std::size_t k = 0; k < steps.size(); ++k)
      sizes[k % channels] = std::hypot(sizes[k % channels], steps[k]);
    for (std::size_t k = channels; k < steps.size(); ++k) sizes[k] = sizes[k - channels];
    for (double& size : sizes) size = size > 1e-300 ? size : INFINITY;
    for (Matrix<double>& fields : fields_) fields = divide_rows(fields, sizes);

    held_spacing_ = spacings_[spacings_.size() - 2];
    for (const std::size_t length : info_.grid.shape) {
      const double cells = cells_of(length, info_.centering);
      grid_.shape.push_back(static_cast<std::size_t>(
          std::lround(cells / held_spacing_ + static_cast<double>(length) - cells)));
    }
    truths_ = by_position(fields_[fields_.size() - 2]);
    spacings_.erase(spacings_.end() - 2);
    fields_.erase(fields_.end() - 2);
    // By position, with the best weight on each neighbouring level.
    const Matrix<double> finest = by_position(fields_.back());
    const Matrix<double> step = difference(by_position(fields_[fields_.size() - 2]), finest);
    misses = difference(truths_, finest);
    add_scaled(-inner(misses, step) / squared_norm(step), step, misses);
  }

  /// For each depth, what matching by index from one wall takes off the squared misses.
  [[nodiscard]] std::array<double, kMaxDepth + 1> savings(std::size_t wall) const {
    WallMatching::Depths depths{};
    // The zone stays within its own half of the coarsest grid in the trial.
    depths[wall] = std::min<double>(
        kMaxDepth,
        std::floor(cells_of(info_.grid.shape[wall / 2], info_.centering) / spacings_.front() / 2));
    const WallMatching matching(info_.grid.shape, info_.centering, depths);
    std::array<double, kMaxDepth + 1> saved{};
    std::vector<double> miss(truths_.cols());
    for (std::size_t node = 0; node < truths_.rows(); ++node) {
      const double index = std::round(matching.index_from(wall, position(node), held_spacing_));
      if (!(index >= 0 && index <= depths[wall])) continue;
      std::copy_n(truths_.row(node).begin(), miss.size(), miss.begin());
      for (std::size_t t = 0; t < fields_.size(); ++t)
        add_values(matching, fields_[t], spacings_[t], node,
                   -lagrange_weight(spacings_, t, held_spacing_), miss);
      saved[static_cast<std::size_t>(index)] +=
          kernels::dot(misses.row(node), misses.row(node)) - kernels::dot(miss, miss);
    }
    std::partial_sum(saved.begin(), saved.end(), saved.begin());
    return saved;
  }

  Matrix<double> misses;

 private:
  [[nodiscard]] Position position(std::size_t node) const {
    return node_position(grid_, node, info_.centering);
  }

  void add_values(const WallMatching& matching, ConstView fields, double spacing, std::size_t node,
                  double weight, std::span<double> sums) const {
    const WallMatching::Stencil stencil = matching.stencil(spacing, position(node), held_spacing_);
    for (std::size_t k = 0; k < fields.rows; ++k) sums[k] += weight * stencil.apply(fields.row(k));
  }

  [[nodiscard]] Matrix<double> by_position(ConstView fields) const {
    const WallMatching unmatched(info_.grid.shape, info_.centering, {});
    Matrix<double> result(grid_.nodes(), fields.rows);
    for (std::size_t node = 0; node < result.rows(); ++node)
      add_values(unmatched, fields, 1, node, 1, result.row(node));
    return result;
  }

  const ModelInfo& info_;
  std::vector<double> spacings_;
  std::vector<Matrix<double>> fields_;  ///< On the model's grid, a row for each run and channel.
  double held_spacing_ = 1;
  Grid grid_;  ///< Of the held-out level.
  Matrix<double> truths_;
};

bool refines_evenly(const Dataset& dataset, const PreparedStudy& study) {
  const FidelityScale& scale = study.parts.front().encoding.fidelity;
  const Grid& finest = study.grid;
  const double finest_spacing = study.parts.front().finest_spacing();
  const auto is_even = [&](const Level& level) {
    if (level.grid.unstructured() || level.grid.shape.size() != finest.shape.size()) return false;
    for (std::size_t axis = 0; axis < finest.shape.size(); ++axis) {
      const double expected = cells_of(finest.shape[axis], study.centering) * finest_spacing /
                              scale.spacing(level.label);
      if (expected < 2 ||
          std::abs(cells_of(level.grid.shape[axis], study.centering) - expected) > 1)
        return false;
    }
    return true;
  };
  return !finest.shape.empty() &&
         std::all_of(dataset.levels.begin(), dataset.levels.end(), is_even);
}

}  // namespace

std::vector<double> wall_trial_inputs(const Dataset& dataset, const PreparedStudy& study) {
  constexpr std::size_t kMaxValues = std::size_t{1} << 20U;
  const TrainingSet& design = study.parts.front();
  const std::size_t levels = design.levels.size();
  if (levels < 3 || levels != design.tiers.size() || !refines_evenly(dataset, study)) return {};
  std::vector<std::size_t> rows = design_runs(design);
  const std::size_t outputs = dataset.channel_count() * study.grid.nodes();
  rows.resize(std::min(rows.size(), std::clamp<std::size_t>(kMaxValues / outputs, 2, 16)));
  std::vector<double> x;
  for (const std::size_t row : rows) {
    const std::span<const double> own = inputs_of(dataset, study.runs[row]);
    x.insert(x.end(), own.begin(), own.end());
  }
  return x;
}

std::shared_ptr<const Transform> fit_walls(const Model& model, std::span<const double> x) {
  const LevelTrial trial(model, x);
  const double total = squared_norm(trial.misses);
  WallMatching::Depths depths{};
  double saved = 0;
  for (std::size_t wall = 0; wall < 2 * model.info().grid.shape.size(); ++wall) {
    const auto savings = trial.savings(wall);
    const auto best = std::max_element(savings.begin() + 1, savings.end());
    if (!(*best > kNegligibleShare * total)) continue;
    depths[wall] = static_cast<double>(best - savings.begin());
    saved += *best;
  }
  // The depths were chosen on the one level that tests them, so they must remove most of its error.
  return saved > total / 2 ? make_walls(model.info(), model.parts().encoding, depths) : nullptr;
}

}  // namespace ifc
