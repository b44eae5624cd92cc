// The native side of the browser benchmark: the work of page.js, on one thread.
// Given a model kind and a path, it writes the model there, and prints its times as JSON. Given
// only a model, it prints the milliseconds of a prediction.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "ifc/files.hpp"
#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "kernels/kernels.hpp"

namespace {

constexpr std::size_t kRounds = 4;
constexpr std::size_t kQueries = 1000;

template <class Work>
double least_milliseconds(const Work& work) {
  std::vector<double> times;
  for (std::size_t round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto time = std::chrono::steady_clock::now() - start;
    times.push_back(std::chrono::duration<double, std::milli>(time).count());
  }
  return *std::min_element(times.begin(), times.end());
}

double prediction_milliseconds(const ifc::Model& model) {
  const std::size_t inputs = model.info().inputs.size();
  std::vector<double> x(kQueries * inputs);
  for (std::size_t j = 0; j < x.size(); ++j) {
    const ifc::InputInfo& input = model.info().inputs[j % inputs];
    x[j] = std::lerp(input.low, input.high,
                     std::fmod(static_cast<double>(j * j) * std::numbers::phi, 1));
  }
  ifc::Workspace workspace(model, 1);
  std::vector<float> y(workspace.field_size());
  return least_milliseconds([&] {
           for (std::size_t i = 0; i < kQueries; ++i) {
             const double mesh = 32 + 96 * static_cast<double>(i) / kQueries;
             workspace.predict(std::span(x).subspan(i * inputs, inputs), mesh, std::span(y));
           }
         }) /
         kQueries;
}

void measure(const char* kind, const char* model_path) {
  const ifc::TrainOptions options{.model = ifc::parse_model_kind(kind)};
  const ifc::Task& heat = ifc::find_task("heat");
  const ifc::Dataset dataset = ifc::training_set(heat, heat.meshes, heat.runs, 0);
  const double train =
      least_milliseconds([&] { static_cast<void>(ifc::train(dataset, options).save()); });
  const ifc::Model model = ifc::train(dataset, options);
  ifc::save_model(model, model_path);

  const std::string instructions(ifc::kernels::instruction_set_name());
  std::printf(R"({"instructions": "%s", "train": %g, "predict": %g})", instructions.c_str(), train,
              prediction_milliseconds(model));
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count == 2) {
      std::printf("%g", prediction_milliseconds(ifc::load_model(words[1])));
      return 0;
    }
    if (count != 3) throw std::invalid_argument("usage: bench_browser_native [KIND] MODEL");
    measure(words[1], words[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
