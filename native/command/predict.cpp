#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "data/match_names.hpp"
#include "field_writer.hpp"
#include "formats/arrays.hpp"
#include "formats/positions.hpp"
#include "ifc/limits.hpp"
#include "mesh/geometry.hpp"
#include "query.hpp"
#include "summaries.hpp"
#include "support/message.hpp"
#include "terminal.hpp"
#include "typed_values.hpp"

namespace ifc::command {
namespace {

Grid output_grid(Session& session, const Predict& arguments, const ModelInfo& info) {
  if (!arguments.shape.empty()) return with_axes_of(info.grid, {parse_shape(arguments.shape)});
  if (arguments.coords.empty()) return info.grid;
  Grid given = formats::to_coords(session.read_array(arguments.coords));
  Grid flat = formats::without_constant_axes(given);
  const std::size_t dimensions = info.grid.dimensions();
  if (given.dimensions() == dimensions) return with_axes_of(info.grid, given);
  if (flat.dimensions() == dimensions) return with_axes_of(info.grid, flat);
  fail(arguments.coords, " has ", counted(given.dimensions(), "column"),
       " of positions, but the model's field has ", counted(dimensions, "dimension"));
}

double chosen_label(const Predict& arguments, const ModelInfo& info) {
  if (!arguments.label) return info.finest_label();
  if (arguments.label_kind != info.fidelity_kind) {
    fail(arguments.model, " was trained on ", trained_fidelities(info), ": use --",
         name(info.fidelity_kind), ", not --", name(arguments.label_kind));
  }
  return *arguments.label;
}

void warn_of_outside_inputs(std::size_t runs_outside, std::span<const double> x,
                            const ModelInfo& info) {
  const std::size_t inputs = info.inputs.size();
  const auto excess = [&](std::size_t i) {
    const InputInfo& input = info.inputs[i % inputs];
    const double distance = std::max(input.low - x[i], x[i] - input.high);
    return distance > 0 ? distance / (input.high - input.low) : 0;
  };
  std::size_t worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) worst = excess(i) > excess(worst) ? i : worst;
  const InputInfo& input = info.inputs[worst % inputs];
  print_warning(message("extrapolating: ", runs_outside, " of ", counted(x.size() / inputs, "run"),
                        " outside the trained ranges. The farthest is run ", worst / inputs + 1,
                        ", with ", input.name, " = ", x[worst], " (trained from ", input.low,
                        " to ", input.high, ")"));
}

}  // namespace

void run(const Predict& arguments) {
  Session session;
  const Model model = session.load_model(arguments.model);
  const ModelInfo& info = model.info();
  const double label = chosen_label(arguments, info);
  const Names names = names_of(info.inputs);
  const std::vector<double> x = read_query(session, arguments.query, names);
  const FieldSet fields{x.size() / names.size(), output_grid(session, arguments, info),
                        info.channels, info.centering};
  if (formats::element_count(fields.grid.shape) > limits::kFieldValues / info.channel_count()) {
    fail("the output grid ", formats::shape_text(fields.grid.shape), " is past the limit of ",
         limits::kFieldValues, " values in a field");
  }

  constexpr std::size_t kBatchValues = 4'000'000;
  const std::size_t size = fields.field_size();
  const std::size_t batch =
      std::clamp<std::size_t>(kBatchValues / size, 1, std::min<std::size_t>(fields.runs, 32));
  require_memory("the prediction", 4.0 * sizeof(double) * static_cast<double>(batch * size),
                 "ask for a smaller grid");
  const bool scalar = info.grid.shape.empty() && size == info.channel_count();
  Workspace workspace(model, scalar ? info.grid : fields.grid, batch);

  const FieldWriter write_mean = open_field_writer(session, arguments.output, fields);
  const FieldWriter write_deviation = arguments.deviation.empty()
                                          ? nullptr
                                          : open_field_writer(session, arguments.deviation, fields);
  std::vector<double> means(batch * size);
  std::vector<double> deviations(write_deviation ? means.size() : 0);
  Extrapolation outside;
  std::optional<ProgressBar> bar;
  if (!arguments.output.empty()) bar.emplace("Predicting");
  for (std::size_t first = 0; first < fields.runs; first += batch) {
    const std::size_t count = std::min(batch, fields.runs - first);
    const auto mean = std::span(means).first(count * size);
    const auto deviation = std::span(deviations).first(write_deviation ? count * size : 0);
    const Extrapolation own = workspace.predict(
        std::span(x).subspan(first * names.size(), count * names.size()), label, mean, deviation);
    outside.runs_outside_inputs += own.runs_outside_inputs;
    outside.beyond_fidelities = own.beyond_fidelities;
    for (std::size_t i = 0; i < count; ++i) {
      write_mean(first + i, mean.subspan(i * size, size));
      if (write_deviation) write_deviation(first + i, deviation.subspan(i * size, size));
    }
    if (bar) bar->show(static_cast<double>(first + count) / static_cast<double>(fields.runs));
  }
  session.commit();

  if (outside.runs_outside_inputs > 0) warn_of_outside_inputs(outside.runs_outside_inputs, x, info);
  if (outside.beyond_fidelities) {
    print_warning(message("extrapolating: ", name(info.fidelity_kind), " ", label,
                          " is beyond the trained ", trained_fidelities(info)));
  }
}

}  // namespace ifc::command
