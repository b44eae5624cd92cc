#include "fit/study/grid_reading.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fit/study/level_pair.hpp"
#include "fit/study/refuse.hpp"
#include "numerics/dense.hpp"
#include "space/transfer.hpp"

namespace ifc {

namespace {

/// Given the share of the difference between two levels that another reading of their grids leaves,
/// and that share one level coarser. A misplacement is of first order, so once it is mended the
/// rest is small, or shrinks faster. A first-order scheme's own error may look like one, and does
/// neither.
bool is_misplaced(double share, double coarser_share) {
  return share < 0.15 || (share < 1.0 / 3 && share < 0.7 * coarser_share && coarser_share < 0.8);
}

/// Compares one channel of a finer level, read in some way, with what a coarser one gives at its
/// inputs.
class GridPair {
 public:
  GridPair(const Dataset& dataset, std::size_t coarse, std::size_t fine, std::size_t channel)
      : dataset_(dataset),
        channel_(channel),
        from_{dataset.levels[fine].grid.shape},
        to_{dataset.levels[coarse].grid.shape} {
    const LevelPair pair(dataset, runs_of_level(dataset, coarse), runs_of_level(dataset, fine));
    runs_ = pair.fine();
    runs_.resize(pair.comparable());
    expected_ = pair.expect(pair.inputs(runs_),
                            [this](RunId run) { return sample(values(run), to_.shape); });
    as_given_ = gaps(to_, dataset.centering);
  }

  /// These give the share of the difference that is left.
  [[nodiscard]] double as_cells() const { return share_left(gaps(to_, Centering::cell)); }

  /// Periodic grids lack their last node, so a coarser one ends earlier than a finer.
  [[nodiscard]] double as_periodic() const {
    Grid window = to_;
    bool any = false;
    for (std::size_t axis = 0; axis < to_.shape.size() && !runs_.empty(); ++axis) {
      const auto end = [&](const Grid& grid) {
        return 1 - 1 / static_cast<double>(grid.shape[axis]);
      };
      const bool wraps =
          to_.shape[axis] >= 4 && to_.shape[axis] < from_.shape[axis] && wraps_round(axis);
      window.extent.insert(window.extent.end(), {0, wraps ? end(to_) / end(from_) : 1});
      any = any || wraps;
    }
    return any ? share_left(gaps(window, Centering::node)) : 1;
  }

  /// A field that is nearly symmetric agrees either way, and that is no sign of a swap.
  [[nodiscard]] double as_swapped(std::size_t a, std::size_t b) const {
    Matrix<double> about_mean = transposed(expected_);
    centre_columns(about_mean);
    const std::vector<double> variation = row_norms(transposed(about_mean));
    if (runs_.empty() || median(as_given_) < median(variation) / 5) return 1;
    Grid swapped = to_;
    std::swap(swapped.shape[a], swapped.shape[b]);
    return share_left(gaps(swapped, dataset_.centering, a, b));
  }

 private:
  [[nodiscard]] std::vector<double> values(RunId run) const {
    const Level& level = dataset_.levels[run.level];
    const std::size_t nodes = level.grid.nodes();
    const std::size_t first = (run.row * dataset_.channel_count() + channel_) * nodes;
    return std::visit(
        [&](const auto& y) { return std::vector<double>(&y[first], &y[first] + nodes); }, level.y);
  }

  /// At some of the coarser grid's nodes, from values whose axes a and b have changed places.
  [[nodiscard]] std::vector<double> sample(const std::vector<double>& all,
                                           const std::vector<std::size_t>& shape, std::size_t a = 0,
                                           std::size_t b = 0) const {
    constexpr std::size_t kMaxNodes = 512;
    std::vector<double> some;
    for (std::size_t node = 0; node < all.size(); node += 1 + 2 * (all.size() / (2 * kMaxNodes))) {
      std::array<std::size_t, 3> index{};
      for (std::size_t k = shape.size(), rest = node; k-- > 0; rest /= to_.shape[k])
        index[k] = rest % to_.shape[k];
      std::swap(index[a], index[b]);
      std::size_t place = 0;
      for (std::size_t k = 0; k < shape.size(); ++k) place = place * shape[k] + index[k];
      some.push_back(all[place]);
    }
    return some;
  }

