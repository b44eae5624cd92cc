#include "fit/study/grid_reading.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/message.hpp"
#include "data/runs.hpp"
#include "fit/study/rough_fit.hpp"
#include "numerics/dense.hpp"
#include "space/transfer.hpp"
#include "transform/encoding.hpp"

namespace ifc {

namespace {

/// Given the share of the difference between two levels that another reading of their grids leaves,
/// and that share one level coarser. A misplacement is of first order, so once it is mended the
/// rest is small, or shrinks faster. A first-order scheme's own error may look like one, and does
/// neither.
bool is_misplaced(double share, double coarser_share) {
  return share < 0.15 || (share < 1.0 / 3 && share < 0.7 * coarser_share && coarser_share < 0.8);
}

/// The first channel of a level's first runs, at some of its nodes.
class LevelSample {
 public:
  LevelSample(const Level& level, std::size_t channels, std::size_t most_runs)
      : level_(level),
        runs_(std::min(level.runs, most_runs)),
        field_(channels * level.grid.nodes()) {}

  [[nodiscard]] ConstView inputs() const { return {level_.x.data(), runs_, level_.input_count()}; }
  [[nodiscard]] Matrix<double> values(const Grid& on, const Transfer& transfer) {
    constexpr std::size_t kMaxNodes = 512;
    std::vector<double> moved(on.nodes());
    std::vector<double> scratch(transfer.scratch_size());
    const std::size_t stride = 1 + 2 * (on.nodes() / (2 * kMaxNodes));
    Matrix<double> result(runs_, (on.nodes() + stride - 1) / stride);
    for (std::size_t run = 0; run < runs_; ++run) {
      level_.read_field(run, field_);
      transfer.apply(std::span(field_).first(level_.grid.nodes()), moved, scratch);
      for (std::size_t j = 0; j < result.cols(); ++j) result(run, j) = moved[j * stride];
    }
    return result;
  }

  /// Whether the first run's values go on smoothly from the end of an axis round to its start.
  [[nodiscard]] bool wraps_round(std::size_t axis) {
    const std::vector<std::size_t>& shape = level_.grid.shape;
    const std::size_t stride = std::reduce(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1,
                                           shape.end(), std::size_t{1}, std::multiplies());
    level_.read_field(0, field_);
    double miss = 0;
    double step = 0;
    for (std::size_t node = 0; node < level_.grid.nodes(); ++node) {
      if (node / stride % shape[axis] != 0) continue;
      const double* last = &field_[node + (shape[axis] - 1) * stride];
      const double slope = (field_[node + stride] - field_[node] + *last - *(last - stride)) / 2;
      miss = std::hypot(miss, field_[node] - *last - slope);
      step = std::hypot(step, slope);
    }
    return miss < step / 2;
  }

 private:
  const Level& level_;
  std::size_t runs_;
  std::vector<double> field_;
};

/// Compares a finer level, read in some way, with what a coarser one gives at its inputs.
class LevelPair {
 public:
  LevelPair(const Level& coarse, const Level& fine, std::size_t channels)
      : from_(fine.grid), to_(coarse.grid), fine_(fine, channels, 5) {
    LevelSample sample(coarse, channels, 100);
    Matrix<double> x(sample.inputs()), fine_x(fine_.inputs());
    const std::vector<double> centre = centre_columns(x), lengths = row_norms(transposed(x));
    for (std::size_t i = 0; i < x.cols(); ++i) {
      const double spread = lengths[i] / std::sqrt(static_cast<double>(x.rows()));
      const double gain =
          spread > 1e-12 * std::abs(centre[i]) ? Encoding::kInputSpread / spread : 0;
      for (std::size_t n = 0; n < x.rows(); ++n) x(n, i) *= gain;
      for (std::size_t n = 0; n < fine_x.rows(); ++n)
        fine_x(n, i) = (fine_x(n, i) - centre[i]) * gain;
    }
    const Matrix<double> values = sample.values(to_, Transfer(to_, to_, Centering::node));
    gain_ = 1 / std::max(norm(values.values()), 1e-300);
    expected_ = RoughFit(x, scaled(gain_, values)).predict(fine_x).values;
    from_.extent = to_.extent = {};
    as_nodes_ = gaps(to_, Centering::node);
  }

  /// These give the share of the difference that is left.
  [[nodiscard]] double as_cells() { return share_left(to_, Centering::cell); }

