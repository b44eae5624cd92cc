#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iterator>

#include "analysis/query_text.hpp"
#include "base/tensor_file.hpp"
#include "data/constraint_text.hpp"
#include "data/input_sampler.hpp"
#include "data/series.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "ifc/train.hpp"
#include "targets.hpp"

namespace ifc::fuzz {
namespace {

/// The input is a model file without its length field, and with a NUL after its header. So a
/// mutation may change the header's length, and with a fresh checksum it reaches the contents.
void load_and_predict(std::string file) {
  const std::size_t end = file.find('\0');
  if (end != std::string::npos) {
    const std::uint64_t length = end;
    file.erase(end, 1).insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  }
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(file));
  reseal_tensor_file(bytes);
  const Model model = Model::load(bytes);
  to_json(model.info());
  static_cast<void>(model.save());

  Workspace workspace(model, 1);
  const std::vector<double> x(model.info().inputs.size(), 0.5);
  std::vector<float> y(workspace.field_size());
  std::vector<float> deviation(y.size());
  workspace.predict(x, model.info().finest_label(), y, deviation);
  if (model.info().levels.size() > 1)
    workspace.predict(x, 2 * model.info().finest_label(), y, deviation);

  std::vector<double> slopes(x.size() * workspace.field_size());
  workspace.jacobian(x, model.info().finest_label(), slopes);
  if (model.info().levels.size() > 1) {
    const double between = (model.info().levels[0].label + model.info().finest_label()) / 2;
    workspace.predict(x, between, y, deviation);
  }
  const std::size_t dimensions = model.info().grid.dimensions();
  if (dimensions == 0) return;
  Workspace probe(model, {{1}, std::vector(dimensions, 0.5)}, 1, Derived::all);
  y.resize(probe.field_size());
  deviation.resize(y.size());
  probe.predict(x, model.info().finest_label(), y, deviation);
}

Dataset tiny_dataset(bool unstructured) {
  Dataset dataset;
  for (const std::size_t nodes : {3, 4}) {
    Level level{static_cast<double>(nodes), 7 - nodes, {}, {}, {{nodes}}};
    auto& y = std::get<std::vector<double>>(level.y);
    for (std::size_t run = 0; run < level.runs; ++run) {
      level.x.push_back(static_cast<double>(run) / 3);
      for (std::size_t node = 0; node < nodes; ++node) {
        const double position = static_cast<double>(node) / (level.label - 1);
        if (unstructured && run == 0) level.grid.coords.push_back(position);
        y.push_back(std::sin(position + level.x.back()) + 1 / level.label);
      }
    }
    dataset.levels.push_back(level);
  }
  return dataset;
}

/// A vector on two cells of a line whose length changes.
Dataset stretching_dataset() {
  Dataset dataset{.channels = {"U_x", "U_y"}};
  for (const double length : {1.0, 2.0, 3.0}) {
    const Grid line{.shape = {2},
                    .coords = {length / 4, 3 * length / 4},
                    .cells = {{CellType::line, CellType::line}, {0, 1, 1, 2}, {2, 4}},
                    .corners = {0, length / 2, length}};
    dataset.levels.push_back({2, 1, {length}, std::vector<double>{1, length, 2, -length}, line});
  }
  return dataset;
}

/// A step that needs a warp.
Dataset moving_dataset() {
  Level level{1, 8, {}, {}, {{24}}};
  for (std::size_t run = 0; run < level.runs; ++run) {
    level.x.push_back(static_cast<double>(run));
    for (std::size_t node = 0; node < level.grid.nodes(); ++node)
      std::get<0>(level.y).push_back(
          std::tanh(static_cast<double>(node) - 4 - 2.1 * level.x.back()));
  }
  return {{level}};
}

/// A switch that needs a clock, on two cells with named parts.
Dataset switching_dataset() {
  Grid line{{3}, {0, 0.5, 1}, {{CellType::line, CellType::line}, {0, 1, 1, 2}, {2, 4}}};
  line.regions = {{"end", {{CellType::vertex}, {2}, {1}}}, {"zone=1", {}, {0}}};
  Level level{2, 8, {}, {}, line};
  for (std::size_t run = 0; run < level.runs; ++run) {
    level.x.push_back(static_cast<double>(run));
    std::vector<double> times, steps;
    for (std::size_t step = 0; step < 24 - run % 2; ++step) {
      times.push_back(static_cast<double>(step));
      for (const double place : line.coords)
        steps.push_back((1 + place) * std::tanh(times.back() - 4 - 2.1 * level.x.back()));
    }
    std::get<0>(level.y).insert(std::get<0>(level.y).end(), &steps[36], &steps[39]);
    level.series.push_back(held_series(times, steps));
  }
  return {.levels = {level}, .inputs = {"a"}, .channels = {"T"}};
}

std::string as_seed(std::string file) {
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), sizeof length);
  return file.erase(0, sizeof length).insert(length, 1, '\0');
}

