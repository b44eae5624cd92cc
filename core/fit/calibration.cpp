#include "fit/calibration.hpp"

#include <cmath>
#include <numeric>

#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// What is believed before a level's errors are seen counts as this many runs.
constexpr double kPriorRuns = 5;
/// What the squared error at new inputs adds to that at many runs which helped to choose the model,
/// as a multiple of it.
constexpr double kOptimism = 2;
/// The share of the covariance that follows the fields' own variation. A few errors do not show
/// every place where one can arise.
constexpr double kFieldShare = 0.2;

double prior_weight(std::size_t runs) {
  return kPriorRuns / (static_cast<double>(runs) + kPriorRuns);
}

void scale_to_unit_trace(EigenMatrix& moments) {
  if (const double trace = moments.trace(); trace > 0) moments /= trace;
}

EigenMatrix shape_of(ConstView rows) {
  const Matrix<double> moments = second_moments(rows);
  EigenMatrix shape = as_eigen(moments);
  scale_to_unit_trace(shape);
  return shape;
}

/// The fields less their linear trend in the inputs, which any fit finds. A trend through few runs
/// explains much by chance, so some of it stays.
Matrix<double> beyond_trend(const TrainingSet& data) {
  Matrix<double> rest(data.scores_view());
  Matrix<double> gram = product(data.x_view(), data.x_view(), {.transpose_a = true});
  Cholesky factor(data.inputs);
  if (!factor.factor_with_ridge(gram, 1e-12, 1e-6)) return rest;
  Matrix<double> slopes = product(data.x_view(), rest, {.transpose_a = true});
  factor.solve(slopes);
  const double trust =
      static_cast<double>(data.runs) / static_cast<double>(data.runs + data.inputs + 1);
  kernels::multiply(data.x_view(), slopes, rest, {.alpha = -trust, .beta = 1});
  return rest;
}

}  // namespace

Calibration calibrate(std::span<const LeftOutErrors> levels, LeftOut left_out,
                      const TrainingSet& data) {
  Calibration result;
  const EigenMatrix fields = shape_of(beyond_trend(data));
  EigenMatrix shape = fields;
  EigenMatrix total = EigenMatrix::Zero(shape.rows(), shape.cols());
  for (const auto& [errors, variances] : levels) {
    const std::size_t runs = errors.rows();
    double& gain = result.gains.emplace_back(1);
    if (runs == 0) continue;
    const double square = as_eigen(errors).squaredNorm();
    const double prior = prior_weight(runs);
    gain = std::pow(square / std::accumulate(variances.begin(), variances.end(), 0.0), 1 - prior);
    if (left_out == LeftOut::after_choosing) gain *= 1 + kOptimism / (1 - prior);
    shape = (1 - prior) * shape_of(errors) + prior * shape;
    total += square / static_cast<double>(runs) * shape;
  }
  scale_to_unit_trace(total);
  total = (1 - kFieldShare) * total + kFieldShare * fields;
  scale_to_unit_trace(total);
  result.covariance = to_matrix(total);
  return result;
}

}  // namespace ifc
