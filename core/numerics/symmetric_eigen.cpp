#include "numerics/symmetric_eigen.hpp"

#include <Eigen/Eigenvalues>

#include "support/message.hpp"

namespace ifc {

SymmetricEigen symmetric_eigen(ConstView a) {
  const std::size_t n = a.rows;
  SymmetricEigen result{std::vector<double>(n), Matrix<double>(n, n)};
  if (n == 0) return result;

  Eigen::MatrixXd lower = Eigen::MatrixXd::Zero(Eigen::Index(n), Eigen::Index(n));
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) lower.data()[j * n + i] = a(i, j);
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(lower);
  if (solver.info() != Eigen::Success) {
    fail("a ", n, " x ", n,
         " eigenproblem did not converge: its values are too large or not finite");
  }
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t source = n - 1 - i;
    result.values[i] = solver.eigenvalues().data()[source];
    std::copy_n(solver.eigenvectors().data() + source * n, n, result.vectors.row(i).data());
  }
  return result;
}

}  // namespace ifc