std::string as_seed(const std::vector<std::byte>& bytes) {
  return as_seed(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

std::string as_seed(const Model& model) { return as_seed(model.save()); }

std::vector<std::string> model_seeds() {
  std::vector<std::string> seeds;
  for (const ModelKind kind :
       {ModelKind::gpode, ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi}) {
    const Dataset dataset = tiny_dataset(kind == ModelKind::gpode);
    seeds.push_back(as_seed(train(dataset, {.model = kind, .rank = 2, .iterations = 2})));
  }
  // Two parts, each fitted as a size and a shape.
  Dataset scaled = tiny_dataset(false);
  scaled.channels = {"a", "b"};
  scaled.bounds = {{"b", 0}};
  for (Level& level : scaled.levels) {
    auto& y = std::get<std::vector<double>>(level.y);
    y.resize(2 * y.size());
    for (std::size_t j = 0; j < y.size(); ++j) {
      y[j] = std::exp(9 * level.x[j * level.runs / y.size()]) *
             static_cast<double>(1 + j % level.grid.nodes());
    }
  }
  seeds.push_back(as_seed(train(scaled, {.fast = true})));
  seeds.push_back(as_seed(train(stretching_dataset(), {.fast = true})));
  seeds.push_back(as_seed(pack(train(scaled, {.fast = true}))));
  seeds.push_back(as_seed(pack(train(stretching_dataset(), {.fast = true}))));
  Level lone{1, 16, {}, {}, {}};
  for (std::size_t run = 0; run < lone.runs; ++run) {
    lone.x.push_back(static_cast<double>(run));
    std::get<std::vector<double>>(lone.y).push_back(run == 0 ? 5000 : 30 + lone.x.back());
  }
  seeds.push_back(as_seed(train({{lone}}, {.fast = true})));
  seeds.push_back(as_seed(pack(train(moving_dataset(), {.ingredients = {.neural_ode = false}}))));
  seeds.push_back(as_seed(pack(train(switching_dataset()))));
  // Each path of the migration, and what it leads to.
  for (const std::string name :
       {"format1/staged-graded", "format1/staged-network", "format1/gpode-svi", "format1/ode2",
        "format2/walls", "format2/list"}) {
    std::ifstream stream(IFC_RELEASED_MODELS + name + ".safetensors", std::ios::binary);
    const std::string file(std::istreambuf_iterator<char>(stream), {});
    seeds.push_back(as_seed(file));
    seeds.push_back(as_seed(Model::load(std::as_bytes(std::span(file)))));
  }
  return seeds;
}

/// The input is a quantity; one of a series after @, a range after : or a constraint after ?.
void ask_quantity(std::string text) {
  if (text.starts_with(':')) {
    const InputSpace space{{parse_range(text.erase(0, 1))}};
    return static_cast<void>(InputSampler(space, true).sample(2, 0));
  }
  if (text.starts_with('?')) {
    InputSpace space{{parse_range("a=0..1"), parse_range("n=1..5 int"), parse_range("c=p|q")}};
    add_constraints(space, text.erase(0, 1));
    return static_cast<void>(InputSampler(space, true).sample(2, 0));
  }
  static const Model model = train(stretching_dataset(), {.fast = true});
  static const Model series = train(switching_dataset(), {.fast = true});
  const bool is_timed = text.starts_with('@');
  Quantities quantities(is_timed ? series : model, {text.substr(is_timed ? 1 : 0)});
  if (is_timed) quantities.set_times(std::array{7.5});
  std::array<double, 1> value{};
  std::array<double, 1> deviation{};
  quantities.predict(std::array{2.0}, 2, value, deviation);
}

std::vector<std::string> quantity_seeds() {
  return {"max(U_x, x=0..1) - 2*mean(U_magnitude)",
          "U_y(0.5)",
          ":a=1..2 log",
          ":b=5+-2%",
          ":c=tin|\"a b\"|3",
          ":d=0..360 periodic",
          "?a * n < 2 and (c != p or sin(a) > 0.1)",
          "?a + n / 10 = 0.6",
          "f = integral(\"U_x\" * n_x); -f^2 / sqrt(1.4e0 + argmax(U_y))",
          "@when(T(1) > 0 and max(T) < a, t=0..9)",
          "@mean(T * t, on=end, t=1..4) + min(T, zone=1)"};
}

}  // namespace

Target model_target() { return {"model", load_and_predict, model_seeds}; }
Target quantity_target() { return {"quantity", ask_quantity, quantity_seeds}; }

}  // namespace ifc::fuzz
