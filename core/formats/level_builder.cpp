#include "formats/level_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "ifc/limits.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

[[noreturn]] void fail_run_counts(const LevelHeading& level, const Array& x, const Array& y) {
  const auto in_columns = [&](const Array& array, std::size_t runs) {
    return array.shape.size() > 1 && array.shape.back() == runs;
  };
  const auto transposed = [&](bool flip_x, bool flip_y) {
    if (!level.in_manifest) {
      return message("Transposing ", flip_x && flip_y ? "both" : (flip_x ? x : y).source,
                     " would fit");
    }
    const bool x_flag = level.x_in_columns != flip_x;
    const bool y_flag = level.y_in_columns != flip_y;
    const char* value = x_flag == y_flag ? (x_flag ? "true" : "false") : x_flag ? "\"x\"" : "\"y\"";
    return message("Transposing would fit: set \"runs_in_columns\": ", value);
  };
  std::string cure = "Give both one row for each run";
  if (in_columns(y, x.shape[0])) {
    cure = transposed(false, true);
  } else if (in_columns(x, y.shape[0])) {
    cure = transposed(true, false);
  } else if (x.shape[1] > 1 && in_columns(y, x.shape[1])) {
    cure = transposed(true, true);
  } else if (x.shape[0] == 1 && level.in_manifest) {
    cure = "For the field of a single run, put its file in a list: \"y\": [\"...\"]";
  }
  fail(level.place, ": ", x.source, " has ", x.shape[0], " runs, with shape ", shape_text(x.shape),
       ", but ", y.source, " has ", y.shape[0], ", with shape ", shape_text(y.shape), ". ", cure);
}

template <class Real>
std::vector<Real> slice_of(const std::vector<Real>& all, std::size_t run, std::size_t runs) {
  const std::size_t size = all.size() / runs;
  return {all.data() + run * size, all.data() + (run + 1) * size};
}

FieldValues row_of(const FieldValues& values, std::size_t run, std::size_t runs) {
  return std::visit([&](const auto& all) -> FieldValues { return slice_of(all, run, runs); },
                    values);
}

/// Whether coords were (runs, nodes, dimensions), for fields of that many values in a channel.
bool holds_each_run(const Grid& coords, const FieldLayout& layout, std::size_t runs,
                    std::size_t values) {
  if (runs < 2 || !coords.unstructured() || coords.cell_centred() || coords.nodes() % runs != 0)
    return false;
  if (coords.nodes() == runs * values) return true;
  // With values at cells, only the cells show how many points a run has.
  if (!layout.cell_table || layout.cell_table->shape.empty() ||
      layout.cell_table->shape[0] != values)
    return false;
  const auto largest = [](const auto& all) -> double {
    return *std::max_element(all.begin(), all.end());
  };
  return std::visit(largest, layout.cell_table->values) <
         static_cast<double>(coords.nodes()) / static_cast<double>(runs);
}

template <class Values>
bool holds_only_finite(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](auto value) { return std::isfinite(value); });
}

template <class Real>
std::vector<Real> joined_fields(std::vector<FieldValues>& fields) {
  std::vector<Real> all;
  all.reserve(fields.size() * value_count(fields[0]));
  for (FieldValues& field : fields) {
    std::visit([&](const auto& own) { all.insert(all.end(), own.begin(), own.end()); }, field);
    field = std::vector<Real>();
  }
  return all;
}

}  // namespace

LevelBuilder::LevelBuilder(std::vector<std::string> inputs, std::vector<std::string> channels,
                           StudyRoles& roles)
    : fields_(std::move(channels), roles), inputs_declared_(!inputs.empty()) {
  dataset_.inputs = std::move(inputs);
}

Dataset LevelBuilder::finish() {
  fields_.finish(dataset_);
  return std::move(dataset_);
}

