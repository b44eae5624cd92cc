#include "data/series.hpp"

#include <map>

#include "base/message.hpp"
#include "data/runs.hpp"
#include "ifc/limits.hpp"
#include "space/geometry.hpp"
#include "space/time_stencil.hpp"

namespace ifc {

LineTimes::LineTimes(const Grid& grid, Centering centering) {
  std::map<double, std::size_t> last;
  for (std::size_t j = 0; j < grid.nodes(); ++j) last[node_position(grid, j, centering)[0]] = j;
  for (const auto& [time, node] : last) times.push_back(time), nodes.push_back(node);
}

double LineTimes::at(double time, const double* values, std::size_t knots) const {
  const auto [first, count, weights] =
      time_stencil(times, std::clamp(time, times.front(), times.back()), knots);
  double sum = 0;
  for (std::size_t k = 0; k < count; ++k) sum += weights[k] * values[nodes[first + k]];
  return sum;
}

void check_times(std::span<const double> times, const std::string& source) {
  if (times.size() < 2 || times.size() > limits::kSteps) {
    fail(source, " has ", times.size(), times.size() == 1 ? " step" : " steps",
         ", but a series needs from 2 to ", limits::kSteps);
  }
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (!std::isfinite(times[k])) fail(source, " has no finite time for step ", k + 1);
    if (k == 0 || times[k] > times[k - 1]) continue;
    fail(source, times[k] < times[k - 1] ? " goes back in time" : " repeats a time", ": step ",
         k + 1, " is at ", times[k], ", after ", times[k - 1],
         ". If the solver was restarted, remove the steps that it did again");
  }
}

void check_series(const Dataset& dataset, std::size_t level) {
  const auto& all = dataset.levels[level].series;
  if (all.size() != (dataset.has_series() ? dataset.levels[level].runs : 0)) {
    fail(y_name(dataset, dataset.has_series() ? 0 : level), " is a series of fields, but ",
         y_name(dataset, dataset.has_series() ? level : 0),
         " has a run that is not; give every run at two or more times");
  }
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (!all[row] || !all[row]->open)
      fail(run_name(dataset, {level, row}), " has no series to read");
    check_times(all[row]->times, run_name(dataset, {level, row}));
  }
}

std::vector<std::size_t> nonfinite_series(const Level& level, std::size_t channels) {
  std::vector<std::size_t> rows;
  std::vector<double> field(channels * level.grid.nodes());
  for (std::size_t row = 0; row < level.runs; ++row) {
    const Series::Reader read = level.series[row]->open();
    for (std::size_t step = 0; step < level.series[row]->times.size(); ++step) {
      read(step, field);
      if (std::all_of(field.begin(), field.end(),
                      [](double value) { return std::isfinite(value); }))
        continue;
      rows.push_back(row);
      break;
    }
  }
  return rows;
}

std::shared_ptr<const Series> held_series(std::vector<double> times, FieldValues values,
                                          std::string source) {
  const auto read = [all = std::make_shared<const FieldValues>(std::move(values))](
                        std::size_t step, std::span<double> field) {
    std::visit(
        [&](const auto& own) {
          std::copy_n(&own[step * field.size()], field.size(), field.data());
        },
        *all);
  };
  return std::make_shared<Series>(
      Series{std::move(times), [read] { return Series::Reader(read); }, std::move(source)});
}

FieldValues read_steps(const Series& series, std::size_t field_size, bool as_floats) {
  FieldValues values = as_floats ? FieldValues(std::vector<float>()) : std::vector<double>();
  const Series::Reader read = series.open();
  std::vector<double> field(field_size);
  const auto fill = [&](auto& all) {
    all.reserve(series.times.size() * field_size);
    for (std::size_t step = 0; step < series.times.size(); ++step) {
      read(step, field);
      all.insert(all.end(), field.begin(), field.end());
    }
  };
  std::visit(fill, values);
  return values;
}

StackedSeries stacked_series(const Level& level, std::size_t channels) {
  const std::size_t size = channels * level.grid.nodes();
  std::size_t most = 0;
  for (const auto& series : level.series) most = std::max(most, series->times.size());
  StackedSeries result;
  const auto stack = [&]<class Values>(const Values& /*middle*/) {
    Values& all = result.steps.emplace<Values>();
    for (const auto& series : level.series) {
      const auto own = std::get<Values>(
          read_steps(*series, size, std::holds_alternative<std::vector<float>>(level.y)));
      all.insert(all.end(), own.begin(), own.end());
      result.times.insert(result.times.end(), series->times.begin(), series->times.end());
      result.times.resize(result.times.size() + most - series->times.size(), NAN);
      all.resize(result.times.size() * size, NAN);
    }
  };
  std::visit(stack, level.y);
  return result;
}

std::shared_ptr<const Series> thinned(std::shared_ptr<const Series> series, std::size_t most) {
  const std::size_t count = series->times.size();
  if (count <= most) return series;
  const auto place = [=](std::size_t k) { return k * (count - 1) / (most - 1); };
  Series few{{}, {}, series->source};
  for (std::size_t k = 0; k < most; ++k) few.times.push_back(series->times[place(k)]);
  few.open = [place, all = std::move(series)]() -> Series::Reader {
    return [place, read = all->open()](std::size_t k, std::span<double> field) {
      read(place(k), field);
    };
  };
  return std::make_shared<Series>(std::move(few));
}

std::string step_name(const Series& series, std::size_t step) {
  return message(series.source.empty() ? "a run" : series.source, " at time ", series.times[step]);
}

}  // namespace ifc
