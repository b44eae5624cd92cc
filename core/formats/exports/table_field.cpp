#include "formats/exports/table_field.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/storage.hpp"
#include "space/cell_shape.hpp"
#include "space/check_grid.hpp"
#include "space/submesh.hpp"

namespace ifc::formats {
namespace {

Grid positions_of(const RunArray& run, const Shape& columns) {
  if (columns.empty()) return {};
  Array table = run.array;
  select_columns(table, columns);
  const Names titles = std::exchange(table.columns, {});
  Grid grid = to_coords(std::move(table));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    grid.axis_names.push_back(axis_named(titles[k]));
    const std::string unit = unit_in(titles[k]);
    grid.axis_units.push_back(unit.empty() && !run.units.empty() ? run.units[columns[k]] : unit);
  }
  if (std::count(grid.axis_units.begin(), grid.axis_units.end(), "") == std::ssize(columns))
    grid.axis_units.clear();
  return grid;
}

std::size_t channels_at_cells(const RunArray& run, const ColumnRoles& roles) {
  return std::count_if(roles.channels.begin(), roles.channels.end(),
                       [&](std::size_t column) { return run.cell_values.contains(column); });
}

bool belongs_to_cells(const RunArray& run, const ColumnRoles& roles) {
  return channels_at_cells(run, roles) == roles.channels.size();
}

}  // namespace

Grid nodes_of(const RunArray& run, const ColumnRoles& roles, StudyRoles& study) {
  Grid grid = positions_of(run, roles.positions);
  if (grid.unstructured() && !roles.has_stated_axes) {
    Grid flat = without_constant_axes(grid);
    if (study.holds_in_all("flat", flat.dimensions() < grid.dimensions())) grid = std::move(flat);
  }
  if (run.cells.empty()) return grid;
  if (grid.dimensions() < cell_dimensions(run.cells)) {
    fail(run.array.source, " has cells of ", cell_dimensions(run.cells), " dimensions, but ",
         grid.dimensions(), " positions that vary among ", listed(run.array.columns),
         ": name them as \"axes\" in a manifest");
  }
  grid.cells = run.cells;
  if (belongs_to_cells(run, roles)) {
    check_grid(grid, run.array.source);
    put_values_at_cells(grid);
  }
  return grid;
}

void keep_channels(RunArray& run, const ColumnRoles& roles) {
  select_columns(run.array, roles.channels);
  if (!belongs_to_cells(run, roles)) return;
  std::vector<double> values;
  for (std::size_t cell = 0; cell < run.cells.size(); ++cell) {
    for (const std::size_t column : roles.channels) values.push_back(run.cell_values[column][cell]);
  }
  run.array.shape[0] = run.cells.size();
  run.array.values = std::move(values);
}

std::string describe_reading(const RunArray& run, const ColumnRoles& roles, const Grid& nodes) {
  const Array& table = run.array;
  const bool at_cells = belongs_to_cells(run, roles);
  std::string note =
      message(file_name(table.source), " has ", at_cells ? run.cells.size() : table.shape[0],
              at_cells     ? " cells"
              : roles.time ? " rows"
                           : " nodes",
              roles.positions.empty() ? " and no positions" : " at ",
              listed(names_at(table.columns, roles.positions)));
  if (nodes.unstructured() && nodes.dimensions() < roles.positions.size())
    note += message(", of which only ", listed(nodes.axis_names),
                    nodes.dimensions() == 1 ? " varies" : " vary");
  if (roles.time)
    note += message(", as a series over ", in_quotes(table.columns[*roles.time]),
                    " (a manifest's \"axes\" can make that a position)");
  if (!at_cells && channels_at_cells(run, roles) > 0)
    note += ", with the cells' values averaged to them";
  for (const std::string& remark : run.remarks) note += "; " + remark;
  if (!roles.not_positions.empty()) {
    note +=
        message("; took ", listed(names_at(table.columns, roles.not_positions)),
                " for values, which change from run to run (a manifest's \"axes\" name positions)");
  }
  Names left_out = table.left_out;
  for (const std::size_t column : roles.left_out) left_out.push_back(table.columns[column]);
  if (!left_out.empty()) note += "; left out " + listed(left_out);
  if (roles.left_out.size() > run.word_columns.size())
    note += " (a manifest's \"channels\" keep numbers)";
  return note;
}

}  // namespace ifc::formats
