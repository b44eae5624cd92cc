#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "posterior/paper/fidelity_prior.hpp"
#include "posterior/paper/latent_map.hpp"
#include "posterior/surrogate.hpp"

namespace ifc {

/// The first column of each group of features in [h, x, 1], and their end.
inline std::array<std::size_t, 4> group_starts(const FlowShape& shape) {
  return {0, shape.rank, shape.rank + shape.inputs, shape.rank + shape.inputs + 1};
}

/// The posterior mean of IFC-GPODE, by either inference. Its groups of features are h, and then
/// perhaps x and the constant 1. Each has its own prior, whose w gives
///   y = sum over groups of (w(m) (x) features) mean basis.
struct GpBasisParts {
  LatentMap latent;
  std::vector<double> anchors;          ///< T values of m.
  std::vector<FidelityKernel> kernels;  ///< One for each group.
  Matrix<double> mean;                  ///< Rows by group, anchor and feature.
  Matrix<float> basis;                  ///< (components, d)
};

std::shared_ptr<const Surrogate> make_gp_basis(GpBasisParts parts);
std::shared_ptr<const Surrogate> load_gp_basis(const TensorFileReader& file, SurrogateShape shape);

}  // namespace ifc
