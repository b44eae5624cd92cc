#include "ifc/dataset.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/runs.hpp"
#include "data/series.hpp"
#include "data/spaces.hpp"
#include "ifc/limits.hpp"
#include "ifc/model_info.hpp"
#include "space/cell_shape.hpp"
#include "space/check_grid.hpp"
#include "space/geometry.hpp"
#include "space/regions.hpp"

namespace ifc {
namespace {

void check_count(std::size_t count, std::size_t limit, const char* things, const char* cure) {
  if (count > limit)
    fail("the dataset has ", count, " ", things, ", and the limit is ", limit, cure);
}

void check_distinct_names(std::vector<std::string> names, const char* things) {
  std::sort(names.begin(), names.end());
  const auto twice = std::adjacent_find(names.begin(), names.end());
  if (twice != names.end()) fail("two ", things, " are named \"", *twice, "\"; rename one");
}

void check_level_label(const Dataset& dataset, std::size_t index) {
  const double label = dataset.levels[index].label;
  const bool any_sign = dataset.fidelity_kind == FidelityKind::fidelity;
  if (std::isfinite(label) && (any_sign || label > 0)) return;
  fail(y_name(dataset, index), " has the ", name(dataset.fidelity_kind), " ", label,
       any_sign ? "; give a finite number"
                : "; give a finite number above 0, or number the levels by \"fidelity\"");
}

void check_level_sizes(const Dataset& dataset, std::size_t index) {
  const Level& level = dataset.levels[index];
  const std::string x = x_name(dataset, index);
  const std::string y = y_name(dataset, index);
  if (level.runs == 0) fail(x, " has no runs; remove that level");
  if (level.x.empty() || level.x.size() % level.runs != 0) {
    fail(x, " has ", level.x.size(), " values for ", level.runs,
         " runs; give one row of inputs for each run");
  }
  check_grid(level.grid, y);
  for (const Region& region : level.grid.regions) {
    if (!is_sound(region, level.grid))
      fail(y, " has a region \"", region.name, "\" that names what its mesh lacks");
  }
  check_count(level.grid.regions.size(), limits::kRegions, "regions", "; merge some");
  if (level.grid.nodes() > limits::kFieldValues / dataset.channel_count()) {
    fail(y, " has ", dataset.channel_count(), " channels of ", level.grid.nodes(),
         " nodes, and the limit is ", limits::kFieldValues, " values; train on fewer channels");
  }

  const std::size_t field_size = dataset.channel_count() * level.grid.nodes();
  const std::size_t values = std::visit([](const auto& all) { return all.size(); }, level.y);
  if (values % field_size != 0) {
    fail(y, " has ", values, " values, which is no whole number of fields of ", field_size,
         "; check its shape and the channels");
  }
  const std::size_t fields = values / field_size;
  if (fields == level.runs) return;
  std::string cure = "give one row of each for every run";
  if (fields == level.input_count()) {
    cure = message("the runs of ", x, " seem to be in columns: transpose it");
  } else if (!level.grid.shape.empty() && level.grid.shape.back() == level.runs) {
    cure = message("the runs of ", y, " seem to be along its last axis: transpose it");
  }
  fail(x, " has ", level.runs, " runs but ", y, " has ", fields, "; ", cure);
}

void check_like_first_level(const Dataset& dataset, std::size_t index) {
  const Level& first = dataset.levels[0];
  const Level& level = dataset.levels[index];
  if (level.input_count() != first.input_count()) {
    const bool transposed = level.runs == first.input_count() || first.runs == level.input_count();
    fail(x_name(dataset, index), " has ", level.input_count(), " inputs but ", x_name(dataset, 0),
         " has ", first.input_count(), "; give every level the same columns",
         transposed ? " (if one has its runs in columns, transpose it)" : "");
  }
  const bool scalars = level.grid.nodes() == 1 && first.grid.nodes() == 1;
  if (level.grid.dimensions() != first.grid.dimensions() && !scalars) {
    fail("the fields of ", y_name(dataset, index), " are ", level.grid.dimensions(),
         "-dimensional but those of ", y_name(dataset, 0), " are ", first.grid.dimensions(),
         "-dimensional; give every level the same axes, and flatten none of them");
  }
  const Cells& cells = level.grid.cells;
  if (!cells.empty() && !first.grid.cells.empty() &&
      cell_dimensions(cells) != cell_dimensions(first.grid.cells)) {
    fail("the cells of ", y_name(dataset, index), " are ", cell_dimensions(cells),
         "-dimensional but those of ", y_name(dataset, 0),
         " are not; export the same part each time");
  }
}

/// The first level whose grid passes `test`, or else the number of levels.
template <class Test>
std::size_t first_level_with(const Dataset& dataset, const Test& test) {
  const auto& levels = dataset.levels;
  const auto passes = [&](const Level& level) { return test(level.grid); };
  return static_cast<std::size_t>(std::find_if(levels.begin(), levels.end(), passes) -
                                  levels.begin());
}

/// Levels may leave out the names or the units of the axes, but may not disagree on them.
void check_same_axes(const Dataset& dataset, std::vector<std::string> Grid::*texts) {
  const std::size_t first =
      first_level_with(dataset, [&](const Grid& grid) { return !(grid.*texts).empty(); });
  for (std::size_t index = first; index < dataset.levels.size(); ++index) {
    const auto& expected = dataset.levels[first].grid.*texts;
    const auto& own = dataset.levels[index].grid.*texts;
    const auto [a, b] = std::mismatch(own.begin(), own.end(), expected.begin(), expected.end(),
                                      [](const auto& one, const auto& other) {
                                        return one == other || one.empty() || other.empty();
                                      });
    if (a == own.end() || b == expected.end()) continue;
    fail("axis ", a - own.begin() + 1, " is \"", *a, "\" in ", y_name(dataset, index), " but \"",
         *b, "\" in ", y_name(dataset, first), "; use the same axes and units on every level");
  }
}

/// Regular grids share their extent, and any coords beside them lie in it.
void check_one_extent(const Dataset& dataset) {
  const std::size_t first = first_level_with(
      dataset, [](const Grid& grid) { return !grid.unstructured() && !grid.shape.empty(); });
  if (first == dataset.levels.size()) return;
  const Grid& regular = dataset.levels[first].grid;
  const BoundingBox extent = bounding_box(regular);
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const Grid& grid = dataset.levels[index].grid;
    if (grid.dimensions() != regular.dimensions()) continue;  // Both are single values.
    const BoundingBox box = bounding_box(grid);
    if (extent.nearly_contains(box, kExtentMargin) &&
        (grid.unstructured() || box.nearly_contains(extent, kExtentMargin))) {
      continue;
    }
    fail(y_name(dataset, index), " spans ", describe(box, grid.dimensions()), " but ",
         y_name(dataset, first), " spans ", describe(extent, grid.dimensions()),
         grid.unstructured() && regular.extent.empty()
             ? ", as it has no coords; give coords on every level"
             : "; give every level the same extent");
  }
}

/// Throws an Error unless the sizes, labels and names agree and are within the limits.
void check_structure(const Dataset& dataset) {
  if (dataset.levels.empty()) fail("the dataset has no runs; give at least one level");
  check_count(dataset.levels.size(), limits::kLevels, "levels", "; use fewer coarse runs");
  check_count(dataset.channels.size(), limits::kChannels, "channels", "; train on fewer");
  std::size_t runs = 0;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    check_level_label(dataset, index);
    check_level_sizes(dataset, index);
    check_like_first_level(dataset, index);
    check_series(dataset, index);
    runs += dataset.levels[index].runs;
  }
  check_count(runs, limits::kRuns, "runs", "; use fewer coarse runs");

