#include <algorithm>
#include <cmath>

#include "base/options.hpp"
#include "commands.hpp"
#include "data/captions.hpp"
#include "data/match_names.hpp"
#include "data/spaces.hpp"
#include "field_writer.hpp"
#include "formats/arrays.hpp"
#include "formats/storage.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "ifc/limits.hpp"
#include "ifc/quantities.hpp"
#include "model/chain.hpp"
#include "model/evaluation.hpp"
#include "model/warnings.hpp"
#include "progress_bar.hpp"
#include "query.hpp"
#include "space/geometry.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

void warn_of_extrapolation(const Extrapolation& outside, std::span<const double> x, double label,
                           std::size_t points, const ModelInfo& info) {
  for (const std::string& line :
       warnings_of(info, outside, x, x.size() / info.inputs.size(), label, points))
    print_warning(line);
}

/// Programs find a table's columns by their headings, so those gain units only if the dataset has
/// stated some for channels with names.
bool adds_units(const ModelInfo& info) { return !info.captions.empty() && !info.channels.empty(); }

FieldSet describe_output(Session& session, const Predict& arguments, const ModelInfo& info,
                         std::size_t runs, const DrawOptions& options) {
  const bool derived = options.derived;
  FieldSet fields{runs, output_grid(session, arguments, info), info.channels, info.centering,
                  info.changes_shape() && arguments.shape.empty() && arguments.coords.empty()};
  // A table lists a grid over nodes alone by its indices.
  if (info.grid.unstructured() && info.grid.cells.empty() &&
      !formats::vtk::is_vtk(arguments.output) && !formats::vtk::is_vtk(arguments.deviation)) {
    fields.grid.extent.clear();
  }
  if (derived && info.derived.empty()) {
    fail(arguments.model,
         " has no vector or stress to derive from: those are channels such as U_x and U_y");
  }
  if (derived) fields.channels = FieldSpace{info}.names();
  if (adds_units(info)) fields.captions = captions_of(info);
  fields.times = options.time.empty() ? info.times : options.time;
  if (!options.time.empty() && !info.is_series()) {
    require_times(info, options.time);
    if (!arguments.shape.empty() || !arguments.coords.empty())
      fail("the only axis of this model is time, so give --time without --shape or --coords");
    fields.grid = {};
  }
  return fields;
}

AtomicFile& open_npy(Session& session, const std::string& path, const formats::Shape& shape) {
  if (!formats::has_extension(path, ".npy")) fail("end the name ", path, " in .npy");
  AtomicFile& file = session.create(path);
  file.write(formats::npy_header(shape, sizeof(double)));
  return file;
}

/// Writes (runs, [times,] count, field), where work(run) gives each run's fields.
template <class Work>
void write_stacks(Session& session, const std::string& path, const FieldSet& fields,
                  std::size_t count, std::string_view activity, const Work& work) {
  if (path.empty()) return;
  require_memory(path,
                 3.0 * sizeof(double) * static_cast<double>(count * fields.instants()) *
                     static_cast<double>(fields.field_size()),
                 "ask for less");
  formats::Shape shape = fields.shape();
  shape.insert(shape.begin() + (fields.times.empty() ? 1 : 2), count);
  AtomicFile& file = open_npy(session, path, shape);
  ProgressBar bar(activity);
  for (std::size_t run = 0; run < fields.runs; ++run) {
    bar.show(run, fields.runs);
    const std::vector<double> stack = work(run);
    file.write(std::as_bytes(std::span(stack)));
  }
}

/// Of a Workspace, or of Quantities.
void write_jacobians(Session& session, const std::string& path, const FieldSet& fields,
                     auto& predictor, std::span<const double> x, double label) {
  const std::size_t inputs = x.size() / std::max<std::size_t>(fields.runs, 1);
  write_stacks(session, path, fields, inputs, "Finding slopes", [&](std::size_t run) {
    std::vector<double> slopes(fields.instants() * inputs * fields.field_size());
    predictor.jacobian(x.subspan(run * inputs, inputs), label, slopes);
    return slopes;
  });
}

