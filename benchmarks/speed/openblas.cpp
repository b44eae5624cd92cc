// The product of a batched prediction, in OpenBLAS.
#include <cblas.h>

#include <string>

#include "kernels/kernels.hpp"
#include "workload.hpp"

namespace ifc::speed {
namespace {

void openblas_basis_product(benchmark::State& state) {
  const Matrix<float> a =
      filled<float>(static_cast<std::size_t>(state.range(0)), heat_basis_rows());
  const Matrix<float> b = filled<float>(a.cols(), kHeatNodes);
  Matrix<float> c(a.rows(), b.cols());
  const auto rows = static_cast<int>(a.rows());
  const auto depth = static_cast<int>(a.cols());
  const auto cols = static_cast<int>(b.cols());
  openblas_set_num_threads(1);
  repeat(state, [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, cols, depth, 1, a.data(), depth,
                b.data(), cols, 0, c.data(), cols);
  });
  const std::string config = openblas_get_config();
  const std::string version = config.substr(0, config.find(' ', config.find(' ') + 1));
  state.SetLabel(version + " with its " + openblas_get_corename() + " kernels");

  kernels::multiply(a.view(), b.view(), c.view(), {.beta = -1});
  if (!(kernels::dot(c.values(), c.values()) < 1e-4)) state.SkipWithError("the products differ");
}

BENCHMARK(openblas_basis_product)->Arg(32)->Arg(128);

}  // namespace
}  // namespace ifc::speed
