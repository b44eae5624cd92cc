#include "fit/series/histories.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "numerics/dense.hpp"
#include "space/time_stencil.hpp"

namespace ifc {
namespace {

/// A run still speaks for this share of a step beyond its times.
constexpr double kReach = 0.3;

double step_near(std::span<const double> times, double time) {
  const std::size_t k = interval_of(times, time);
  return times[k + 1] - times[k];
}

/// Adds those of some times that lie beyond the knots, and if it `refines`, in steps half as long
/// again as their own.
void merge_times(std::vector<double>& knots, std::span<const double> times, bool refines) {
  std::vector<double> merged;
  for (const double time : times) {
    const std::size_t k = interval_of(knots, time);
    const double room = std::min(std::abs(time - knots[k]), std::abs(time - knots[k + 1]));
    const double step = step_near(times, time);
    const bool is_beyond = time < knots.front() || time > knots.back();
    if (is_beyond ? room > kReach * std::min(step, knots[k + 1] - knots[k])
                  : refines && room > 0.7 * step)
      merged.push_back(time);
  }
  const auto middle = knots.insert(knots.end(), merged.begin(), merged.end());
  std::inplace_merge(knots.begin(), middle, knots.end());
}

}  // namespace

void add_interpolant(std::span<const double> times, ConstView rows, double time,
                     std::span<double> sum) {
  const bool is_beyond = time < times.front() || time > times.back();
  const auto [first, count, weights] =
      time_stencil(times, time, is_beyond ? 3 : TimeStencil::kMaxKnots);
  for (std::size_t k = 0; k < count; ++k) {
    if (weights[k] != 0) kernels::axpy(weights[k], row_span(rows, first + k), sum.first(rows.cols));
  }
}

Histories::Histories(std::size_t runs, std::size_t own_channels, std::vector<double> own_knots,
                     std::size_t own_width)
    : knots(std::move(own_knots)),
      channels(own_channels),
      width(own_width),
      values(runs, channels * knots.size() * width),
      windows(runs) {}

void Histories::set(std::size_t run, std::size_t channel, std::span<const double> times,
                    ConstView own) {
  const double low = times.front() - kReach * step_near(times, times.front());
  const double high = times.back() + kReach * step_near(times, times.back());
  for (std::size_t k = 0; k < knots.size(); ++k)
    add_interpolant(times, own, std::clamp(knots[k], low, high), at(run, channel, k));
  const auto place = [&](auto knot) { return static_cast<std::size_t>(knot - knots.begin()); };
  Window& window = windows[run];
  window.first =
      std::min(place(std::lower_bound(knots.begin(), knots.end(), low)), knots.size() - 1);
  window.end =
      std::max(place(std::upper_bound(knots.begin(), knots.end(), high)), window.first + 1);
}

Dataset Histories::as_dataset(const Dataset& like, std::span<const RunId> runs) const {
  Dataset dataset{{}, like.fidelity_kind, like.centering, like.inputs, Names(channels), true};
  for (const Level& level : like.levels) {
    dataset.levels.push_back({level.label, level.runs, level.x,
                              std::vector<double>(level.runs * values.cols()),
                              Grid{{knots.size(), width}}});
  }
  for (std::size_t n = 0; n < runs.size(); ++n) {
    auto& y = std::get<std::vector<double>>(dataset.levels[runs[n].level].y);
    std::copy_n(&values(n, 0), values.cols(), &y[runs[n].row * values.cols()]);
  }
  return dataset;
}

CommonTimes::CommonTimes(const TrainingSet& design,
                         std::span<const std::span<const double>> times) {
  const std::size_t finest = design.tiers.back().first;
  const auto is_shorter = [](std::span<const double> a, std::span<const double> b) {
    return std::pair(a.back() - a.front(), a.size()) < std::pair(b.back() - b.front(), b.size());
  };
  const auto fine = times.subspan(finest);
  const std::span<const double> longest = *std::max_element(fine.begin(), fine.end(), is_shorter);
  knots = own = {longest.begin(), longest.end()};
  for (std::size_t n = times.size(); n-- > 0;) merge_times(knots, times[n], n >= finest);
}

Timing timing_of(const TrainingSet& design, std::vector<double> knots, ConstView ends) {
  // Every prediction looks through them.
  constexpr std::size_t kMaxRuns = 1000;
  std::map<std::vector<double>, std::vector<double>> sites;
  bool all_agree = true;
  for (const std::size_t n : sampled_runs(design, kMaxRuns)) {
    const auto x = row_span(design.x_view(), n), own = row_span(ends, n);
    std::vector<double>& row = sites[{x.begin(), x.end()}];
    const double start = row.empty() ? own[0] : std::min(own[0], row[0]);
    if (row.empty() || own[1] > row[1]) row.assign(own.begin(), own.end());
    row[0] = start;
    all_agree = all_agree && own[0] == ends(0, 0) && own[1] == ends(0, 1);
  }
  Matrix<double> rows(all_agree ? 1 : sites.size(), design.inputs + ends.cols);
  auto site = sites.begin();
  for (std::size_t n = 0; n < rows.rows(); ++n, ++site) {
    std::copy(site->second.begin(), site->second.end(),
              std::copy(site->first.begin(), site->first.end(), &rows(n, 0)));
  }
  return {std::move(knots), std::move(rows), design.inputs};
}

}  // namespace ifc