Extrapolation predict_in_batches(Quantities& quantities, std::size_t runs,
                                 std::span<const double> x, double label, std::span<double> values,
                                 std::span<double> deviations) {
  constexpr std::size_t kBatch = 64;
  ProgressBar bar("Predicting");
  Extrapolation outside;
  for (std::size_t first = 0; first < runs; first += kBatch) {
    bar.show(first, runs);
    const auto rows_of = [&](auto all) {
      const std::size_t width = all.size() / runs;
      return all.subspan(first * width, std::min(kBatch, runs - first) * width);
    };
    add_extrapolation(outside,
                      quantities.predict(rows_of(x), label, rows_of(values), rows_of(deviations)));
  }
  return outside;
}

void predict_quantities(Session& session, const Predict& arguments, const Model& model,
                        std::span<const double> x, double label, std::span<const double> times) {
  Quantities quantities(model, arguments.quantities);
  if (!times.empty()) quantities.set_times(times);
  const Caption time = captions_of(model.info()).time;
  FieldSet table{.runs = x.size() / model.info().inputs.size(),
                 .channels = quantities.names(),
                 .times = {quantities.times().begin(), quantities.times().end()}};
  if (adds_units(model.info())) table.captions = {.channels = quantities.captions(), .time = time};
  const bool for_a_reader =
      arguments.output.empty() && arguments.deviation.empty() && prints_to_terminal();
  std::vector<double> values(table.runs * table.instants() * quantities.size());
  std::vector<double> deviations(for_a_reader || !arguments.deviation.empty() ? values.size() : 0);
  const Extrapolation outside =
      predict_in_batches(quantities, table.runs, x, label, values, deviations);
  const auto write = [&](const std::string& path, std::span<const double> numbers) {
    if (formats::vtk::is_vtk(path))
      fail("quantities are no field: end the name ", path, " in .npy or .csv");
    std::optional<ProgressBar> bar;
    if (!path.empty()) bar.emplace("Writing");
    const FieldWriter writer = session.open_fields(path, table);
    for (std::size_t row = 0; row < table.runs * table.instants(); ++row)
      writer(row, numbers.subspan(row * quantities.size(), quantities.size()));
  };
  for_a_reader ? print(summary(quantities.captions(), time, table.times, values, deviations))
               : write(arguments.output, values);
  if (!arguments.deviation.empty()) write(arguments.deviation, deviations);
  write_jacobians(session, arguments.jacobian, table, quantities, x, label);
  session.commit();
  for (std::size_t q = 0; q < quantities.size(); ++q) {
    std::size_t count = 0;
    for (std::size_t j = q; j < values.size(); j += quantities.size())
      count += std::isfinite(values[j]) ? 0 : 1;
    if (count == 0) continue;
    print_warning(message(in_quotes(table.channels[q]), " is not finite in ", count, " of ",
                          counted(values.size() / quantities.size(), "result"),
                          ": a condition never holds, or a formula has no value"));
  }
  warn_of_extrapolation(outside, x, label, 0, model.info());
}

/// Writes (runs, nodes, dimensions), one run after another.
std::function<void()> open_position_writer(Session& session, const std::string& path,
                                           const FieldSet& fields) {
  if (path.empty()) return [] {};
  const Grid& grid = fields.grid;
  AtomicFile& file = open_npy(session, path, {fields.runs, grid.nodes(), grid.dimensions()});
  return [&] {
    for (std::size_t node = 0; node < grid.nodes(); ++node) {
      const Position position = node_position(grid, node, fields.centering);
      file.write(std::as_bytes(std::span(position).first(grid.dimensions())));
    }
  };
}

}  // namespace

