#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/paper/plain_fit.hpp"
#include "fit/prepare.hpp"
#include "fit/wave_study.hpp"
#include "numerics/dense.hpp"
#include "support/gradient_check.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

std::vector<double> unremarkable_parameters(const CollapsedLoss& loss) {
  Random random(1);
  std::vector<double> parameters = loss.initial_parameters(random);
  for (double& value : std::span(parameters).subspan(loss.layout().kernels - 1)) {
    value += random.uniform(-0.5, 0.5);
  }
  return parameters;
}

/// The prior covariance of a node between some runs and the training runs, entry by entry.
Matrix<double> textbook_covariance(CollapsedLoss& loss, std::span<const double> parameters,
                                   const RunBatch& runs, const TrainingSet& data) {
  LatentRuns& latent = loss.latent();
  Matrix<double> h(runs.x.rows, latent.rank());
  Matrix<double> trained_h(data.runs, latent.rank());
  latent.forward(parameters, runs, h);
  latent.forward(parameters, {data.x_view(), data.spacing}, trained_h);
  Matrix<double> covariance(runs.x.rows, data.runs);
  for (std::size_t i = 0; i < runs.x.rows; ++i) {
    for (std::size_t j = 0; j < data.runs; ++j) {
      std::array<double, 3> products{
          kernels::dot(h.row(i), trained_h.row(j)) / static_cast<double>(h.cols()), 0, 1};
      for (std::size_t k = 0; k < data.inputs; ++k) {
        products[1] += std::exp(2 * parameters[loss.layout().relevance + k]) * runs.x(i, k) *
                       data.x_view()(j, k);
      }
      const double gap = std::abs(latent.fidelity_at(parameters, runs.spacing[i]).value -
                                  latent.fidelity_at(parameters, data.spacing[j]).value);
      for (std::size_t g = 0; g < 3; ++g) {
        const FidelityKernel kernel = loss.kernel(parameters, g);
        const double r = gap / kernel.length;
        covariance(i, j) +=
            products[g] * (kernel.smooth * (1 + r) * std::exp(-r) + kernel.rough * std::exp(-gap));
      }
    }
  }
  return covariance;
}

}  // namespace

TEST_CASE("The collapsed loss and posterior mean match a dense textbook computation") {
  // 19 runs, against 15 features or 27: the weight-space form, and the other.
  const std::size_t rank = GENERATE(2, 6);
  CAPTURE(rank);
  const TrainingSet data =
      prepare(wave_study({{8, 9}, {16, 6}, {32, 4}}, {{5, 7}}), {.model = ModelKind::gpode_plain})
          .parts.front();
  CollapsedLoss loss(data, rank);
  const std::vector<double> parameters = unremarkable_parameters(loss);

  Matrix<double> covariance =
      textbook_covariance(loss, parameters, {data.x_view(), data.spacing}, data);
  for (std::size_t t = 0; t < data.tiers.size(); ++t) {
    for (std::size_t n = data.tiers[t].first; n < data.tiers[t].end(); ++n) {
      covariance(n, n) +=
          CollapsedLoss::kNoiseFloor + std::exp(parameters[loss.layout().noise + t]);
    }
  }
  Cholesky cholesky(data.runs);
  REQUIRE(cholesky.factor(covariance));
  Matrix<double> y(data.runs, data.outputs);
  kernels::multiply(data.scores_view(), Matrix<double>(data.basis_view()), y);
  Matrix<double> solved = y;
  cholesky.solve(solved);
  const double trace = kernels::dot(y.values(), solved.values()) / static_cast<double>(y.cols());
  const std::span<const double> decayed = std::span(parameters).first(loss.layout().noise);
  std::vector<double> gradient(parameters.size());
  CHECK(loss.evaluate(parameters, gradient) ==
        Approx((cholesky.log_determinant() + trace) / static_cast<double>(data.runs) +
               CollapsedLoss::kDecay * kernels::dot(decayed, decayed))
            .epsilon(1e-6));

  // Between the levels and beyond them too, the anchors' weights are the exact posterior's.
  const auto member = make_neural_member(loss.parts(parameters));
  const std::vector<double> x{0.1, -0.2};
  for (const double spacing : {1.0, 0.35, 0.0}) {
    const RunBatch query{{x.data(), 1, 2}, {&spacing, 1}};
    Matrix<double> expected(1, data.outputs);
    kernels::multiply(textbook_covariance(loss, parameters, query, data), solved, expected);
    Matrix<double> scores(1, data.components);
    member->evaluator(1)->add_mean(query.x, spacing, 1, scores);
    CHECK(largest_difference(product(scores, Matrix<double>(data.basis_view())), expected) < 1e-4);
  }
}

TEST_CASE("The collapsed loss's gradient matches finite differences") {
  const std::size_t rank = GENERATE(1, 6);
  const bool graded = GENERATE(false, true);
  CAPTURE(rank, graded);
  const Grid grid{{5, 7}};
  const TrainingSet data =
      prepare(graded ? graded_wave_study(26, grid) : wave_study({{8, 9}, {16, 6}, {32, 4}}, grid),
              {.model = ModelKind::gpode_plain})
          .parts.front();
  CollapsedLoss loss(data, rank);
  const auto evaluate = [&](std::span<const double> at, std::span<double> gradient) {
    return loss.evaluate(at, gradient);
  };
  std::vector<double> parameters = unremarkable_parameters(loss);
  check_gradient(evaluate, parameters, {.step = 3e-3, .stride = 53});
  check_gradient(evaluate, parameters, {.step = 3e-3, .first = loss.latent().order_index()});

  // So wide a prior on the constant lifts the noise floor. It also leaves few digits in the loss:
  // by the rounding, its differences are 0.0004 to 0.0016 off.
  parameters[loss.layout().relevance - 2] = 16;
  check_gradient(evaluate, parameters,
                 {.tolerance = 5e-3, .step = 8e-2, .first = loss.layout().kernels});
}

}  // namespace ifc::testing
