#pragma once

#include <vector>

#include "numerics/matrix.hpp"

namespace ifc {

struct SymmetricEigen {
  std::vector<double> values;  ///< Largest first.
  Matrix<double> vectors;      ///< Row i is the unit eigenvector of values[i].
};

/// Reads the lower triangle. It allocates, so it belongs in set-up and not in a step.
SymmetricEigen symmetric_eigen(ConstView a);

}  // namespace ifc
