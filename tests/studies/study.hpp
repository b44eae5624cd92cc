#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "ifc/evaluate.hpp"
#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "numerics/random.hpp"
#include "space/geometry.hpp"

namespace ifc::testing {

using Sizes = std::vector<std::size_t>;

struct Study {
  Dataset train;
  Dataset test;  ///< One level, at the finest training mesh.
};

/// A small version of the Heat benchmark.
inline Study heat_study(const Sizes& meshes = {8, 12, 20}, const Sizes& runs = {30, 12, 5}) {
  const Task& heat = find_task("heat");
  return {training_set(heat, meshes, runs, 1), test_set(heat, Sizes{meshes.back()}, 48, 2)};
}

inline std::vector<double>& fields_of(Level& level) { return std::get<0>(level.y); }

inline void for_each_level(Study& study, const std::function<void(Level&)>& change) {
  for (Dataset* dataset : {&study.train, &study.test}) {
    for (Level& level : dataset->levels) change(level);
  }
}

/// The level with just these rows, in this order.
inline Level with_rows(const Level& level, const Sizes& rows) {
  Level result{level.label, rows.size(), {}, {}, level.grid};
  const auto append = [&](const std::vector<double>& from, std::vector<double>& to) {
    const std::size_t width = from.size() / level.runs;
    for (const std::size_t row : rows) {
      to.insert(to.end(), from.data() + row * width, from.data() + (row + 1) * width);
    }
  };
  append(level.x, result.x);
  append(std::get<0>(level.y), fields_of(result));
  return result;
}

/// Gives the values of one run from its inputs.
using Formula = std::function<std::vector<double>(std::span<const double>)>;

inline Level level_from(double label, const Grid& grid, const std::vector<double>& x,
                        std::size_t inputs, const Formula& formula) {
  Level level{label, x.size() / inputs, x, {}, grid};
  for (std::size_t run = 0; run < level.runs; ++run) {
    const auto values = formula(std::span(x).subspan(run * inputs, inputs));
    fields_of(level).insert(fields_of(level).end(), values.begin(), values.end());
  }
  return level;
}

inline std::vector<double> random_inputs(std::size_t runs, std::size_t inputs, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> x(runs * inputs);
  for (double& value : x) value = random.uniform();
  return x;
}

inline double along(std::size_t index, std::size_t length, Centering centering = Centering::node) {
  return axis_position(index, length, centering);
}

/// A smooth profile along t, with two inputs and a second-order error in the spacing.
inline double profile(std::span<const double> x, double t, double spacing) {
  return std::sin(2 * t + x[0]) * (1 + x[1] * t) + 4 * spacing * spacing * std::cos(3 * t * x[0]);
}

inline Level profile_level(double mesh, const std::vector<double>& x, std::size_t nodes,
                           Centering centering = Centering::node) {
  return level_from(mesh, Grid{{nodes}}, x, 2, [&](std::span<const double> inputs) {
    std::vector<double> values(nodes);
    for (std::size_t i = 0; i < nodes; ++i) {
      values[i] = profile(inputs, along(i, nodes, centering), 1 / mesh);
    }
    return values;
  });
}

inline ErrorMetrics test_error(const Study& study, const TrainOptions& options = {}) {
  return evaluate(train(study.train, options), study.test).at(0).overall;
}

/// The RMS error on heat_study() as it comes.
inline double plain_heat_error() {
  static const double error = test_error(heat_study()).rms;
  return error;
}

/// The RMS of the predicted standard deviation.
inline double band_width(const Model& model, const std::vector<double>& x, double label) {
  Workspace workspace(model);
  std::vector<double> y(x.size() / model.info().inputs.size() * workspace.field_size());
  std::vector<double> deviation(y.size());
  workspace.predict(x, label, std::span(y), std::span(deviation));
  double sum = 0;
  for (const double value : deviation) sum += value * value;
  return std::sqrt(sum / static_cast<double>(deviation.size()));
}

inline std::string warnings_of(const Model& model) {
  std::string all;
  for (const std::string& warning : model.info().training.warnings) all += warning + "\n";
  return all;
}

}  // namespace ifc::testing
