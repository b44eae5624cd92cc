// The kernels on the shapes of a fit to Heat: 175 runs, networks 40 wide, 20 latent functions.
#include "kernels/kernels.hpp"

#include "numerics/cholesky.hpp"
#include "numerics/latent_flow.hpp"
#include "workload.hpp"

namespace ifc::speed {
namespace {

constexpr std::size_t kRuns = 175;

template <class T>
void time_product(benchmark::State& state, std::size_t rows, std::size_t depth, std::size_t cols,
                  const kernels::Product& how) {
  const Matrix<T> a = how.transpose_a ? filled<T>(depth, rows) : filled<T>(rows, depth);
  const Matrix<T> b = how.transpose_b ? filled<T>(cols, depth) : filled<T>(depth, cols);
  Matrix<T> c(rows, cols);
  repeat(state, [&] { kernels::multiply(a.view(), b.view(), c.view(), how); });
  const bool whole = how.result == kernels::Triangle::full;
  count_multiply_adds(state, depth * (whole ? rows * cols : rows * (rows + 1) / 2));
}

void product(benchmark::State& state, std::size_t rows, std::size_t depth, std::size_t cols,
             const kernels::Product& how) {
  time_product<double>(state, rows, depth, cols, how);
}

void basis_product(benchmark::State& state) {
  time_product<float>(state, static_cast<std::size_t>(state.range(0)), heat_basis_rows(),
                      kHeatNodes, {});
}

Matrix<double> covariance(std::size_t n) {
  Matrix<double> a(n, n);
  kernels::gram_of_rows(filled<double>(n, 2 * n), a);
  return a;
}

void cholesky_factor(benchmark::State& state) {
  const auto n = static_cast<std::size_t>(state.range(0));
  const Matrix<double> a = covariance(n);
  Cholesky cholesky(n);
  repeat(state, [&] { benchmark::DoNotOptimize(cholesky.factor(a)); });
  count_multiply_adds(state, n * n * n / 6);
}

void cholesky_factor_and_inverse(benchmark::State& state) {
  const auto n = static_cast<std::size_t>(state.range(0));
  const Matrix<double> a = covariance(n);
  Matrix<double> inverse(n, n);
  Cholesky cholesky(n);
  repeat(state, [&] {
    if (cholesky.factor(a)) cholesky.inverse(inverse);
  });
  count_multiply_adds(state, n * n * n / 2);
}

void cholesky_solve(benchmark::State& state) {
  constexpr std::size_t kColumns = 64;
  Cholesky cholesky(kRuns);
  if (!cholesky.factor(covariance(kRuns))) return state.SkipWithError("not positive definite");
  const Matrix<double> b = filled<double>(kRuns, kColumns);
  Matrix<double> x = b;
  repeat(state, [&] {
    x = b;
    cholesky.solve(x);
  });
  count_multiply_adds(state, kRuns * kRuns * kColumns);
}

void entrywise(benchmark::State& state,
               void (*function)(std::span<const double>, std::span<double>)) {
  const Matrix<double> x = filled<double>(kRuns, 40);
  Matrix<double> y = x;
  repeat(state, [&] { function(x.values(), y.values()); });
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(x.size()));
}

/// The coarsest 100 runs rest at m = 0.
void latent_flow(benchmark::State& state, bool backward) {
  const FlowShape shape{.inputs = 3, .rank = 20};
  Random random(0);
  AlignedVector<double> parameters(shape.parameter_count());
  AlignedVector<double> gradient(parameters.size());
  shape.initialise(parameters, random);
  const Matrix<double> x = filled<double>(kRuns, shape.inputs);
  std::vector<double> m(100, 0.0);
  m.resize(kRuns, 0.7);
  Matrix<double> h(kRuns, shape.rank);
  DifferentiableFlow flow(shape, kRuns, 1);
  repeat(state, [&] {
    flow.forward(parameters, {x, m}, h);
    if (backward) flow.backward(parameters, {x, m}, h, gradient);
  });
}

constexpr kernels::Triangle kLower = kernels::Triangle::lower;

BENCHMARK_CAPTURE(product, layer_forward, kRuns, 40, 40, {});
BENCHMARK_CAPTURE(product, layer_input_gradient, kRuns, 40, 40, {.transpose_b = true});
BENCHMARK_CAPTURE(product, layer_weight_gradient, 40, kRuns, 40, {.transpose_a = true});
BENCHMARK_CAPTURE(product, output_layer, kRuns, 40, 20, {});
BENCHMARK_CAPTURE(product, covariance_by_features, kRuns, kRuns, 20, {});
BENCHMARK_CAPTURE(product, covariance_by_scores, kRuns, kRuns, 64, {});
BENCHMARK_CAPTURE(product, square, kRuns, kRuns, kRuns, {});
BENCHMARK_CAPTURE(product, gram_of_scores, kRuns, 64, kRuns,
                  {.transpose_b = true, .result = kLower});
BENCHMARK_CAPTURE(product, gram_of_field_block, kRuns, 128, kRuns,
                  {.transpose_b = true, .result = kLower});
BENCHMARK(basis_product)->Arg(1)->Arg(32)->Arg(128);
BENCHMARK(cholesky_factor)->Arg(50)->Arg(kRuns)->Arg(600);
BENCHMARK(cholesky_factor_and_inverse)->Arg(50)->Arg(kRuns)->Arg(600);
BENCHMARK(cholesky_solve);
BENCHMARK_CAPTURE(entrywise, exp, kernels::exp);
BENCHMARK_CAPTURE(latent_flow, forward, false);
BENCHMARK_CAPTURE(latent_flow, forward_and_backward, true);

}  // namespace
}  // namespace ifc::speed
