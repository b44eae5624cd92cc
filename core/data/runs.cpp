#include "data/runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/message.hpp"
#include "base/text.hpp"
#include "ifc/model_info.hpp"

namespace ifc {
namespace {

std::string level_part_name(const Dataset& dataset, std::size_t level, const char* part,
                            const std::string& source) {
  if (!source.empty()) return source;
  return message(part, " of level ", level + 1, " (", name(dataset.fidelity_kind), " ",
                 dataset.levels[level].label, ")");
}

/// For each input, its lowest value and how far apart two values may be and still count as equal.
struct InputMatch {
  std::vector<double> low;
  std::vector<double> gap;

  InputMatch(const Dataset& dataset, double tolerance, double rounding) {
    const auto first = inputs_of(dataset, {});
    low.assign(first.begin(), first.end());
    std::vector<double> high = low;
    for (const Level& level : dataset.levels) {
      for (std::size_t i = 0; i < level.x.size(); ++i) {
        low[i % low.size()] = std::min(low[i % low.size()], level.x[i]);
        high[i % low.size()] = std::max(high[i % low.size()], level.x[i]);
      }
    }
    for (std::size_t k = 0; k < low.size(); ++k) {
      const double range = high[k] - low[k];
      const double size = std::max(std::abs(low[k]), std::abs(high[k]));
      gap.push_back(std::max(tolerance * range, std::min(rounding * size, 1e-3 * range)));
    }
  }

  /// Matching inputs have keys within 1 of each other. The uneven weights spread out lattices.
  [[nodiscard]] double key(std::span<const double> x) const {
    double sum = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      if (gap[k] > 0) sum += (x[k] - low[k]) / gap[k] / std::sqrt(static_cast<double>(k) + 1.3);
    }
    return sum / static_cast<double>(x.size());
  }

  [[nodiscard]] bool matches(std::span<const double> a, std::span<const double> b) const {
    for (std::size_t k = 0; k < a.size(); ++k) {
      if (std::abs(a[k] - b[k]) > gap[k]) return false;
    }
    return true;
  }
};

template <class Value>
void erase_rows(std::vector<Value>& values, std::size_t runs,
                const std::vector<std::size_t>& rows) {
  const std::size_t width = values.size() / runs;
  std::size_t kept = rows.front();
  for (std::size_t row = kept; row < runs; ++row) {
    if (std::binary_search(rows.begin(), rows.end(), row)) continue;
    std::copy_n(values.data() + row * width, width, values.data() + kept++ * width);
  }
  values.resize(kept * width);
}

}  // namespace

std::vector<std::size_t> levels_by_fineness(const Dataset& dataset) {
  std::vector<std::size_t> order(dataset.levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return fineness(dataset.fidelity_kind, dataset.levels[a].label) <
           fineness(dataset.fidelity_kind, dataset.levels[b].label);
  });
  return order;
}

std::vector<RunId> runs_by_fineness(const Dataset& dataset) {
  std::vector<RunId> runs;
  for (const std::size_t level : levels_by_fineness(dataset)) {
    for (std::size_t row = 0; row < dataset.levels[level].runs; ++row) runs.push_back({level, row});
  }
  return runs;
}

std::vector<RunId> finest_runs(const Dataset& dataset) {
  std::vector<RunId> runs;
  std::vector<std::size_t> label_starts;
  for (const std::size_t level : levels_by_fineness(dataset)) {
    if (runs.empty() || dataset.levels[runs.back().level].label != dataset.levels[level].label) {
      label_starts.push_back(runs.size());
    }
    for (std::size_t row = 0; row < dataset.levels[level].runs; ++row) runs.push_back({level, row});
  }
  std::size_t first = label_starts.back();
  const bool own_labels = label_starts.size() > 6 && 3 * label_starts.size() > runs.size();
  if (own_labels) {
    const std::size_t wanted = std::max<std::size_t>(runs.size() / 5, 3);
    first = *(std::upper_bound(label_starts.begin(), label_starts.end(), runs.size() - wanted) - 1);
  }
  return {runs.data() + first, runs.data() + runs.size()};
}