  /// Periodic grids lack their last node, so a coarser one ends earlier than a finer.
  [[nodiscard]] double as_periodic() {
    Grid window = to_;
    bool any = false;
    for (std::size_t axis = 0; axis < to_.shape.size(); ++axis) {
      const auto end = [&](const Grid& grid) {
        return 1 - 1 / static_cast<double>(grid.shape[axis]);
      };
      const bool wraps =
          to_.shape[axis] >= 4 && to_.shape[axis] < from_.shape[axis] && fine_.wraps_round(axis);
      window.extent.insert(window.extent.end(), {0, wraps ? end(to_) / end(from_) : 1});
      any = any || wraps;
    }
    return any ? share_left(window, Centering::node) : 1;
  }

 private:
  [[nodiscard]] std::vector<double> gaps(const Grid& on, Centering centering) {
    const Matrix<double> values = fine_.values(on, Transfer(from_, on, centering));
    return row_norms(difference(scaled(gain_, values), expected_));
  }

  [[nodiscard]] double share_left(const Grid& on, Centering centering) {
    constexpr double kRounding = 1e-14;
    std::vector<double> shares = gaps(on, centering);
    for (std::size_t n = 0; n < shares.size(); ++n)
      shares[n] = std::max(shares[n], kRounding) / std::max(as_nodes_[n], kRounding);
    return median(shares);
  }

  Grid from_, to_;
  LevelSample fine_;
  double gain_ = 1;
  Matrix<double> expected_;
  std::vector<double> as_nodes_;
};

bool is_refined_grid(const Level& coarse, const Level& fine) {
  const auto is_plain = [](const Grid& grid) { return !grid.unstructured() && grid.nodes() > 2; };
  return is_plain(coarse.grid) && is_plain(fine.grid) &&
         coarse.grid.shape.size() == fine.grid.shape.size() &&
         coarse.grid.nodes() < fine.grid.nodes();
}

}  // namespace

Centering find_centering(const Dataset& dataset) {
  if (dataset.states_centering || dataset.centering != Centering::node) return dataset.centering;
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  // The finest first: there the mesh error hides a misplacement the least.
  std::vector<LevelPair> pairs;
  for (std::size_t k = order.size(); k > 1 && pairs.size() < 2; --k) {
    const Level& coarse = dataset.levels[order[k - 2]];
    const Level& fine = dataset.levels[order[k - 1]];
    if (is_refined_grid(coarse, fine)) pairs.emplace_back(coarse, fine, dataset.channel_count());
  }
  const auto shows = [&](double (LevelPair::*reading)()) {
    return !pairs.empty() &&
           is_misplaced((pairs[0].*reading)(), pairs.size() > 1 ? (pairs[1].*reading)() : 0);
  };
  if (shows(&LevelPair::as_cells)) return Centering::cell;
  if (shows(&LevelPair::as_periodic)) {
    fail(
        "the grids line up only as periodic ones that lack their last value. Repeat the first "
        "value at the end of each periodic axis; or, if the first and last values do lie on the "
        "boundary, set \"centering\" to \"node\"");
  }
  return Centering::node;
}

void require_meshes_refine(const Dataset& dataset) {
  if (dataset.fidelity_kind != FidelityKind::mesh) return;
  struct Totals {
    std::size_t runs = 0;
    std::size_t nodes = 0;
  };
  std::map<double, Totals> levels;
  for (const Level& level : dataset.levels) {
    levels[level.label].runs += level.runs;
    levels[level.label].nodes = level.grid.nodes();
  }
  const auto& [least, first] = *levels.begin();
  const auto& [most, last] = *levels.rbegin();
  // Where the grids do not tell, a size shows as a fraction whose larger values have the cheap
  // runs.
  const bool is_size = last.nodes == first.nodes
                           ? least < 1 && (last.runs > first.runs ||
                                           (most < 1 && last.runs == first.runs && least < most))
                           : 2 * last.nodes < first.nodes;
  if (!is_size) return;
  fail("mesh ", most, " would be the finest, yet it ",
       last.nodes < first.nodes ? "has fewer nodes" : "looks coarser", " than mesh ", least,
       ". A \"mesh\" grows with accuracy: call an element size \"spacing\", or any other measure "
       "that grows \"fidelity\"");
}

}  // namespace ifc
