#include "output_grid.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "space/geometry.hpp"
#include "summaries.hpp"
#include "typed_values.hpp"

namespace ifc::command {
namespace {

/// Keeps the columns of the model's own axes, where it names them and the table has them all.
void pick_model_axes(Array& table, const Grid& model) {
  Names axes = table.columns;
  for (std::string& name : axes) {
    if (formats::find_name(model.axis_names, name) == model.axis_names.size())
      name = formats::axis_named(name);
  }
  if (axes.empty() && table.shape.size() == 2 && table.shape[1] == 3) axes = {"x", "y", "z"};
  formats::Shape columns;
  for (const std::string& name : model.axis_names)
    columns.push_back(formats::find_name(axes, name));
  if (columns.empty() || std::count(columns.begin(), columns.end(), axes.size()) > 0) return;
  formats::select_columns(table, columns);
  table.columns.clear();
}

Grid read_output_nodes(Session& session, const std::string& path, const Grid& model) {
  if (formats::vtk::is_vtk(path)) return session.read_mesh(path);
  Array table = session.read_array(path);
  pick_model_axes(table, model);
  return formats::to_coords(std::move(table));
}

}  // namespace

Grid output_grid(Session& session, const Predict& arguments, const ModelInfo& info) {
  const BoundingBox box =
      info.changes_shape() ? box_of_extent(info.shape_extent) : bounding_box(info.grid);
  if (!arguments.shape.empty()) return with_axes_of(info.grid, box, {parse_shape(arguments.shape)});
  if (arguments.coords.empty()) return info.grid;
  Grid given = read_output_nodes(session, arguments.coords, info.grid);
  const std::size_t columns = given.dimensions();
  if (columns != info.grid.dimensions()) given = formats::without_constant_axes(std::move(given));
  if (given.dimensions() != info.grid.dimensions()) {
    fail(arguments.coords, " has ", counted(columns, "column"),
         " of positions, but the model's field has ", counted(info.grid.dimensions(), "dimension"));
  }
  given.axis_names = given.axis_units = {};
  return with_axes_of(info.grid, box, std::move(given));
}

}  // namespace ifc::command