void LevelBuilder::shape_inputs(const LevelHeading& level, Array& x, std::size_t field_runs) {
  if (x.shape.size() > 2) {
    fail(level.place, ": ", x.source, " has shape ", shape_text(x.shape),
         ", but inputs need the shape (runs, inputs). Are \"x\" and \"y\" swapped?");
  }
  if (x.shape.size() < 2) {
    const std::size_t count = element_count(x.shape);
    x.shape = field_runs == 1 ? Shape{1, count} : Shape{count, 1};
  } else if (level.x_in_columns) {
    move_axis(x, 1, 0);
  }
  if (x.columns.empty()) return require_real(x, "inputs");

  if (x.columns.size() > limits::kInputs) {
    fail(x.source, " has ", x.columns.size(), " inputs, past the limit of ", limits::kInputs);
  }
  const std::vector<std::string> header = x.columns;
  if (dataset_.inputs.empty()) dataset_.inputs = header;
  const bool by_name = select_named_columns(x, dataset_.inputs);
  if (!inputs_declared_ && (!by_name || header.size() != dataset_.inputs.size())) {
    fail(x.source, " has the columns ", listed(header), ", but an earlier level has ",
         listed(dataset_.inputs), ". Use the same header, or list the \"inputs\"");
  }
  require_real(x, "inputs");
}

std::vector<double> LevelBuilder::take_labels(const LevelHeading& level, std::size_t runs) {
  if (runs_ > 0 && level.fidelity_kind != dataset_.fidelity_kind) {
    fail(level.place, " has \"", name(level.fidelity_kind), "\", but the first level has \"",
         name(dataset_.fidelity_kind), "\": label every level the same way");
  }
  dataset_.fidelity_kind = level.fidelity_kind;
  if ((runs_ += runs) > limits::kRuns) {
    fail(level.place, " takes the dataset past the limit of ", limits::kRuns, " runs");
  }
  std::vector<double> labels = level.labels;
  if (labels.size() == 1) labels.assign(runs, double{labels[0]});
  if (labels.size() != runs) {
    fail(level.place, " has ", runs, " runs but ", labels.size(),
         " mesh, spacing or fidelity values: give one for all runs, or one for each");
  }
  if (std::any_of(labels.begin(), labels.end(), [](double label) { return std::isnan(label); })) {
    fail(level.place, ": a mesh, spacing or fidelity is not a number");
  }
  return labels;
}

void LevelBuilder::add_stacked(const LevelHeading& level, Array x, Array y, const Grid& coords,
                               const std::optional<NpyRows>& rows) {
  if (y.shape.empty()) y.shape = {1};
  if (level.y_in_columns) move_axis(y, y.shape.size() - 1, 0);
  shape_inputs(level, x, y.shape[0]);
  if (x.shape[0] != y.shape[0]) fail_run_counts(level, x, y);

  const std::vector<double> labels = take_labels(level, x.shape[0]);
  std::vector<double> inputs = to_doubles(std::move(x.values));
  const std::size_t runs = labels.size(),
                    steps = level.layout.times && y.shape.size() > 1 ? y.shape[1] : 1;
  const auto with_places = [&](Fields fields) {
    if (!level.fixed_coords.empty()) fields.grid.fixed_coords = level.fixed_coords;
    if (!level.regions.empty()) fields.grid.regions = level.regions;
    return fields;
  };
  const bool moves = holds_each_run(
      coords, level.layout, runs, element_count(y.shape) / runs / steps / fields_.channel_count());
  if (moves || level.layout.times) {
    return collect(x, inputs, labels, [&](std::size_t run) {
      const std::string source = message(y.source, ", run ", run + 1);
      Grid nodes =
          moves ? Grid{{coords.nodes() / runs}, slice_of(coords.coords, run, runs), coords.cells}
                : coords;
      std::vector<double> times = stated_times(level.layout, run, runs);
      if (rows)
        return with_places(fields_.read_steps(*rows, run, source, std::move(times), level.layout,
                                              std::move(nodes)));
      Array own{y.shape, row_of(y.values, run, runs), {}, source, y.format};
      if (y.imaginary) own.imaginary = row_of(*y.imaginary, run, runs);
      own.shape[0] = 1;
      if (times.empty())
        return with_places(fields_.read_runs(std::move(own), level.layout, std::move(nodes)));
      own.shape.erase(own.shape.begin());
      return with_places(
          fields_.read_steps(std::move(own), std::move(times), level.layout, std::move(nodes)));
    });
  }
  Fields fields = with_places(fields_.read_runs(std::move(y), level.layout, coords));
  if (std::count(labels.begin(), labels.end(), labels[0]) == std::ssize(labels)) {
    dataset_.levels.push_back({labels[0], fields.runs, std::move(inputs), std::move(fields.values),
                               std::move(fields.grid), x.source, fields.source});
    return;
  }
  collect(x, inputs, labels, [&](std::size_t run) {
    return Fields{1, row_of(fields.values, run, fields.runs), fields.grid,
                  message(fields.source, ", run ", run + 1)};
  });
}