std::vector<std::vector<std::size_t>> design_points(const Dataset& dataset, double tolerance,
                                                    double rounding) {
  struct KeyedRun {
    double key;
    RunId run;
  };
  const InputMatch match(dataset, tolerance, rounding);
  std::vector<KeyedRun> runs;
  std::vector<std::vector<std::size_t>> numbers;
  for (std::size_t level = 0; level < dataset.levels.size(); ++level) {
    numbers.emplace_back(dataset.levels[level].runs);
    for (std::size_t row = 0; row < dataset.levels[level].runs; ++row) {
      runs.push_back({match.key(inputs_of(dataset, {level, row})), {level, row}});
    }
  }
  std::sort(runs.begin(), runs.end(),
            [](const KeyedRun& a, const KeyedRun& b) { return a.key < b.key; });

  std::vector<KeyedRun> points;
  std::size_t first_near = 0;
  for (const KeyedRun& item : runs) {
    while (first_near < points.size() && points[first_near].key < item.key - 1) ++first_near;
    std::size_t point = first_near;
    while (point < points.size() &&
           !match.matches(inputs_of(dataset, points[point].run), inputs_of(dataset, item.run))) {
      ++point;
    }
    if (point == points.size()) points.push_back(item);
    numbers[item.run.level][item.run.row] = point;
  }
  return numbers;
}

std::string x_name(const Dataset& dataset, std::size_t level) {
  return level_part_name(dataset, level, "x", dataset.levels[level].x_source);
}

std::string run_name(const Dataset& dataset, RunId run) {
  const std::vector<std::string>& own = dataset.levels[run.level].run_sources;
  if (own.size() == dataset.levels[run.level].runs) return own[run.row];
  const std::string source = x_name(dataset, run.level);
  return dataset.levels[run.level].runs == 1 ? source
                                             : message("row ", run.row + 1, " of ", source);
}

std::string y_name(const Dataset& dataset, std::size_t level) {
  return level_part_name(dataset, level, "y", dataset.levels[level].y_source);
}

void erase_runs(Level& level, const std::vector<std::size_t>& rows) {
  erase_rows(level.x, level.runs, rows);
  std::visit([&](auto& y) { erase_rows(y, level.runs, rows); }, level.y);
  erase_rows(level.series, level.runs, rows);
  erase_rows(level.run_sources, level.runs, rows);
  level.runs -= rows.size();
}

std::vector<ListedRun> list_runs(const Dataset& dataset) {
  std::vector<ListedRun> runs;
  std::set<std::string> taken;
  for (const RunId run : runs_by_fineness(dataset)) {
    const std::span<const double> x = inputs_of(dataset, run);
    const std::string own = run_name(dataset, run);
    // Levels may share their file of inputs.
    std::string name = own;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = message(own, " (", copy, ")");
    runs.push_back({name, dataset.levels[run.level].label, {x.begin(), x.end()}});
  }
  return runs;
}

void leave_out_runs(Dataset& dataset, const std::vector<std::string>& names) {
  const std::set<std::string> unwanted(names.begin(), names.end());
  const std::vector<RunId> runs = runs_by_fineness(dataset);
  const std::vector<ListedRun> all = list_runs(dataset);
  std::vector<std::vector<std::size_t>> rows(dataset.levels.size());
  std::vector<std::string> gone;
  for (std::size_t k = 0; k < runs.size(); ++k) {
    // The others keep their names.
    std::vector<std::string>& sources = dataset.levels[runs[k].level].run_sources;
    sources.resize(dataset.levels[runs[k].level].runs);
    sources[runs[k].row] = all[k].name;
    if (!unwanted.contains(all[k].name)) continue;
    rows[runs[k].level].push_back(runs[k].row);
    gone.push_back(all[k].name);
  }
  if (gone.empty()) return;
  if (gone.size() == runs.size()) fail("every run is left out: keep some");
  for (std::size_t level = 0; level < rows.size(); ++level) {
    if (!rows[level].empty()) erase_runs(dataset.levels[level], rows[level]);
  }
  std::erase_if(dataset.levels, [](const Level& level) { return level.runs == 0; });
  dataset.notes.push_back("left out as asked: " + listed(gone));
}

}  // namespace ifc