  const std::size_t inputs = dataset.levels[0].input_count();
  check_count(inputs, limits::kInputs, "inputs", "; check that x and y are not swapped");
  if (!dataset.inputs.empty() && dataset.inputs.size() != inputs) {
    fail("the dataset names ", dataset.inputs.size(), " inputs but ", x_name(dataset, 0), " has ",
         inputs, "; give one name for each column",
         dataset.inputs.size() == dataset.levels[0].runs ? ", or transpose it" : "");
  }
  for (const auto* list : {&dataset.pending, &dataset.failed}) {
    for (const UnfinishedRun& run : *list) {
      if (run.x.size() != inputs ||
          !std::isfinite(std::reduce(run.x.begin(), run.x.end(), run.label)))
        fail("a pending or failed run needs a finite label, and ", inputs, " finite inputs");
    }
  }
  check_distinct_names(dataset.inputs, "inputs");
  check_distinct_names(dataset.channels, "channels");
  check_same_axes(dataset, &Grid::axis_names);
  check_same_axes(dataset, &Grid::axis_units);
  check_one_extent(dataset);
}

bool outputs_differ(const Dataset& dataset, RunId a, RunId b) {
  const Grid& grid = dataset.levels[a.level].grid;
  if (a.level != b.level && grid != dataset.levels[b.level].grid) return false;
  const auto field_of = [&](RunId run) {
    Eigen::ArrayXXd field(grid.nodes(), dataset.channel_count());
    dataset.levels[run.level].read_field(run.row, std::span(field.data(), field.size()));
    return field;
  };
  const Eigen::ArrayXXd first = field_of(a);
  return ((first - field_of(b)).abs().colwise().maxCoeff() >
          1e-6 * first.abs().colwise().maxCoeff())
      .any();
}

