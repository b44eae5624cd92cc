#include "query.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/options.hpp"
#include "base/text.hpp"
#include "data/match_names.hpp"
#include "data/spaces.hpp"
#include "formats/arrays.hpp"
#include "formats/complex_values.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "space/geometry.hpp"
#include "summaries.hpp"
#include "terminal.hpp"
#include "typed_values.hpp"

namespace ifc::command {
namespace {

std::vector<double> ordered_inputs(Array x, const std::vector<std::string>& names, bool typed) {
  const formats::Shape stored = x.shape;
  const std::vector<std::string> header = x.columns;
  // A list of numbers is many runs of one input, or one run of many.
  if (x.shape.size() < 2) {
    const std::size_t count = formats::element_count(x.shape);
    x.shape = names.size() == 1 ? formats::Shape{count, 1} : formats::Shape{1, count};
  }
  if (!formats::select_named_columns(x, names) && !header.empty()) {
    if (typed) fail(x.source, " names ", listed(header), ", but the inputs are ", listed(names));
    print_warning(taken_in_order(names, header, x.source));
  }
  if (typed && stored[1] != names.size()) {
    fail(x.source, " has ", counted(stored[1], "value"), ", but the inputs are ", listed(names));
  }
  if (x.shape.size() != 2 || x.shape[1] != names.size()) {
    fail(x.source, " has shape ", formats::shape_text(stored), ", but it needs one row for each ",
         "run and ", counted(names.size(), "column"), ": ", listed(names),
         x.shape.size() == 2 && x.shape[0] == names.size() ? ". Transposing it would fit" : "");
  }
  formats::require_real(x, "inputs");
  std::vector<double> values = formats::to_doubles(std::move(x.values));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    fail(x.source, ", run ", i / names.size() + 1, ": ", in_quotes(names[i % names.size()]),
         " is missing, NaN or Inf");
  }
  return values;
}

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
  if (formats::vtk::is_vtk(path)) return session.read_mesh(path, model);
  Array table = session.read_array(path);
  pick_model_axes(table, model);
  return formats::to_coords(std::move(table));
}

}  // namespace

double chosen_label(const Json& settings, const ModelInfo& info) {
  LabelOptions options;
  set_options(settings, options);
  return ifc::chosen_label(info, options, "--");
}

std::vector<double> read_query(Session& session, const QueryArguments& query,
                               const std::vector<InputInfo>& inputs) {
  const Names names = names_of(inputs);
  if (!query.file.empty())
    return ordered_inputs(session.read_inputs(query.file, inputs), names, false);
  if (query.typed.empty()) {
    fail("give the inputs with --x FILE or --at VALUES. They are ", listed(names));
  }
  std::vector<double> x;
  for (const std::string& text : query.typed) {
    const std::vector<double> run = ordered_inputs(parse_run(text, inputs), names, true);
    x.insert(x.end(), run.begin(), run.end());
  }
  return x;
}

Grid output_grid(Session& session, const Predict& arguments, const ModelInfo& info) {
  const BoundingBox box = FieldSpace{info}.domain();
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
