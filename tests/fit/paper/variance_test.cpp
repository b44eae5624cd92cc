#include <Eigen/Cholesky>
#include <catch2/catch.hpp>
#include <cmath>

#include "fit/paper/latent_runs.hpp"
#include "fit/paper/neural_fit.hpp"
#include "fit/prepare.hpp"
#include "fit/wave_study.hpp"
#include "support/reference_algebra.hpp"

namespace ifc::testing {
namespace {

/// The prior covariance of one node between runs and runs, entry by entry.
EigenMatrix prior_covariance(const NeuralParts& parts, const RunBatch& a, const RunBatch& b) {
  const LatentMap& latent = parts.latent;
  const auto starts = group_starts(latent.shape);
  LatentFlow flow(latent.shape, 1);
  const auto features = [&](const RunBatch& runs, std::size_t n) {
    std::vector<double> f(starts.back(), 1);
    const double m = latent.fidelity_at(runs.spacing[n]);
    flow.forward(latent.parameters,
                 {runs.x.row_range(n, 1), {&m, 1}, steps_to_reach(m, latent.steps)},
                 {f.data(), 1, starts[1]});
    std::copy_n(runs.x.row(n), runs.x.cols, &f[starts[1]]);
    return f;
  };
  Matrix<double> covariance(a.x.rows, b.x.rows);
  for (std::size_t i = 0; i < a.x.rows; ++i) {
    for (std::size_t j = 0; j < b.x.rows; ++j) {
      const std::vector<double> f = features(a, i), g = features(b, j);
      for (std::size_t group = 0; group < parts.kernels.size(); ++group) {
        const double kappa = parts.kernels[group](latent.fidelity_at(a.spacing[i]),
                                                  latent.fidelity_at(b.spacing[j]));
        for (std::size_t k = starts[group]; k < starts[group + 1]; ++k) {
          covariance(i, j) += kappa * std::pow(parts.deviations[k], 2) * f[k] * g[k];
        }
      }
    }
  }
  return as_eigen(covariance);
}

}  // namespace

TEST_CASE("Each of the paper's models has the mean and variance of a dense Gaussian process") {
  const auto make = GENERATE(make_plain_fit, make_ode2_fit, make_svi_fit);
  // Fewer features than runs, and more.
  const std::size_t rank = GENERATE(2, 24);
  CAPTURE(make == make_plain_fit, make == make_ode2_fit, rank);
  const TrainingSet data =
      prepare(wave_study({{8, 9}, {16, 6}, {32, 4}}, {{5, 7}}), {.model = ModelKind::gpode_plain})
          .parts.front();
  // So few iterations leave IFC-ODE2's basis still, and its mean the regression's.
  const auto fit = make(data, {.rank = rank, .iterations = 4});
  while (fit->step()) {
  }
  const NeuralModel model = fit->model();
  const auto member = make_neural_member(conditioned(model.parts, data));
  ComponentPredictor predict(data, model);

  const RunBatch runs{data.x_view(), data.spacing};
  EigenMatrix joint = prior_covariance(model.parts, runs, runs);
  for (Eigen::Index n = 0; n < joint.rows(); ++n) {
    joint(n, n) += model.parts.noise(data.spacing[static_cast<std::size_t>(n)]);
  }
  const Eigen::LDLT<EigenMatrix> factor(joint);
  const std::vector<double> x{0.1, -0.2};
  for (const double spacing : {1.0, 0.35, 0.25, 0.0}) {
    CAPTURE(spacing);
    const RunBatch query{{x.data(), 1, 2}, {&spacing, 1}};
    const EigenMatrix cross = prior_covariance(model.parts, runs, query);
    const EigenMatrix weights = factor.solve(cross).transpose();
    const Matrix<double> mean = predict(query.x, spacing);
    CHECK((as_eigen(mean) - weights * as_eigen(data.scores_view())).norm() < 1e-3);

    double variance = 0;
    member->evaluator(1)->variance(query.x, spacing, {&variance, 1});
    const double expected = (prior_covariance(model.parts, query, query) - weights * cross)(0, 0);
    CHECK(variance == Approx(expected + model.parts.noise(spacing)).epsilon(1e-4));
  }
}

}  // namespace ifc::testing
