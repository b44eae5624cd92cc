#include "numerics/symmetric_eigen.hpp"

#include <Eigen/Eigenvalues>

#include "base/message.hpp"
#include "numerics/eigen.hpp"

namespace ifc {

SymmetricEigen symmetric_eigen(ConstView a) {
  if (a.rows == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(as_eigen(a));
  if (solver.info() != Eigen::Success) {
    fail("a ", a.rows, " x ", a.rows,
         " eigenproblem did not converge: its values are too large or not finite");
  }
  const auto values = solver.eigenvalues().reverse();
  return {{values.begin(), values.end()},
          to_matrix(solver.eigenvectors().rowwise().reverse().transpose())};
}

}  // namespace ifc
