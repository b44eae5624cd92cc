#include <Eigen/Cholesky>
#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/regression/hand_set_stages.hpp"
#include "support/reference_algebra.hpp"

namespace ifc::testing {
namespace {

/// Every stage's field at some points, as one Gaussian vector: block t is y_t.
EigenMatrix joint_prior(const StagedParts& parts, const Matrix<double>& x) {
  const auto n = static_cast<Eigen::Index>(x.rows());
  const auto stages = static_cast<Eigen::Index>(parts.processes.size());
  Matrix<double> points(x.rows(), 4), h(x.rows(), parts.functions.feature_count());
  parts.functions.evaluate_features(x, points, h);

  // y = mixing g, built row by row from  y_t = y_t-1 + a y_t-1 + b (y_t-1 - y_t-2) + g_t.
  EigenMatrix mixing = EigenMatrix::Identity(stages * n, stages * n);
  EigenMatrix independent = EigenMatrix::Zero(stages * n, stages * n);
  EigenMatrix step = EigenMatrix::Zero(n, as_eigen(parts.functions.steps[0]).cols());
  EigenMatrix field = step;
  for (Eigen::Index t = 0; t < stages; ++t) {
    const StageProcess& stage = parts.processes[static_cast<std::size_t>(t)];
    Matrix<double> kernel(x.rows(), x.rows());
    KernelFeatures(stage.kernel, x).evaluate(x, points, kernel);
    EigenMatrix own =
        stage.rbf * as_eigen(kernel) + stage.linear * as_eigen(x) * as_eigen(x).transpose();
    own.array() += stage.constant;
    if (t > 0) {
      const EigenMatrix f =
          field.rowwise() - Eigen::RowVectorXd::Map(stage.centre.data(), field.cols());
      own += stage.field * f * f.transpose();
      mixing.middleRows(t * n, n) += (1 + stage.a + stage.b) * mixing.middleRows((t - 1) * n, n);
    }
    if (t > 1) {
      own += stage.step * step * step.transpose();
      mixing.middleRows(t * n, n) -= stage.b * mixing.middleRows((t - 2) * n, n);
    }
    independent.block(t * n, t * n, n, n) = own;
    const auto weights = as_eigen(parts.functions.steps[static_cast<std::size_t>(t)]);
    step = as_eigen(h).leftCols(weights.rows()) * weights;
    field += step;
  }
  return mixing * independent * mixing.transpose();
}

/// The variance of sum_t u_t (y_t - E[y_t | the runs up to stage t]) at the last of the points.
double dense_variance(const StagedParts& parts, const StagePlan& plan, const Matrix<double>& x,
                      std::span<const double> v) {
  const EigenMatrix prior = joint_prior(parts, x);
  const auto n = static_cast<Eigen::Index>(x.rows());
  EigenMatrix noisy = prior;
  Eigen::VectorXd error = Eigen::VectorXd::Zero(prior.rows());
  std::vector<Eigen::Index> seen;
  double noise = 0;
  for (std::size_t t = 0; t < v.size(); ++t) {
    const Eigen::Index block = static_cast<Eigen::Index>(t) * n;
    for (const std::size_t run : plan.stages[t].sample) {
      seen.push_back(block + static_cast<Eigen::Index>(run));
      noisy(seen.back(), seen.back()) += parts.processes[t].noise;
    }
    const double u = v[t] - (t + 1 < v.size() ? v[t + 1] : 0);
    const EigenMatrix observed = noisy(seen, seen);
    const Eigen::VectorXd cross = prior(seen, block + n - 1);
    error[block + n - 1] += u;
    error(seen) -= u * observed.ldlt().solve(cross).eval();
    noise += std::abs(u) * parts.processes[t].noise;
  }
  return error.dot(noisy * error) + noise;
}

}  // namespace

TEST_CASE("The stages' variance is that of a dense Gaussian process over all the levels") {
  HandSetStages fit(GENERATE(KernelForm::rbf, KernelForm::product, KernelForm::ridge));
  for (std::size_t t = 0; t < 3; ++t) fit.end(fit.begin_next());
  StagedParts parts = fit.parts();
  parts.curve.curvature = 0.5;
  REQUIRE(std::abs(parts.processes[2].a) > 1e-3);
  REQUIRE(std::abs(parts.processes[2].b) > 1e-3);
  const auto member = make_staged_member(parts);

  const std::vector<double> queries{0.1, -0.2, 0.6, 0.4};
  for (const double spacing : {1.5, 1.0, 0.7, 0.5, 0.3, 0.25, 0.0}) {
    std::vector<double> v(3), variances(2);
    parts.curve.weights(spacing, v);
    member->evaluator(2)->variance({queries.data(), 2, 2}, spacing, variances);
    for (std::size_t q = 0; q < 2; ++q) {
      Matrix<double> x(fit.data.runs + 1, 2);
      copy(fit.plan.x, x);
      std::copy_n(&queries[2 * q], 2, &x(fit.data.runs, 0));
      CAPTURE(spacing, q);
      CHECK(variances[q] == Approx(dense_variance(parts, fit.plan, x, v)).epsilon(1e-6));
    }
  }
}

}  // namespace ifc::testing
