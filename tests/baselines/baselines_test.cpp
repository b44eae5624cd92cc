#include "baselines/baselines.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <functional>

#include "baselines/algebra.hpp"
#include "baselines/dmf.hpp"
#include "baselines/gaussian_process.hpp"
#include "baselines/matrix_normal.hpp"
#include "baselines/sf.hpp"
#include "support/gradient_check.hpp"

namespace bl = ifc::baselines;

namespace {

constexpr std::size_t kSide = 6;

std::vector<double> two_inputs(std::size_t runs, std::uint64_t seed) {
  ifc::Random random(seed);
  std::vector<double> x(2 * runs);
  for (double& value : x) value = random.uniform();
  return x;
}

/// Two separable shapes whose weights wave with the inputs, plus `bias` times a third shape.
std::vector<double> toy_fields(std::span<const double> x, double bias) {
  std::vector<double> y;
  for (std::size_t run = 0; run < x.size(); run += 2) {
    const double first = std::sin(4 * x[run]) + x[run + 1];
    const double second = std::cos(3 * x[run + 1]) * x[run];
    for (std::size_t i = 0; i < kSide; ++i) {
      for (std::size_t j = 0; j < kSide; ++j) {
        const double a = static_cast<double>(i) / kSide, b = static_cast<double>(j) / kSide;
        y.push_back(first * std::sin(3 * a) * (1 + b) + second * a * std::cos(4 * b) +
                    bias * (1 + x[run] / 4) * std::cos(5 * a) * b);
      }
    }
  }
  return y;
}

/// A nested study whose coarse level has the bias.
ifc::Dataset toy_study(std::size_t coarse_runs, std::size_t fine_runs, double bias) {
  const std::vector<double> x = two_inputs(coarse_runs, 1);
  const std::vector<double> fine = two_inputs(fine_runs, 1);
  return {{{2, fine_runs, fine, toy_fields(fine, 0), {{kSide, kSide}}},
           {1, coarse_runs, x, toy_fields(x, bias), {{kSide, kSide}}}}};
}

double toy_error(const bl::Predictor& predict) {
  const std::vector<double> x = two_inputs(100, 2);
  const std::vector<double> truth = toy_fields(x, 0);
  std::vector<double> miss = predict(x);
  REQUIRE(miss.size() == truth.size());
  ifc::kernels::axpy(-1, truth, miss);
  return std::sqrt(ifc::kernels::dot(miss, miss) / ifc::kernels::dot(truth, truth));
}

ifc::Matrix<> normal_matrix(std::size_t rows, std::size_t cols, std::uint64_t seed) {
  ifc::Random random(seed);
  ifc::Matrix<> matrix(rows, cols);
  for (double& value : matrix.values()) value = random.normal();
  return matrix;
}

void check_objective(ifc::Objective& objective, std::span<const double> at, std::size_t stride) {
  ifc::testing::check_gradient(
      [&](auto point, auto gradient) { return objective.evaluate(point, gradient); }, at,
      {.tolerance = 1e-5, .stride = stride});
}

}  // namespace

TEST_CASE("the fine-only GP learns a smooth field from many runs, and not from few") {
  CHECK(toy_error(bl::fit_fine_gp(toy_study(40, 40, 1))) < 0.002);
  CHECK(toy_error(bl::fit_fine_gp(toy_study(40, 6, 1))) > 0.05);
}

TEST_CASE("the multi-fidelity baselines remove a coarse level's bias with a few fine runs") {
  const ifc::Dataset study = toy_study(40, 10, 1);
  CHECK(toy_error([](auto x) { return toy_fields(x, 1); }) > 0.25);
  CHECK(toy_error(bl::fit_cokriging(study)) < 0.02);
  CHECK(toy_error(bl::fit_drc(study, {.rank = 3})) < 0.02);
  CHECK(toy_error(bl::fit_mfhogp(study, {.rank = 3})) < 0.05);
  // Networks need more runs than Gaussian processes do.
  CHECK(toy_error(bl::fit_dmf(toy_study(150, 30, 1), {.rank = 8})) < 0.05);
}

TEST_CASE("SF learns levels that agree, and inherits the bias of those that do not") {
  CHECK(toy_error(bl::fit_sf(toy_study(40, 10, 0), {.rank = 3})) < 0.03);
  CHECK(toy_error(bl::fit_sf(toy_study(40, 10, 1), {.rank = 3})) > 0.1);
}

TEST_CASE("only co-kriging and SF take a design that is not nested") {
  ifc::Dataset study = toy_study(40, 10, 1);
  study.levels[0].x = two_inputs(10, 5);
  study.levels[0].y = toy_fields(study.levels[0].x, 0);
  CHECK(toy_error(bl::fit_cokriging(study)) < 0.02);
  CHECK_NOTHROW(bl::fit_sf(study, {.effort = 0}));
  for (const auto fit : {bl::fit_drc, bl::fit_mfhogp, bl::fit_dmf}) {
    CHECK_THROWS_WITH(fit(study, {}), Catch::Contains("nested"));
  }
}

TEST_CASE("the baselines' gradients match finite differences") {
  const std::vector<bl::Runs> levels{{normal_matrix(9, 2, 1), normal_matrix(9, 7, 2)},
                                     {normal_matrix(6, 2, 1), normal_matrix(6, 4, 3)},
                                     {normal_matrix(3, 2, 1), normal_matrix(3, 7, 4)}};
  ifc::Random random(0);
  SECTION("the kernel's evidence, with two inputs on one rate") {
    const ifc::Matrix<> x = normal_matrix(9, 3, 5);
    bl::KernelEvidence evidence(x, bl::row_gram(levels[0].y));
    check_objective(evidence, std::vector{0.5, -1.0, 4.0}, 1);
  }
  SECTION("SF") {
    bl::PooledFit fit({levels[0], levels[2]}, 3);
    std::vector<double> parameters(fit.network().parameter_count());
    fit.network().initialise(parameters, random);
    check_objective(fit, parameters, 11);
  }
  SECTION("DMF") {
    bl::DeepBound bound(2);
    std::vector<double> parameters;
    bound.add_level(levels[0], {}, parameters, random);
    bound.add_level(levels[1], normal_matrix(3, 4, 5), parameters, random);
    bound.add_level(levels[2], normal_matrix(3, 7, 6), parameters, random);
    for (double& value : parameters) value += 0.3 * random.normal();
    bound.draw_sample(random);
    check_objective(bound, parameters, 3);
  }
}

TEST_CASE("MFHoGP's posterior mean solves A = precision K (Y - A B) B^T C") {
  const ifc::Matrix<> rows = bl::row_gram(normal_matrix(5, 8, 1));
  const ifc::Matrix<> columns = bl::row_gram(normal_matrix(3, 8, 2));
  const ifc::Matrix<> bases = normal_matrix(3, 6, 3);
  ifc::Matrix<> y = normal_matrix(5, 6, 4);
  const auto posterior = bl::MatrixNormal::posterior(ifc::symmetric_eigen(rows), columns,
                                                     ifc::product(y, bases, bl::kRightTransposed),
                                                     bl::row_gram(bases), 0.7);
  ifc::kernels::multiply(posterior.mean, bases, y, {.alpha = -1, .beta = 1});
  ifc::Matrix<> gap = ifc::product(ifc::product(rows, ifc::product(y, bases, bl::kRightTransposed)),
                                   columns, {.alpha = 0.7});
  ifc::kernels::axpy(-1, posterior.mean.values(), gap.values());
  CHECK(bl::root_mean_square(gap) < 1e-10);
  CHECK(bl::root_mean_square(posterior.mean) > 0.1);
}
