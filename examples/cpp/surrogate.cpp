// Trains a surrogate of a small solver, saves it, loads it, and predicts at a mesh it never saw.

#include <cmath>
#include <cstdio>
#include <exception>
#include <fstream>
#include <ifc/train.hpp>
#include <vector>

namespace {

/// Solves du/dt = -rate u, u(0) = 1, up to t = 1 by backward Euler, on `mesh` points.
std::vector<double> solve(double rate, std::size_t mesh) {
  std::vector<double> u(mesh, 1);
  for (std::size_t i = 1; i < mesh; ++i)
    u[i] = u[i - 1] / (1 + rate / static_cast<double>(mesh - 1));
  return u;
}

ifc::Level solve_level(std::size_t mesh, std::size_t runs) {
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t run = 0; run < runs; ++run) {
    x.push_back(1 + 3 * static_cast<double>(run) / static_cast<double>(runs - 1));
    for (const double value : solve(x.back(), mesh)) y.push_back(value);
  }
  return {.label = static_cast<double>(mesh), .runs = runs, .x = x, .y = y, .grid = {{mesh}}};
}

}  // namespace

int main() try {
  const ifc::Dataset dataset{
      .levels = {solve_level(8, 16), solve_level(16, 8), solve_level(32, 4)},
      .inputs = {"rate"},
  };
  const std::vector<std::byte> file = ifc::train(dataset).save();
  std::ofstream("model.safetensors", std::ios::binary)
      .write(reinterpret_cast<const char*>(file.data()), static_cast<std::streamsize>(file.size()));

  const ifc::Model model = ifc::Model::load(file);
  ifc::Workspace workspace(model, ifc::Grid{{24}});
  const std::vector<double> x{2.3};
  std::vector<double> y(workspace.field_size());
  std::vector<double> deviation(y.size());
  workspace.predict(x, 24, y, deviation);

  const double truth = solve(x[0], 24).back();
  std::printf("u(1) at mesh 24: surrogate %.4f +- %.4f, solver %.4f\n", y.back(), deviation.back(),
              truth);
  return std::abs(y.back() - truth) < 0.002 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
