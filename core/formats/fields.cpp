#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "formats/exports/table_field.hpp"
#include "formats/level_builder.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/vtk/collections.hpp"
#include "formats/vtk/flattening.hpp"
#include "formats/vtk/vtk_field.hpp"
#include "ifc/limits.hpp"
#include "ifc/model_info.hpp"
#include "space/check_grid.hpp"
#include "space/submesh.hpp"

namespace ifc::formats {
namespace {

void apply_axes(const FieldLayout& layout, Grid& grid) {
  if (!layout.axes.empty()) set_axis_titles(grid, layout.axes);
  if (!layout.extent.empty()) grid.extent = layout.extent;
}

/// Gives nodes their cells. If the values are as many as those, they belong to them.
Grid mesh_for_values(Grid mesh, const FieldLayout& layout, std::size_t values) {
  if (layout.cell_table && !mesh.cell_centred()) mesh.cells = to_cells(*layout.cell_table, mesh);
  if (!mesh.cell_centred() && values == mesh.cells.size() &&
      (values != mesh.nodes() || layout.cell_centred)) {
    check_grid(mesh, "the mesh");
    put_values_at_cells(mesh);
  }
  return mesh;
}

/// The names stand for all the columns, or for those that are not left out.
void rename_columns(RunArray& run, const Names& names) {
  Array& array = run.array;
  if (array.shape.size() == 2 && array.shape[1] != names.size() && !array.columns.empty()) {
    StudyRoles alone;
    const Shape left_out = NodeColumns(alone).find_roles(run, {}, {}).left_out;
    for (std::size_t column = 0, next = 0; names.size() + left_out.size() == array.shape[1];
         ++column) {
      if (column == array.shape[1]) return;
      if (std::count(left_out.begin(), left_out.end(), column) == 0)
        array.columns[column] = names[next++];
    }
  }
  if (array.shape.size() != 2 || array.shape[1] != names.size()) {
    fail(array.source, " has shape ", shape_text(array.shape), ", but \"columns\" names ",
         names.size());
  }
  array.columns = names;
  array.values = to_doubles(std::move(array.values));
}

/// Gives flat fields, (runs, values), the shape (runs, [channels,] grid...).
void unflatten(Array& array, const FieldLayout& layout, Shape field) {
  if (array.shape.size() != 2 || array.shape[1] != element_count(field)) {
    fail(array.source, " has fields of shape ", shape_text(std::span(array.shape).subspan(1)),
         ", which do not fit the shape ", shape_text(field), " that the manifest gives them");
  }
  if (array.format == ArrayFormat::matlab && !layout.column_major && field.size() > 1) {
    fail(array.source, " holds flattened fields: add \"order\": \"F\" to the manifest if MATLAB ",
         "flattened them, as in u(:), or \"order\": \"C\" if the last axis varies fastest");
  }
  const bool reversed = layout.column_major.value_or(false);
  if (reversed) std::reverse(field.begin(), field.end());
  field.insert(field.begin(), array.shape[0]);
  array.shape = field;
  if (reversed) reverse_axes(array, 1);
}

}  // namespace

FieldReader::FieldReader(std::vector<std::string> channels, StudyRoles& roles)
    : names_(std::move(channels)),
      declared_(!names_.empty()),
      roles_(roles),
      node_columns_(roles),
      complex_(roles) {}

void FieldReader::select_channels(Array& table) {
  adopt_channels(table);
  if (table.columns.size() > limits::kChannels && !declared_) {
    fail(table.source, " names ", table.columns.size(), " columns, past the limit of ",
         limits::kChannels, " channels. Remove its header if they are the nodes of a grid");
  }
  if (names_.empty()) names_ = table.columns;
  const std::vector<std::string> header = table.columns;
  const bool by_name = select_named_columns(table, names_);
  if (!declared_ && (!by_name || header.size() != names_.size()))
    fail_other_channels(table.source, header);
  table.columns.clear();
}

void FieldReader::fail_other_channels(const std::string& source, const Names& own) const {
  fail(source, " has the values ", listed(own), ", but earlier files have ", listed(names_),
       ". Use the same header, or choose with \"channels\" in a manifest");
}

void FieldReader::finish(Dataset& dataset) const {
  unnamed_.require_none();
  dataset.channels = names_;
  if (!note_.empty()) dataset.notes.push_back(note_);
  if (!series_note_.empty()) dataset.notes.push_back(series_note_);
  dataset.time_unit = time_unit_;
  for (const auto& [name, unit] : units_) {
    if (!unit.empty() && std::count(names_.begin(), names_.end(), name) > 0)
      dataset.captions.push_back({name, "", unit});
  }
  complex_.finish(dataset);
  dataset.notes.insert(dataset.notes.end(), vtk_notes_.begin(), vtk_notes_.end());
  if (chooses_axes_) vtk::agree_on_axes(dataset);
  if (!centering_) return;
  dataset.centering = *centering_;
  dataset.states_centering = true;
}

void FieldReader::put_channels_first(Array& array) const {
  const std::size_t count = names_.size();
  if (array.shape.size() > 1 && array.shape[1] == count) return;
  if (array.shape.size() > 2 && array.shape.back() == count) {
    move_axis(array, array.shape.size() - 1, 1);
  } else if (count == 1) {
    array.shape.insert(array.shape.begin() + 1, 1);
  } else {
    fail(array.source, " has fields of shape ", shape_text(std::span(array.shape).subspan(1)),
         ", but their first or last axis must hold the ", count, " channels ", listed(names_));
  }
}

Fields FieldReader::read_runs(Array array, const FieldLayout& layout, Grid coords) {
  const bool gridded = layout.shape || coords.unstructured();
  if (array.columns.size() > 1 && !gridded && !are_numbered(array.columns)) select_channels(array);
  const std::size_t channels = names_.size();

  if (layout.shape && array.shape.size() <= 2) {
    Shape field = *layout.shape;
    if (channels > 0) field.insert(field.begin(), channels);
    array.shape.resize(2, 1);
    unflatten(array, layout, field);
  }
  if (channels > 0) put_channels_first(array);

  Grid grid{{array.shape.begin() + (channels > 0 ? 2 : 1), array.shape.end()}};
  if (layout.shape && grid.shape != *layout.shape) {
    fail(array.source, " has fields of shape ", shape_text(grid.shape), ", but the manifest says ",
         shape_text(*layout.shape));
  }
  if (coords.unstructured()) {
    coords = mesh_for_values(std::move(coords), layout, grid.nodes());
    if (grid.nodes() != coords.nodes()) {
      fail(array.source, " has fields of shape ", shape_text(grid.shape), ", but its coords have ",
           coords.nodes(), " nodes",
           grid.nodes() % coords.nodes() == 0 ? ". Name any \"channels\" in a manifest" : "");
    }
    grid = std::move(coords);
  } else if (layout.cell_table) {
    fail(layout.cell_table->source, " holds cells, which need the nodes' \"coords\"");
  } else if (grid.nodes() == 1) {
    grid.shape.clear();
  } else if (grid.shape.size() > limits::kAxes) {
    fail(array.source, " has fields of shape ", shape_text(grid.shape), ", past the limit of ",
         limits::kAxes, " axes. If one axis holds quantities, name them as \"channels\"");
  }
  apply_axes(layout, grid);
  return {array.shape[0], complex_.take_values(array, names_), std::move(grid), array.source};
}

Fields FieldReader::read_vtk_run(Storage& storage, const std::vector<std::string>& parts) {
  const std::string& path = parts[0];
  vtk::Field field = vtk::to_field(vtk::read_blocks(storage, parts), declared_ ? names_ : Names());
  if (note_.empty()) {
    note_ = message(file_name(path), " has ", field.reading);
    if (declared_ || names_.empty()) names_ = field.channels;
  }
  if (field.centering) {
    if (centering_.value_or(*field.centering) != *field.centering) {
      fail(path, " has its values at ", name(*field.centering),
           "s, unlike earlier files: write them all alike");
    }
    centering_ = field.centering;
  }
  if (field.channels != names_) {
    const auto places = match_names(names_, field.channels, path);
    if (!places || field.channels.size() != names_.size())
      fail_other_channels(path, field.channels);
    const auto reorder = [&](auto& values) {
      const auto given = values;
      const std::size_t nodes = field.grid.nodes();
      for (std::size_t c = 0; c < names_.size(); ++c)
        std::copy_n(&given[(*places)[c] * nodes], nodes, &values[c * nodes]);
    };
    std::visit(reorder, field.values);
  }
  for (const std::string& note : field.notes) {
    if (std::count(vtk_notes_.begin(), vtk_notes_.end(), note) == 0) vtk_notes_.push_back(note);
  }
  return {1, std::move(field.values), std::move(field.grid), path};
}

Fields FieldReader::with_stated_axes(Fields field, const FieldLayout& layout) {
  Level run{.runs = 1,
            .y = std::move(field.values),
            .grid = std::move(field.grid),
            .series = std::move(field.series)};
  const std::size_t stated_axes = std::max(layout.axes.size(), layout.extent.size() / 2);
  chooses_axes_ = stated_axes == 0;
  if (!chooses_axes_) vtk::take_axes_of({Shape(stated_axes, 1)}, run, names_);
  apply_axes(layout, run.grid);
  return {1, std::move(run.y), std::move(run.grid), field.source, std::move(run.series)};
}

void FieldReader::adopt_channels(const Array& table) {
  Names stated = whole_channels(declared_ ? names_ : roles_.model().channels, table.columns);
  const bool is_first = names_.empty() && !stated.empty();
  if (!declared_ &&
      !(is_first && named_columns(stated, table.columns, table.source).size() == stated.size()))
    return;
  names_ = std::move(stated);
  declared_ = true;
}

Grid FieldReader::read_node_columns(RunArray& run, const FieldLayout& layout, bool needs_nodes,
                                    std::vector<double>& row_times) {
  Array& table = run.array;
  adopt_channels(table);
  const ColumnRoles roles =
      node_columns_.find_roles(run, declared_ ? names_ : Names(), layout.axes);
  if (roles.channels.empty())
    fail(table.source, " has only columns that label its rows, and no data");
  if (roles.time) {
    if (!needs_nodes)
      fail(table.source, " has its nodes at several times, so it must give their positions alone");
    row_times = column_of(table, *roles.time);
    time_unit_ = run.units.empty() ? unit_in(table.columns[*roles.time]) : run.units[*roles.time];
  }
  Grid grid = needs_nodes ? nodes_of(run, roles, roles_) : Grid();
  if (note_.empty()) note_ = describe_reading(run, roles, grid);
  for (const std::size_t column : roles.channels) {
    const std::string& name = table.columns[column];
    if (std::count(run.word_columns.begin(), run.word_columns.end(), column) > 0) {
      fail(table.source, ": the column ", in_quotes(name), " holds no numbers");
    }
    if (run.units.empty()) continue;
    const std::string& earlier = units_.try_emplace(name, run.units[column]).first->second;
    if (earlier == run.units[column]) continue;
    fail(table.source, " has ", in_quotes(name), " in ", in_quotes(run.units[column]),
         ", but earlier files have it in ", in_quotes(earlier), ": use the same units");
  }
  keep_channels(run, roles);
  // Such as V1, V2, V3, beside the numbers of the rows.
  if (roles.positions.empty() && !roles.are_stated && run.cells.empty() &&
      are_numbered(table.columns))
    table.columns.clear();
  return grid;
}

Fields FieldReader::read_file(Storage& storage, const std::string& reference,
                              const FieldLayout& layout, Grid coords,
                              const std::vector<double>& times) {
  if (vtk::is_vtk(reference)) {
    if (!times.empty())
      fail(
          reference,
          " holds one time, but \"times\" are stated: name a .pvd or a pattern such as step_*.vtu");
    return with_stated_axes(read_vtk_run(storage, {reference}), layout);
  }
  RunArray run = read_run_array(storage, reference);
  if (!times.empty()) return read_steps(std::move(run.array), times, layout, std::move(coords));
  std::vector<double> row_times;
  if (!layout.columns.empty()) rename_columns(run, layout.columns);
  Array& array = run.array;
  if (are_numbered(array.columns) && run.cells.empty()) array.columns.clear();
  if (!array.columns.empty()) {
    const bool needs_nodes = !coords.unstructured() && !layout.shape;
    Grid own = read_node_columns(run, layout, needs_nodes, row_times);
    if (needs_nodes) coords = std::move(own);
  }
  const bool has_header = !array.columns.empty();
  if (array.format == ArrayFormat::text && !coords.unstructured() && !layout.shape &&
      layout.axes.empty() && layout.columns.empty() && !declared_) {
    unnamed_.see(array);
  }
  if (has_header) {
    select_channels(array);
    move_axis(array, 1, 0);
    if (layout.shape && array.shape[0] > 1) {
      // Each channel was flattened on its own.
      unflatten(array, layout, *layout.shape);
    }
  } else if (array.format == ArrayFormat::text && array.shape[1] > 1 && array.shape[1] <= 6 &&
             array.shape[0] >= 8 * array.shape[1] && !layout.shape && layout.axes.size() != 2 &&
             array.shape[1] != names_.size()) {
    fail(array.source, " has ", array.shape[0], " rows of ", array.shape[1], " unnamed columns, ",
         "which could be a grid or a list of nodes. For nodes, name the columns (such as x y u) ",
         "in a header or as \"columns\" in a manifest; for a grid, give its \"shape\" there");
  }
  // Text and MATLAB have no arrays of one axis.
  if (array.shape.size() == 2 && (array.shape[0] == 1 || array.shape[1] == 1)) {
    array.shape = {element_count(array.shape)};
  }
  array.shape.insert(array.shape.begin(), 1);
  array.columns.clear();
  Fields rows = read_runs(std::move(array), layout, std::move(coords));
  return row_times.empty() ? rows : fold_rows(std::move(rows), row_times);
}

}  // namespace ifc::formats
