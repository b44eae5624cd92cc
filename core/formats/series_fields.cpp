#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "data/series.hpp"
#include "formats/level_builder.hpp"
#include "formats/step_files.hpp"
#include "formats/vtk/collections.hpp"
#include "formats/vtk/vtk_field.hpp"

// The part of FieldReader that reads runs over time.
namespace ifc::formats {
namespace {

[[noreturn]] void refuse_changed_mesh(const std::string& step, const std::string& other,
                                      const char* cure = "") {
  fail(step, " has another mesh than ", other,
       ", but the mesh may not change within a run. Resample "
       "the steps on one mesh, or give a motion as a displacement",
       cure);
}

/// Rows [first, first + count) of values with that many in all.
FieldValues rows_of(const FieldValues& values, std::size_t rows, std::size_t first,
                    std::size_t count) {
  return std::visit(
      [&]<class Values>(const Values& all) -> FieldValues {
        const std::size_t size = all.size() / rows;
        return Values(all.data() + first * size, all.data() + (first + count) * size);
      },
      values);
}

/// Rows after a run's last time are padding, which its times must have too.
void require_steps(const Shape& shape, const std::string& source, std::size_t times,
                   const FieldLayout& layout) {
  if (!shape.empty() &&
      (shape[0] == times || (shape[0] > times && shape[0] == layout.times.value().shape.back())))
    return;
  fail(source, " has shape ", shape_text(shape), " for a run, but its first axis must hold the ",
       times, " \"times\"");
}

/// `steps` has a field for each time, and perhaps more.
Fields one_run(std::vector<double> times, Fields steps) {
  check_times(times, steps.source);
  Fields run{1, rows_of(steps.values, steps.runs, times.size() / 2, 1), std::move(steps.grid),
             steps.source};
  run.series = {held_series(std::move(times), std::move(steps.values), steps.source)};
  return run;
}

}  // namespace

std::vector<double> stated_times(const FieldLayout& layout, std::size_t run, std::size_t runs) {
  if (!layout.times) return {};
  const Array& all = *layout.times;
  require_real(all, "times");
  const std::size_t count = element_count(all.shape);
  const bool is_shared = all.shape.size() < 2 || all.shape[0] == 1 || all.shape[0] == count;
  if (!is_shared && (all.shape.size() > 2 || all.shape[0] != runs)) {
    fail(all.source, " has shape ", shape_text(all.shape),
         ", but times need one row, or one for each of the ", runs, " runs");
  }
  std::vector<double> times =
      to_doubles(is_shared ? all.values : rows_of(all.values, runs, run, 1));
  while (!times.empty() && std::isnan(times.back())) times.pop_back();
  check_times(times, is_shared ? all.source : message("row ", run + 1, " of ", all.source));
  return times;
}

Fields FieldReader::read_steps(Array steps, std::vector<double> times, const FieldLayout& layout,
                               Grid coords) {
  require_steps(steps.shape, steps.source, times.size(), layout);
  return one_run(std::move(times), read_runs(std::move(steps), layout, std::move(coords)));
}

Fields FieldReader::read_steps(const NpyRows& rows, std::size_t run, const std::string& source,
                               std::vector<double> times, const FieldLayout& layout, Grid coords) {
  const Shape steps(&rows.shape[rows.axes - 1], rows.shape.data() + rows.shape.size());
  require_steps(steps, source, times.size(), layout);
  const std::size_t first = run * steps[0];
  Array middle = rows.row(first + times.size() / 2);
  middle.source = source;
  // Reading a step only rearranges its values, so a step of their numbers shows how.
  std::vector<double> places(value_count(middle.values));
  std::iota(places.begin(), places.end(), 0.0);
  places =
      to_doubles(read_runs({middle.shape, std::move(places), {}, source}, layout, coords).values);
  if (std::is_sorted(places.begin(), places.end())) places = std::vector<double>();

  const auto read = [rows, first,
                     order = std::make_shared<const std::vector<double>>(std::move(places))](
                        std::size_t step, std::span<double> field) {
    std::visit(
        [&](const auto& values) {
          if (order->empty()) std::copy(values.begin(), values.end(), field.begin());
          for (std::size_t j = 0; j < order->size(); ++j)
            field[j] = values[static_cast<std::size_t>((*order)[j])];
        },
        rows.row(first + step).values);
  };
  Fields result = read_runs(std::move(middle), layout, std::move(coords));
  result.series = {std::make_shared<Series>(
      Series{std::move(times), [read] { return Series::Reader(read); }, source})};
  return result;
}

/// Every time must have the same points, in any order.
Fields FieldReader::fold_rows(Fields rows, const std::vector<double>& row_times) {
  for (std::size_t row = 0; row < row_times.size(); ++row) {
    if (!std::isfinite(row_times[row]))
      fail(rows.source, " has no finite time in row ", row + 1, " of its numbers");
  }
  const Grid& all = rows.grid;
  Shape order(all.nodes());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t row) {
    return std::pair(row_times[row], node_position(all, row));
  };
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
  const auto nodes =
      static_cast<std::size_t>(std::count(row_times.begin(), row_times.end(), row_times[order[0]]));
  // The nodes keep the order that they have at the first time.
  Shape places(nodes);
  std::iota(places.begin(), places.end(), 0);
  std::sort(places.begin(), places.end(), [&](auto a, auto b) { return order[a] < order[b]; });

