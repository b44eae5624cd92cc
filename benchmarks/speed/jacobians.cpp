// A Jacobian beside the central differences that it replaces, as the inputs grow.

#include <benchmark/benchmark.h>

#include "model/model_parts.hpp"
#include "posterior/staged/staged_member.hpp"
#include "workload.hpp"

namespace ifc::speed {
namespace {

enum class Form { rbf, product, size_and_shape };

constexpr std::size_t kCentres = 100;
constexpr std::size_t kScores = 20;
constexpr std::size_t kNodes = 256;

StageFunctions regression(std::size_t inputs, std::size_t scores, bool is_product) {
  InputKernel kernel(inputs);
  fill(kernel.axes.view().row_range(InputKernel::kWidth, 1), 1);
  fill(kernel.axes.view().row_range(InputKernel::kGain, 1), 1 / std::sqrt(inputs));
  if (is_product) {
    kernel.factors = {InputKernel::kFactorRows, inputs};
    kernel.factors.fill(0.5);
  }
  return {{{kernel, filled<double>(kCentres, inputs)}},
          {filled<double>(1 + inputs + kCentres, scores)}};
}

/// Its weights are random, since a fit would change neither time.
Model model_of(Form form, std::size_t inputs) {
  const FidelityCurve curve{{1}, {2}};
  const StageFunctions field = regression(inputs, kScores, form == Form::product);
  const std::vector<double> zeros(kScores);
  const auto member =
      form == Form::size_and_shape
          ? make_scaled_member({curve, zeros, {regression(inputs, 1, false)}, {field}, zeros})
          : make_staged_member({curve, field, {1}});
  return Model(std::make_shared<ModelParts>(ModelParts{
      {.inputs = std::vector<InputInfo>(inputs, {"x", 0, 1}), .levels = {{8}}, .grid = {{kNodes}}},
      {{}, std::vector<double>(inputs), std::vector<double>(inputs, 1), {1, {inputs, 2}}},
      {{{{inputs, kScores}, {{member, SpacingTable::constant(0)}}},
        {{{0}, {1}, std::vector<double>(kNodes), std::vector<float>(kNodes, 1)},
         {filled<float>(kScores, kNodes)},
         {{}}}}}}));
}

void jacobian(benchmark::State& state, Form form) {
  const auto inputs = static_cast<std::size_t>(state.range(0));
  Workspace workspace(model_of(form, inputs));
  const std::vector<double> x(inputs, 0.3);
  std::vector<double> slopes(inputs * kNodes);
  repeat(state, [&] { workspace.jacobian(x, 8, slopes); });
}

/// Only the predictions, all in one batch.
void differences(benchmark::State& state, Form form) {
  const auto inputs = static_cast<std::size_t>(state.range(0));
  Workspace workspace(model_of(form, inputs));
  const std::vector<double> x(2 * inputs * inputs, 0.3);
  std::vector<double> y(2 * inputs * kNodes);
  repeat(state, [&] { workspace.predict(x, 8, y); });
}

void at_each_size(benchmark::internal::Benchmark* own) { own->Arg(5)->Arg(50)->Arg(500); }

BENCHMARK_CAPTURE(jacobian, rbf, Form::rbf)->Apply(at_each_size);
BENCHMARK_CAPTURE(jacobian, product, Form::product)->Apply(at_each_size);
BENCHMARK_CAPTURE(jacobian, size_and_shape, Form::size_and_shape)->Apply(at_each_size);
BENCHMARK_CAPTURE(differences, rbf, Form::rbf)->Apply(at_each_size);
BENCHMARK_CAPTURE(differences, product, Form::product)->Apply(at_each_size);
BENCHMARK_CAPTURE(differences, size_and_shape, Form::size_and_shape)->Apply(at_each_size);

}  // namespace
}  // namespace ifc::speed