void run(const Predict& arguments) {
  Session session;
  const Model model = session.load_model(arguments.model);
  const ModelInfo& info = model.info();
  const double label = chosen_label(arguments.label, info);
  const Names names = names_of(info.inputs);
  const std::vector<double> x = read_query(session, arguments.query, info.inputs);
  DrawOptions draws;
  set_options(arguments.settings, draws);
  if (!arguments.quantities.empty())
    return predict_quantities(session, arguments, model, x, label, draws.time);
  FieldSet fields = describe_output(session, arguments, info, x.size() / names.size(), draws);
  if (formats::element_count(fields.grid.shape) > limits::kFieldValues / info.channel_count()) {
    fail("the output grid ", formats::shape_text(fields.grid.shape), " is past the limit of ",
         limits::kFieldValues, " values in a field");
  }

  constexpr std::size_t kBatchValues = 4'000'000;
  // A series goes an instant at a time, so that its history need not fit in memory.
  const std::size_t calls = info.is_series() ? fields.instants() : 1,
                    rows = fields.instants() / calls;
  const std::size_t size = rows * fields.field_size();
  const std::size_t batch =
      info.is_series()
          ? 1
          : std::clamp<std::size_t>(kBatchValues / size, 1, std::min<std::size_t>(fields.runs, 32));
  require_memory("the prediction", 4.0 * sizeof(double) * static_cast<double>(batch * size),
                 "ask for a smaller grid");
  const bool scalar =
      fields.grid.shape.empty() || (info.grid.shape.empty() && fields.grid.nodes() == 1);
  const Derived derived = draws.derived ? Derived::all : Derived::as_trained;
  // A bar would break into a table that reaches the terminal, even through a pipe.
  std::optional<ProgressBar> bar;
  if (!arguments.output.empty() || prints_to_file()) bar.emplace("Predicting");
  Workspace workspace(model, scalar ? info.grid : fields.grid, batch, derived);
  if (!fields.times.empty()) workspace.set_times(fields.times);
  write_jacobians(session, arguments.jacobian, fields, workspace, x, label);
  write_stacks(session, arguments.draws, fields, draws.count, "Drawing fields",
               [&](std::size_t run) {
                 return draw_fields(model, std::span(x).subspan(run * names.size(), names.size()),
                                    label, draws.count, draws.seed + run, derived, draws.time);
               });

  const FieldWriter write_mean = session.open_fields(arguments.output, fields);
  const FieldWriter write_deviation =
      arguments.deviation.empty() ? nullptr : session.open_fields(arguments.deviation, fields);
  const auto write_positions = open_position_writer(session, arguments.positions, fields);
  std::vector<double> means(batch * size);
  std::vector<double> deviations(write_deviation ? means.size() : 0);
  Extrapolation outside;
  for (std::size_t first = 0; first < fields.runs * calls; first += batch) {
    const std::size_t count = std::min(batch, fields.runs * calls - first);
    const auto inputs = std::span(x).subspan(first / calls * names.size(), count * names.size());
    const auto mean = std::span(means).first(count * size);
    const auto deviation = std::span(deviations).first(write_deviation ? count * size : 0);
    if (info.is_series()) workspace.set_times({&fields.times[first % calls], 1});
    add_extrapolation(outside, workspace.predict(inputs, label, mean, deviation),
                      first % calls > 0);
    for (std::size_t i = 0; i < count * rows; ++i) {
      if ((first * rows + i) % fields.instants() == 0) {
        if (fields.moves)
          fields.grid = workspace.mesh(inputs.subspan(i * names.size(), names.size()));
        write_positions();
      }
      write_mean(first * rows + i, mean.subspan(i * size / rows, size / rows));
      if (write_deviation)
        write_deviation(first * rows + i, deviation.subspan(i * size / rows, size / rows));
    }
    if (bar) bar->show(first + count, fields.runs * calls);
  }
  session.commit();
  warn_of_extrapolation(outside, x, label, fields.grid.nodes(), info);
}

}  // namespace ifc::command
