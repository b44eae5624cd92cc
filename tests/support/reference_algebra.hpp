#pragma once

#include <Eigen/Dense>

#include "numerics/matrix.hpp"

// Textbook formulas in Eigen check the core's own algebra independently.
namespace ifc::testing {

using EigenMatrix = Eigen::MatrixXd;

inline EigenMatrix as_eigen(ConstView view) {
  return EigenMatrix::NullaryExpr(
      static_cast<Eigen::Index>(view.rows), static_cast<Eigen::Index>(view.cols),
      [&](Eigen::Index i, Eigen::Index j) { return view.row(static_cast<std::size_t>(i))[j]; });
}

}  // namespace ifc::testing
