#include "fit/study/own_ends.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/message.hpp"
#include "data/series.hpp"
#include "fit/constants.hpp"
#include "fit/prepare.hpp"
#include "fit/series/histories.hpp"
#include "fit/study/refuse.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// A row for each time, of a run's channels.
Matrix<double> values_of(const Dataset& dataset, RunId run, const LineTimes& line) {
  const Level& level = dataset.levels[run.level];
  Matrix<double> field(dataset.channel_count(), level.grid.nodes());
  level.read_field(run.row, field.values());
  return gather_rows(transposed(field), line.nodes);
}

struct TimeSpan {
  double label, first, last;
  double slack;  ///< A step and a half.
};

/// From coarse to fine. There are none unless every run has two times.
std::vector<TimeSpan> spans_of(const Dataset& dataset) {
  std::vector<TimeSpan> spans;
  for (const std::size_t index : levels_by_fineness(dataset)) {
    const Level& level = dataset.levels[index];
    const auto add = [&](const std::vector<double>& times) {
      double longest = 0;
      for (std::size_t j = 1; j < times.size(); ++j)
        longest = std::max(longest, times[j] - times[j - 1]);
      spans.push_back({level.label, times.front(), times.back(), 1.5 * longest});
    };
    for (const auto& series : level.series) add(series->times);
    if (!level.series.empty()) continue;
    if (!is_time_line(level.grid)) return {};
    add(LineTimes(level.grid, dataset.centering).times);
    if (spans.back().slack == 0) return {};
  }
  return spans;
}

}  // namespace

void require_same_time_unit(const Dataset& dataset) {
  std::map<double, std::vector<double>> lengths;
  for (const TimeSpan& span : spans_of(dataset))
    lengths[span.label].push_back(span.last - span.first);
  for (auto level = lengths.begin(), next = level;
       level != lengths.end() && ++next != lengths.end(); ++level) {
    const double own = median(level->second), other = median(next->second);
    if (std::max(own / other, other / own) < kAbsurdRatio) continue;
    const std::string_view kind = name(dataset.fidelity_kind);
    refuse(Trust::units, "the runs last about ", own, " at ", kind, " ", level->first, " but ",
           other, " at ", kind, " ", next->first, ". Use the same unit of time on every level");
  }
}

std::optional<std::string> note_on_ends(const Dataset& dataset) {
  const std::vector<TimeSpan> spans = spans_of(dataset);
  // The span of the runs so far, from the finest.
  double first = HUGE_VAL, last = -first, soonest = first;
  bool differ = false;
  for (std::size_t end = spans.size(), start = end; end > 0; end = start) {
    for (; start > 0 && (dataset.has_series() || spans[start - 1].label == spans[end - 1].label);
         --start)
      first = std::min(first, spans[start - 1].first), last = std::max(last, spans[start - 1].last);
    for (const TimeSpan& own : std::span(spans).subspan(start, end - start)) {
      differ = differ || own.first - own.slack > first || own.last + own.slack < last;
      soonest = std::min(soonest, own.last);
    }
  }
  if (!differ) return {};
  return message("the runs span different times, and end from ", soonest, " to ", last,
                 "; each is continued as the others imply, and a time that no run nearby has seen "
                 "is flagged");
}

Dataset continued_histories(const Dataset& dataset, const InputSpace& space,
                            const TrainOptions& options) {
  const std::vector<RunId> runs = runs_by_fineness(dataset);
  const TrainingSet design = design_of(dataset, space, runs, false);
  std::vector<LineTimes> lines;
  for (const Level& level : dataset.levels) lines.emplace_back(level.grid, dataset.centering);
  std::vector<std::span<const double>> times;
  times.reserve(runs.size());
  for (const RunId run : runs) times.emplace_back(lines[run.level].times);
  Histories all(runs.size(), dataset.channel_count(), CommonTimes(design, times).knots, 1);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    const Matrix<double> own = values_of(dataset, runs[n], lines[runs[n].level]);
    for (std::size_t c = 0; c < own.cols(); ++c)
      all.set(n, c, times[n], own.view().col_range(c, 1));
  }
  continue_runs(all, design, options);
  Dataset result = all.as_dataset(dataset, runs);
  result.channels = dataset.channels;
  const Grid& like = dataset.levels[runs.back().level].grid;
  for (Level& level : result.levels)
    level.grid = {{all.knots.size()}, all.knots, {}, {}, like.axis_names, like.axis_units};
  return result;
}

Timing timing_of_histories(const Dataset& dataset, std::span<const RunId> runs,
                           const TrainingSet& design) {
  // A rate is taken over this share of a run's last steps, which may hold part of a cycle.
  constexpr std::size_t kShare = 4;
  Matrix<double> ends(runs.size(), 2 + dataset.channel_count());
  std::vector<double> span{HUGE_VAL, -HUGE_VAL};
  for (std::size_t n = 0; n < runs.size(); ++n) {
    const LineTimes line(dataset.levels[runs[n].level].grid, dataset.centering);
    const Matrix<double> own = values_of(dataset, runs[n], line);
    span[0] = std::min(span[0], ends(n, 0) = line.times.front());
    span[1] = std::max(span[1], ends(n, 1) = line.times.back());
    const std::size_t count = 1 + (own.rows() - 2) / kShare;
    for (std::size_t j = own.rows() - count; j < own.rows(); ++j) {
      const double step =
          (line.times[j] - line.times[j - 1]) * std::sqrt(static_cast<double>(count));
      for (std::size_t c = 0; c < own.cols(); ++c)
        ends(n, 2 + c) = std::hypot(ends(n, 2 + c), (own(j, c) - own(j - 1, c)) / step);
    }
  }
  return timing_of(design, std::move(span), ends);
}

}  // namespace ifc