std::string name_pair(const Dataset& dataset, RunId a, RunId b) {
  if (a.level == b.level) {
    return message("rows ", a.row + 1, " and ", b.row + 1, " of ", x_name(dataset, a.level));
  }
  return message(run_name(dataset, a), " and ", run_name(dataset, b));
}

void warn_of_repeats(const Dataset& dataset, std::vector<std::string>& warnings) {
  constexpr std::size_t kMaxNamed = 5;
  const auto points = design_points(dataset, 1e-9, 0);
  std::map<std::pair<double, std::size_t>, RunId> seen;
  std::size_t conflicts = 0;
  std::string named;
  for (std::size_t level = 0; level < points.size(); ++level) {
    for (std::size_t row = 0; row < points[level].size(); ++row) {
      const auto [entry, is_new] =
          seen.try_emplace({dataset.levels[level].label, points[level][row]}, RunId{level, row});
      const RunId first = entry->second;
      if (is_new || !outputs_differ(dataset, first, {level, row})) continue;
      if (++conflicts > kMaxNamed) continue;
      named += message(conflicts == 1 ? "" : "; ", name_pair(dataset, first, {level, row}));
    }
  }
  if (conflicts == 0) return;
  if (conflicts > kMaxNamed) named += message("; ", conflicts - kMaxNamed, " more pairs");
  warnings.push_back(message("some runs have the same inputs but different outputs (", named,
                             "); the difference is treated as noise, so add any input that is "
                             "missing"));
}

void warn_of_weak_levels(const Dataset& dataset, std::vector<std::string>& warnings) {
  const auto order = levels_by_fineness(dataset);
  const Level& coarsest = dataset.levels[order.front()];
  const Level& finest = dataset.levels[order.back()];
  const std::string_view kind = name(dataset.fidelity_kind);
  if (coarsest.label == finest.label) {
    warnings.push_back(message("all runs are at ", kind, " ", finest.label,
                               ", so the model is an ordinary surrogate that predicts only there"));
  }
  if (const std::size_t fine = finest_runs(dataset).size(); fine <= 2) {
    warnings.push_back(message(fine == 1 ? "only 1 run is" : "only 2 runs are", " at the finest ",
                               kind, ", ", finest.label,
                               ", so its error is poorly known and the bands are wide; add more"));
  }
  if (coarsest.label != finest.label && coarsest.grid.nodes() > finest.grid.nodes()) {
    warnings.push_back(message(
        kind, " ", finest.label, " counts as the finest level, yet it has fewer nodes than ", kind,
        " ", coarsest.label,
        "; \"mesh\" and \"fidelity\" grow with accuracy, \"spacing\" shrinks"));
  }
}

template <class Value>
std::vector<std::size_t> nonfinite_rows(const std::vector<Value>& values, std::size_t runs) {
  const std::size_t width = values.size() / runs;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < runs; ++row) {
    const Eigen::Map<const Eigen::ArrayX<Value>> run(&values[row * width],
                                                     static_cast<Eigen::Index>(width));
    // 0 v is NaN unless v is finite. Unlike allFinite(), a sum is vectorised.
    if (std::isnan((run * 0).sum())) rows.push_back(row);
  }
  return rows;
}

