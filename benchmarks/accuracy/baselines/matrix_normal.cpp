#include "baselines/matrix_normal.hpp"

#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "baselines/algebra.hpp"
#include "numerics/cholesky.hpp"

namespace ifc::baselines {
namespace {

Cholesky factored(const Matrix<>& covariance) {
  Cholesky cholesky(covariance.rows());
  if (!cholesky.factor(covariance)) fail("MFHoGP's prior covariance is singular");
  return cholesky;
}

/// vectors^T diag(values) vectors
Matrix<> from_spectrum(const Matrix<>& vectors, const std::vector<double>& values) {
  Matrix<> scaled = vectors;
  for (std::size_t i = 0; i < values.size(); ++i) scale(scaled.row(i), values[i]);
  return product(vectors, scaled, kLeftTransposed);
}

}  // namespace

MatrixNormal MatrixNormal::posterior(const SymmetricEigen& row_prior, const Matrix<>& column_prior,
                                     const Matrix<>& projections, const Matrix<>& basis_gram,
                                     double precision) {
  // With C = T^T T and T B B^T T^T diagonal, the entries of Q^T A T^-1 are independent.
  const Matrix<> root(factored(column_prior).upper());
  SymmetricEigen data = symmetric_eigen(product(product(root, basis_gram), root, kRightTransposed));
  for (double& value : data.values) value = precision * std::max(value, 0.0);
  const Matrix<> columns = product(data.vectors, root);
  const std::vector<double>& prior = row_prior.values;

  Matrix<> mean = product(row_prior.vectors, product(projections, columns, kRightTransposed));
  for (std::size_t i = 0; i < mean.rows(); ++i) {
    for (std::size_t j = 0; j < mean.cols(); ++j)
      mean(i, j) *= precision / (data.values[j] + 1 / prior[i]);
  }

  // Each covariance has a closed form given the other.
  std::vector<double> s(mean.rows());
  std::vector<double> w(mean.cols(), 1);
  for (int round = 0; round < 20; ++round) {
    const double w_sum = std::accumulate(w.begin(), w.end(), 0.0);
    const double w_data = kernels::dot(w, data.values);
    double s_sum = 0;
    double s_prior = 0;
    for (std::size_t i = 0; i < s.size(); ++i) {
      s[i] = static_cast<double>(w.size()) / (w_data + w_sum / prior[i]);
      s_sum += s[i];
      s_prior += s[i] / prior[i];
    }
    for (std::size_t j = 0; j < w.size(); ++j) {
      w[j] = static_cast<double>(s.size()) / (s_sum * data.values[j] + s_prior);
    }
  }
  return {product(row_prior.vectors, product(mean, columns), kLeftTransposed), s,
          from_spectrum(columns, w)};
}

Matrix<> MatrixNormal::second_moment() const {
  Matrix<> moment = product(mean, mean, kLeftTransposed);
  kernels::axpy(std::accumulate(row_variances.begin(), row_variances.end(), 0.0),
                column_covariance.values(), moment.values());
  return moment;
}

Matrix<> MatrixNormal::row_scatter(const SymmetricEigen& row_prior,
                                   const Matrix<>& column_prior) const {
  Matrix<> inverse = column_prior;
  factored(column_prior).inverse(inverse);
  Matrix<> scatter = from_spectrum(row_prior.vectors, row_variances);
  kernels::multiply(
      product(mean, inverse), mean, scatter,
      {.transpose_b = true, .beta = kernels::dot(inverse.values(), column_covariance.values())});
  return scatter;
}

Matrix<> MatrixNormal::column_scatter(const SymmetricEigen& row_prior) const {
  Matrix<> whitened = product(row_prior.vectors, mean);
  double trace = 0;
  for (std::size_t i = 0; i < whitened.rows(); ++i) {
    scale(whitened.row(i), 1 / std::sqrt(row_prior.values[i]));
    trace += row_variances[i] / row_prior.values[i];
  }
  Matrix<> scatter = column_covariance;
  kernels::multiply(whitened, whitened, scatter, {.transpose_a = true, .beta = trace});
  return scatter;
}

}  // namespace ifc::baselines