void LevelBuilder::add_each(const LevelHeading& level, Array x, Storage& storage,
                            const std::vector<std::string>& files, const Grid& coords) {
  const std::size_t runs = files.size();
  shape_inputs(level, x, runs);
  if (x.shape[0] != runs) {
    fail(level.place, ": ", x.source, " has ", x.shape[0], " runs, with shape ",
         shape_text(x.shape), ", but \"y\" lists ", runs, " files",
         x.shape[1] == runs && !level.x_in_columns
             ? R"(. Transposing would fit: set "runs_in_columns": "x")"
             : "");
  }
  collect(x, to_doubles(std::move(x.values)), take_labels(level, x.shape[0]), [&](std::size_t run) {
    return at_place(level.place, [&] {
      return fields_.read_run(storage, files[run], level.layout, coords,
                              stated_times(level.layout, run, runs));
    });
  });
}

void LevelBuilder::collect(const Array& x, const std::vector<double>& inputs,
                           const std::vector<double>& labels,
                           const std::function<Fields(std::size_t)>& field) {
  RunCollector collector;
  for (std::size_t run = 0; run < labels.size(); ++run) {
    collector.add(labels[run], std::span(inputs).subspan(run * x.shape[1], x.shape[1]), field(run),
                  message(x.source, ", run ", run + 1));
  }
  std::move(collector).move_to(dataset_, x.source);
}

void RunCollector::add(double label, std::span<const double> x, Fields field,
                       const std::string& place) {
  if (!std::isfinite(label)) fail(place, ": the mesh, spacing or fidelity is missing or infinite");
  // A run with NaN stays a level of its own, so that the message about it names its line and file.
  const bool finite =
      holds_only_finite(x) &&
      std::visit([](const auto& values) { return holds_only_finite(values); }, field.values);
  auto [same, end] = groups_by_label_.equal_range(label);
  same = std::find_if(same, end, [&](const auto& entry) {
    const Group& group = groups_[entry.second];
    return group.level.grid == field.grid && group.level.series.empty() == field.series.empty() &&
           value_count(group.fields[0]) == value_count(field.values);
  });
  const std::size_t index = finite && same != end ? same->second : groups_.size();
  if (index == groups_.size()) {
    groups_.push_back({{label, 0, {}, {}, std::move(field.grid), place, field.source}, {}});
    if (finite) groups_by_label_.emplace(label, index);
  }
  Group& group = groups_[index];
  if (group.level.runs > 0 && group.level.grid.fixed_coords != field.grid.fixed_coords)
    group.level.grid.fixed_coords.clear();
  ++group.level.runs;
  group.level.run_sources.push_back(field.source);
  group.level.x.insert(group.level.x.end(), x.begin(), x.end());
  group.level.series.insert(group.level.series.end(), field.series.begin(), field.series.end());
  group.fields.push_back(std::move(field.values));
}

void RunCollector::move_to(Dataset& dataset, const std::string& source) && {
  for (auto& [level, fields] : groups_) {
    const bool floats = std::all_of(fields.begin(), fields.end(), [](const FieldValues& field) {
      return std::holds_alternative<std::vector<float>>(field);
    });
    level.y = floats ? FieldValues(joined_fields<float>(fields)) : joined_fields<double>(fields);
    if (level.runs > 1) {
      level.x_source = message(source, " (", name(dataset.fidelity_kind), " ", level.label, ")");
      level.y_source += message(" and ", level.runs - 1, " more");
    }
    dataset.levels.push_back(std::move(level));
  }
}

}  // namespace ifc::formats