/// Such as "runs 3, 7 of y.npy". The source of a lone run names it already.
std::string list_runs(const std::vector<std::size_t>& rows, std::size_t runs,
                      const std::string& source) {
  constexpr std::size_t kMaxListed = 12;
  if (runs == 1) return source;
  std::string text = rows.size() == 1 ? "run " : "runs ";
  for (std::size_t i = 0; i < std::min(rows.size(), kMaxListed); ++i) {
    text += message(i == 0 ? "" : ", ", rows[i] + 1);
  }
  if (rows.size() > kMaxListed) text += message(" and ", rows.size() - kMaxListed, " more");
  return message(text, " of ", source, " (counting from 1)");
}

struct NonfiniteRuns {
  std::vector<std::size_t> rows;  ///< In order, each once.
  std::string places;

  /// A check leaves the steps of series to the fit, which has to read them anyway.
  NonfiniteRuns(const Dataset& dataset, std::size_t index, bool reads_steps = false) {
    const Level& level = dataset.levels[index];
    rows = nonfinite_rows(level.x, level.runs);
    if (!rows.empty()) places = list_runs(rows, level.runs, x_name(dataset, index));
    const auto in_y =
        reads_steps && !level.series.empty()
            ? nonfinite_series(level, dataset.channel_count())
            : std::visit([&](const auto& y) { return nonfinite_rows(y, level.runs); }, level.y);
    if (in_y.empty()) return;
    places +=
        message(rows.empty() ? "" : " and ", list_runs(in_y, level.runs, y_name(dataset, index)));
    rows.insert(rows.end(), in_y.begin(), in_y.end());
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  }
};

}  // namespace

void Level::read_field(std::size_t run, std::span<double> field) const {
  std::visit(
      [&](const auto& values) {
        if (run >= runs || field.size() != values.size() / runs) {
          fail("cannot read run ", run, " of ", runs, " into ", field.size(), " values");
        }
        std::copy_n(values.data() + run * field.size(), field.size(), field.begin());
      },
      y);
}

std::vector<std::string> check(const Dataset& dataset) {
  constexpr std::size_t kMaxNamed = 8;
  check_structure(dataset);
  std::string places;
  std::size_t levels = 0;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const NonfiniteRuns found(dataset, index);
    if (found.rows.empty() || ++levels > kMaxNamed) continue;
    places += message(levels == 1 ? "" : "; ", found.places);
  }
  if (levels > kMaxNamed) places += message("; ", levels - kMaxNamed, " more levels");
  if (levels > 0) {
    fail("NaN or Inf in ", places, "; mend those runs, or ask to drop them (--drop-nonfinite)");
  }
  checked_bounds(dataset);
  std::vector<std::string> warnings;
  warn_of_weak_levels(dataset, warnings);
  warn_of_repeats(dataset, warnings);
  Names missing;
  for (const UnfinishedRun& run : dataset.pending) {
    if (!run.missing_file.empty()) missing.push_back(run.missing_file);
  }
  if (!missing.empty())
    warnings.push_back(
        message("left out as pending, since there is no such file: ", listed(missing)));
  return warnings;
}

std::vector<std::string> drop_nonfinite_runs(Dataset& dataset) {
  check_structure(dataset);
  std::vector<NonfiniteRuns> found;
  bool any_left = false;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    any_left |= found.emplace_back(dataset, index, true).rows.size() < dataset.levels[index].runs;
  }
  if (!any_left) {
    fail("every run holds NaN or Inf, starting with ", found[0].places,
         "; if NaN marks points outside the domain, give only the other points, with \"coords\"");
  }

  std::vector<std::string> messages;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const std::vector<std::size_t>& rows = found[index].rows;
    if (rows.empty()) continue;
    Level& level = dataset.levels[index];
    for (const std::size_t row : rows) {
      const std::span<const double> x = inputs_of(dataset, {index, row});
      if (std::isfinite(std::reduce(x.begin(), x.end())))
        dataset.failed.push_back({level.label, {x.begin(), x.end()}});
    }
    erase_runs(level, rows);
    messages.push_back(
        message("dropped ", found[index].places, " for NaN or Inf",
                level.runs == 0 && rows.size() > 1 ? ", and with that the whole level" : ""));
  }
  std::erase_if(dataset.levels, [](const Level& level) { return level.runs == 0; });
  dataset.notes.insert(dataset.notes.end(), messages.begin(), messages.end());
  return messages;
}

}  // namespace ifc
