#pragma once

#include <numbers>
#include <utility>

#include "studies/study.hpp"

/// Studies whose truth is a formula.
namespace ifc::testing {

using Inputs = std::span<const double>;
/// One run's values at a mesh label.
using Solver = std::function<std::vector<double>(Inputs, double)>;
using Plan = std::vector<std::pair<double, std::size_t>>;

inline double swell(Inputs x, double z) {
  return (1 + x[0]) * std::cos(0.5 + x[2]) * std::sin(3 * z * (1 + x[1] / 2)) + z * x[1] + 1;
}

inline std::vector<double> line_of(std::size_t nodes, const std::function<double(double)>& value,
                                   Centering centering = Centering::node) {
  std::vector<double> values(nodes);
  for (std::size_t i = 0; i < nodes; ++i) values[i] = value(along(i, nodes, centering));
  return values;
}

/// A smooth line of as many nodes as the mesh, with a second-order error.
inline std::vector<double> smooth_line(Inputs x, double mesh) {
  return line_of(static_cast<std::size_t>(mesh), [&](double z) {
    return swell(x, z) + 5 * std::cos(3 * z + x[0]) / ((mesh - 1) * (mesh - 1));
  });
}

inline Level solved(const Solver& solver, double mesh, const std::vector<double>& x,
                    std::size_t inputs = 3, std::size_t channels = 1) {
  const std::size_t nodes = solver(std::span(x).first(inputs), mesh).size() / channels;
  return level_from(mesh, nodes == 1 ? Grid{} : Grid{{nodes}}, x, inputs,
                    [&](Inputs own) { return solver(own, mesh); });
}

/// Each level takes the first runs of the design, and the test is at the last level's mesh.
inline Study study_on(const Solver& solver, const Plan& plan, const std::vector<double>& design,
                      std::size_t inputs = 3, std::size_t channels = 1) {
  Study study{
      {}, {{solved(solver, plan.back().first, random_inputs(100, inputs, 99), inputs, channels)}}};
  for (const auto& [mesh, runs] : plan) {
    study.train.levels.push_back(
        solved(solver, mesh, {design.data(), design.data() + runs * inputs}, inputs, channels));
  }
  return study;
}

inline Study random_study(const Solver& solver, const Plan& plan = {{12, 60}, {24, 20}, {48, 6}},
                          std::size_t inputs = 3, std::size_t channels = 1) {
  return study_on(solver, plan, random_inputs(plan[0].second, inputs, 7), inputs, channels);
}

inline ErrorMetrics error_at(const Model& model, const Solver& solver, double mesh) {
  return evaluate(model, {{solved(solver, mesh, random_inputs(100, 3, 99))}}).at(0).overall;
}

}  // namespace ifc::testing