  /// Whether the first run's values go on smoothly from the end of an axis round to its start.
  [[nodiscard]] bool wraps_round(std::size_t axis) const {
    const std::vector<std::size_t>& shape = from_.shape;
    const std::size_t stride = std::reduce(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1,
                                           shape.end(), std::size_t{1}, std::multiplies());
    const std::vector<double> field = values(runs_[0]);
    double miss = 0;
    double step = 0;
    for (std::size_t node = 0; node < field.size(); ++node) {
      if (node / stride % shape[axis] != 0) continue;
      const double* last = &field[node + (shape[axis] - 1) * stride];
      const double slope = (field[node + stride] - field[node] + *last - *(last - stride)) / 2;
      miss = std::hypot(miss, field[node] - *last - slope);
      step = std::hypot(step, slope);
    }
    return miss < step / 2;
  }

  [[nodiscard]] std::vector<double> gaps(const Grid& on, Centering centering, std::size_t a = 0,
                                         std::size_t b = 0) const {
    const Transfer transfer(from_, on, centering);
    std::vector<double> moved(on.nodes()), scratch(transfer.scratch_size());
    const Matrix<double> own = LevelPair::measure(runs_, [&](RunId run) {
      transfer.apply(values(run), moved, scratch);
      return sample(moved, on.shape, a, b);
    });
    return row_norms(difference(own, expected_));
  }

  [[nodiscard]] double share_left(std::vector<double> shares) const {
    for (std::size_t n = 0; n < shares.size(); ++n) {
      const double rounding = 1e-14 * norm(expected_.row(n)) + 1e-300;
      shares[n] = std::max(shares[n], rounding) / std::max(as_given_[n], rounding);
    }
    return shares.empty() ? 1 : median(shares);
  }

  const Dataset& dataset_;
  std::size_t channel_;
  Grid from_, to_;
  std::vector<RunId> runs_;  ///< The finer ones that are compared.
  Matrix<double> expected_;
  std::vector<double> as_given_;
};

bool are_regular(const Grid& coarse, const Grid& fine) {
  const auto is_plain = [](const Grid& grid) { return !grid.unstructured() && grid.nodes() > 2; };
  return is_plain(coarse) && is_plain(fine) && coarse.shape.size() == fine.shape.size();
}

}  // namespace

Centering find_centering(const Dataset& dataset) {
  if (dataset.states_centering || dataset.centering != Centering::node) return dataset.centering;
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  // The finest first: there the mesh error hides a misplacement the least.
  std::vector<GridPair> pairs;
  for (std::size_t k = order.size(); k > 1 && pairs.size() < 2; --k) {
    const Grid& coarse = dataset.levels[order[k - 2]].grid;
    const Grid& fine = dataset.levels[order[k - 1]].grid;
    if (are_regular(coarse, fine) && coarse.nodes() < fine.nodes())
      pairs.emplace_back(dataset, order[k - 2], order[k - 1], 0);
  }
  const auto shows = [&](double (GridPair::*reading)() const) {
    return !pairs.empty() &&
           is_misplaced((pairs[0].*reading)(), pairs.size() > 1 ? (pairs[1].*reading)() : 0);
  };
  if (shows(&GridPair::as_cells)) return Centering::cell;
  if (shows(&GridPair::as_periodic)) {
    refuse(Trust::axes,
           "the grids line up only as periodic ones that lack their last value. Repeat the first "
           "value at the end of each periodic axis, or state the \"centering\"");
  }
  return Centering::node;
}

void require_same_axis_order(const Dataset& dataset) {
  constexpr std::size_t kMaxPairs = 8, kMaxChannels = 3;
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  for (std::size_t k = order.size(), pairs = 0; k > 1 && pairs < kMaxPairs; --k) {
    const Level& coarse = dataset.levels[order[k - 2]];
    const std::size_t axes = coarse.grid.shape.size();
    if (axes < 2 || !are_regular(coarse.grid, dataset.levels[order[k - 1]].grid)) continue;
    ++pairs;
    for (std::size_t c = 0; c < std::min(dataset.channel_count(), kMaxChannels); ++c) {
      const GridPair pair(dataset, order[k - 2], order[k - 1], c);
      for (std::size_t b = 1; b < axes; ++b) {
        for (std::size_t a = 0; a < b; ++a) {
          if (!(pair.as_swapped(a, b) < 1.0 / 3)) continue;
          refuse(Trust::axes, y_name(dataset, order[k - 1]), " is transposed against ",
                 y_name(dataset, order[k - 2]), ": the fields agree only with axes ", a + 1,
                 " and ", b + 1, " swapped. Give every level the same order of axes");
        }
      }
    }
  }
}

}  // namespace ifc