  const std::vector<double> given = to_doubles(std::move(rows.values));
  std::vector<double> times, values;
  for (std::size_t first = 0; first < order.size(); first += nodes) {
    const double time = times.emplace_back(row_times[order[first]]);
    for (std::size_t j = 0; j < nodes; ++j) {
      if (first + j < order.size() &&
          key(order[first + j]) == std::pair(time, node_position(all, order[j])) &&
          (first == 0 || time > times[times.size() - 2]))
        continue;
      refuse_changed_mesh(message(rows.source, " at time ", time), message("at time ", times[0]),
                          ". To read its rows as points in space and time, list the time among the "
                          "\"axes\" of a manifest; if it is a result, among its \"channels\"");
    }
    for (std::size_t start = 0; start < given.size(); start += order.size()) {
      for (const std::size_t place : places) values.push_back(given[start + order[first + place]]);
    }
  }
  Grid grid{{nodes}, {}, {}, {}, all.axis_names, all.axis_units, {}, all.fixed_coords};
  for (const std::size_t place : places) {
    const Position position = node_position(all, order[place]);
    grid.coords.insert(grid.coords.end(), position.data(), position.data() + all.dimensions());
  }
  const std::size_t count = times.size();
  return one_run(std::move(times), {count, std::move(values), std::move(grid), rows.source});
}

/// Reads files as a FieldReader did, whenever it is asked, and on any thread.
struct FieldReader::Again {
  std::shared_ptr<Storage> storage;
  Names channels;
  StudyRoles roles;
  FieldLayout layout;
  Grid coords;

  [[nodiscard]] Fields read(const std::string& file, const std::vector<double>& times = {}) const {
    StudyRoles own = roles;
    return FieldReader(channels, own).read_file(*storage, file, layout, coords, times);
  }

  [[nodiscard]] Series::Reader reader_of(const std::shared_ptr<const StepFiles>& steps) const {
    const std::vector<std::string>& middle = steps->files[steps->files.size() / 2];
    if (vtk::is_vtk(middle[0])) {
      const auto like = std::make_shared<const vtk::StepReader>(
          vtk::read_blocks(*storage, middle, false), channels);
      return [like, steps, &middle, files = storage](std::size_t step, std::span<double> field) {
        if (!like->read(vtk::read_blocks(*files, steps->files[step], false), field))
          refuse_changed_mesh(steps->files[step][0], middle[0]);
      };
    }
    return [self = *this, steps, &middle, like = read(middle[0]).grid](std::size_t step,
                                                                       std::span<double> field) {
      const Fields own = self.read(steps->files[step][0]);
      if (own.grid != like || value_count(own.values) != field.size() || !own.series.empty())
        refuse_changed_mesh(steps->files[step][0], middle[0]);
      std::visit(
          [&](const auto& values) { std::copy(values.begin(), values.end(), field.begin()); },
          own.values);
    };
  }
};

Fields FieldReader::read_step_files(Storage& storage, const std::string& reference,
                                    const FieldLayout& layout, const Grid& coords,
                                    const std::vector<double>& times) {
  const auto steps = std::make_shared<const StepFiles>(list_steps(storage, reference, times));
  if (steps->times.size() > 1) check_times(steps->times, reference);
  const std::vector<std::string>& middle = steps->files[steps->files.size() / 2];
  if (middle.size() > 1 && !vtk::is_vtk(middle[0]))
    fail(reference, " has parts that are no VTK files");
  FieldLayout of_step = layout;
  of_step.times.reset();
  Fields run = vtk::is_vtk(middle[0]) ? read_vtk_run(storage, middle)
                                      : read_file(storage, middle[0], of_step, coords, {});
  if (!run.series.empty()) fail(middle[0], " holds several times, but is one step of ", reference);
  if (steps->times.size() == 1)
    return vtk::is_vtk(middle[0]) ? with_stated_axes(std::move(run), layout) : run;
  run.source = reference;
  if (series_note_.empty()) {
    series_note_ = message(
        file_name(reference), " has ", steps->times.size(), " steps, from ", steps->times.front(),
        " to ", steps->times.back(),
        steps->origin.empty() ? ""
                              : ", by " + steps->origin + " (a manifest's \"times\" state others)");
  }
  const std::shared_ptr<Storage> lasting = storage.lasting(reference);
  const Again again{lasting ? lasting : std::shared_ptr<Storage>(lasting, &storage), names_, roles_,
                    of_step, coords};
  Series series{steps->times, [again, steps] { return again.reader_of(steps); }, reference};
  run.series = {lasting ? std::make_shared<Series>(std::move(series))
                        : held_series(steps->times,
                                      ifc::read_steps(series, value_count(run.values),
                                                      run.values.index() == 1),
                                      reference)};
  return vtk::is_vtk(middle[0]) ? with_stated_axes(std::move(run), layout) : run;
}

Fields FieldReader::read_run(Storage& storage, const std::string& reference,
                             const FieldLayout& layout, Grid coords,
                             const std::vector<double>& times) {
  // A smaller series is not worth reading twice.
  constexpr std::size_t kHeldValues = std::size_t{1} << 16U;
  if (names_steps(reference)) return read_step_files(storage, reference, layout, coords, times);
  if (const auto rows = times.empty() ? std::nullopt : NpyRows::open(storage, reference, 1))
    return read_steps(*rows, 0, reference, times, layout, std::move(coords));
  Fields run = read_file(storage, reference, layout, coords, times);
  const std::shared_ptr<Storage> lasting =
      run.series.empty() ? nullptr : storage.lasting(reference);
  if (!lasting || run.series[0]->times.size() * value_count(run.values) < kHeldValues) return run;
  Series series = *run.series[0];
  series.open = [again = Again{lasting, names_, roles_, layout, std::move(coords)}, reference,
                 times, own = series.times, size = value_count(run.values)] {
    const Fields now = again.read(reference, times);
    if (now.series.empty() || now.series[0]->times != own || value_count(now.values) != size)
      fail(reference, " changed while it was in use");
    return now.series[0]->open();
  };
  run.series = {std::make_shared<Series>(std::move(series))};
  return run;
}

}  // namespace ifc::formats
