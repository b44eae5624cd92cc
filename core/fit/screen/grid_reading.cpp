#include "fit/screen/grid_reading.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "base/message.hpp"
#include "data/runs.hpp"
#include "fit/screen/rough_fit.hpp"
#include "space/geometry.hpp"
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

  [[nodiscard]] EigenMatrix inputs() const {
    return as_eigen(ConstView{level_.x.data(), runs_, level_.input_count()});
  }
  [[nodiscard]] EigenMatrix values(const Grid& on, const Transfer& transfer) {
    constexpr std::size_t kMostNodes = 512;
    Eigen::RowVectorXd moved(on.nodes());
    std::vector<double> scratch(transfer.scratch_size());
    const auto some = Eigen::seq(0, Eigen::last, 1 + 2 * (on.nodes() / (2 * kMostNodes)));
    EigenMatrix result(runs_, moved(some).size());
    for (std::size_t run = 0; run < runs_; ++run) {
      level_.read_field(run, field_);
      transfer.apply(std::span(field_).first(level_.grid.nodes()),
                     std::span(moved.data(), on.nodes()), scratch);
      result.row(static_cast<Eigen::Index>(run)) = moved(some);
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
    const EigenMatrix x = sample.inputs();
    const Eigen::RowVectorXd centre = x.colwise().mean();
    const Eigen::ArrayXd spread =
        (x.rowwise() - centre).colwise().stableNorm() / std::sqrt(static_cast<double>(x.rows()));
    const Eigen::VectorXd gains = (spread > 1e-12 * centre.transpose().array().abs())
                                      .select(Encoding::kInputSpread / spread, 0);
    const EigenMatrix values = sample.values(to_, Transfer(to_, to_, Centering::node));
    unit_ = std::max(values.cwiseAbs().maxCoeff(), 1e-300);
    expected_ = RoughFit((x.rowwise() - centre) * gains.asDiagonal(), values / unit_)
                    .predict((fine_.inputs().rowwise() - centre) * gains.asDiagonal())
                    .values;
    from_.extent = to_.extent = {};
    as_nodes_ = gaps(to_, Centering::node);
  }

  /// These give the share of the difference that is left.
  [[nodiscard]] double as_cells() { return median(gaps(to_, Centering::cell) / as_nodes_); }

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
    return any ? median(gaps(window, Centering::node) / as_nodes_) : 1;
  }

 private:
  [[nodiscard]] Eigen::ArrayXd gaps(const Grid& on, Centering centering) {
    return (fine_.values(on, Transfer(from_, on, centering)) / unit_ - expected_)
        .rowwise()
        .norm()
        .array()
        .max(1e-12);
  }

  Grid from_, to_;
  LevelSample fine_;
  double unit_ = 1;
  EigenMatrix expected_;
  Eigen::ArrayXd as_nodes_;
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
