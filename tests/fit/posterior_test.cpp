// What the posterior of every model kind must do.
#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/band_checks.hpp"
#include "fit/regression/hand_set_stages.hpp"
#include "fit/ridge_study.hpp"
#include "fit/wave_study.hpp"
#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "model/model_parts.hpp"
#include "numerics/dense.hpp"
#include "support/allocations.hpp"
#include "support/gradient_check.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

auto each_kind() {
  return Catch::Generators::values(
      {ModelKind::gpode, ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi});
}

/// Each score's slopes, inside the trained inputs and outside, at and away from the levels.
void check_jacobian(const Model& model) {
  const Posterior& posterior = model.parts().outputs.at(0).posterior;
  const std::size_t inputs = posterior.shape.inputs;
  const std::size_t scores = posterior.shape.scores;
  PosteriorEvaluator evaluator(posterior, 1);
  Matrix<double> slopes(inputs, scores);
  Random random(4);
  for (const double spacing : {0.0, 0.3, 0.5, 0.8, 1.0, 2.5}) {
    std::vector<double> at(inputs);
    for (double& value : at) value = random.uniform(-0.8, 0.8);
    const Matrix<double> mixture = random_matrix(1, scores, random);
    const auto mixed = [&](std::span<const double> values, std::span<double> gradient) {
      const ConstView x{values.data(), 1, inputs};
      REQUIRE(count_allocations([&] { evaluator.jacobian(x, spacing, slopes); }) == 0);
      kernels::multiply(slopes, mixture, {gradient.data(), inputs, 1}, {.transpose_b = true});
      return kernels::dot(row_span(evaluator.mean(x, spacing), 0), mixture.values());
    };
    CAPTURE(spacing);
    // The kernels' weights pass 1e7 and cancel, so a shorter step would measure their rounding.
    check_gradient(mixed, at, {.tolerance = 1e-4, .step = 2e-3});
  }
}

}  // namespace

TEST_CASE("Each kind's Jacobian matches finite differences of its mean") {
  const ModelKind kind = GENERATE(each_kind());
  const bool graded = GENERATE(false, true);
  CAPTURE(name(kind), graded);
  const Dataset dataset =
      graded ? graded_wave_study(30, {{9}}) : wave_study({{8, 20}, {16, 9}, {32, 4}}, {{9}});
  check_jacobian(train(dataset, {.model = kind, .rank = 3, .iterations = 40}));
}

TEST_CASE("So does that of a size and a shape, with either kernel") {
  Dataset dataset = wave_study({{8, 30}, {16, 12}, {32, 5}}, {{9}});
  for (Level& level : dataset.levels) {
    std::vector<double>& y = std::get<0>(level.y);
    for (std::size_t j = 0; j < y.size(); ++j) {
      const double* x = &level.x[j / 9 * 2];
      y[j] = (y[j] + 5) * std::exp(6 * x[0] * x[1]);
    }
  }
  const bool product = GENERATE(false, true);
  const Model model = train(dataset, {.ingredients = {.product_kernel = product}});
  REQUIRE_THAT(model.info().made_of.front(), Catch::Contains("log size"));
  check_jacobian(model);
}

TEST_CASE("A product kernel's slopes match finite differences") {
  HandSetStages fit(KernelForm::product);
  fit.end(fit.begin_next());
  const KernelFeatures features(fit.stages[0].prior().kernel, fit.plan.x.view().row_range(3, 1));
  Matrix<double> point(1, 4), value(1, 1), scratch(6, KernelFeatures::kSlopeBlock);
  const auto feature = [&](std::span<const double> x, std::span<double> gradient) {
    const View slopes{gradient.data(), 2, 1};
    fill(slopes, 0);
    value.fill(1);
    features.add_slopes({x.data(), 1, 2}, value, 1, point, scratch, slopes);
    features.evaluate({x.data(), 1, 2}, point, value);
    return value(0, 0);
  };
  check_gradient(feature, std::vector{0.1, GENERATE(-0.2, 0.9)});
}

TEST_CASE("The Jacobian of an ensemble with the neural ODE matches finite differences") {
  const Model model = train(ridge_study(), {.rank = 4, .ingredients = kNoRidges});
  REQUIRE(model.info().rank == 4);
  check_jacobian(model);
}

TEST_CASE("So does that of a ridge kernel") {
  const Model model = train(ridge_study());
  REQUIRE_THAT(model.info().made_of.front(), Catch::Contains("ridge"));
  check_jacobian(model);
}

TEST_CASE("Each kind's covariance between queries is symmetric, and extends its variances") {
  const ModelKind kind = GENERATE(each_kind());
  CAPTURE(name(kind));
  const Model model = train(wave_study({{8, 20}, {16, 9}, {32, 4}}, {{9}}),
                            {.model = kind, .rank = 3, .iterations = 40});
  Random random(1);
  const Matrix<double> x = random_matrix(6, 2, random);
  std::vector<double> spacings;
  for (const double mesh : {8, 8, 16, 16, 32, 32}) spacings.push_back(model.parts().spacing(mesh));
  int joints = 0;
  for (const Posterior::Term& term : model.parts().outputs.at(0).posterior.terms) {
    const auto joint = term.member ? term.member->joint(x, spacings) : nullptr;
    if (!joint) continue;
    ++joints;
    const Matrix<double> all = joint->rows(0, 6);
    for (std::size_t i = 0; i < 6; ++i) {
      double variance = 0;
      term.member->evaluator(1)->variance(x.view().row_range(i, 1), spacings[i], {&variance, 1});
      // A coarse level's mean makes no use of the finer runs, though the process knows them.
      CHECK(all(i, i) + joint->noise[i] <= 1.001 * variance);
      if (i >= 4) CHECK(all(i, i) + joint->noise[i] == Approx(variance).epsilon(1e-3));
      CHECK(all(i, i) == Approx(joint->variances[i]).epsilon(1e-3));
      for (std::size_t j = 0; j < i; ++j) {
        const double most = std::sqrt(all(i, i) * all(j, j));
        CHECK(all(i, j) == Approx(all(j, i)).margin(1e-3 * most));
        CHECK(std::abs(all(i, j)) <= 1.001 * most);
      }
    }
  }
  CHECK(joints > 0);
}

TEST_CASE("The band is the scores' covariance through the basis, plus what that leaves out") {
  const ModelKind kind = GENERATE(each_kind());
  CAPTURE(name(kind));
  const Model model = train(wave_study({{8, 20}, {16, 9}, {32, 4}}, {{15}}),
                            {.model = kind, .rank = 2, .iterations = 20});
  const Encoding& encoding = model.parts().encoding;
  const auto& [posterior, decoding, history] = model.parts().outputs.at(0);
  PosteriorEvaluator evaluator(posterior, 1);
  BasisEvaluator basis(decoding.basis);
  Workspace workspace(model);
  const std::vector<double> x{0.3, 1.7};
  Matrix<double> scaled(1, 2);
  encoding.scale_inputs(x, scaled);

  for (const double mesh : {6, 8, 20, 32, 100}) {
    const double spacing = encoding.fidelity.spacing(mesh);
    const ConstView sizes = evaluator.variances(scaled, spacing, evaluator.mean(scaled, spacing));

    std::vector<double> y(15), deviation(15);
    workspace.predict(x, mesh, y, deviation);
    double inside = 0, whole = 0;
    for (std::size_t j = 0; j < y.size(); ++j) {
      double variance = 0;
      for (std::size_t k = 0; k < sizes.rows; ++k) {
        const Matrix<float>& root = posterior.terms[k].root;
        if (root.size() == 0) continue;
        const Matrix<float> own = product<float>(root, basis.at(spacing).col_range(j, 1));
        variance += sizes(k, 0) * kernels::dot(own.values(), own.values());
      }
      inside += variance;
      for (std::size_t k = 0; k < sizes.rows; ++k) {
        if (!decoding.left_out[k].empty()) variance += sizes(k, 0) * decoding.left_out[k][j];
      }
      whole += variance;
      const double unit = decoding.scale.unit[0] * decoding.scale.weight[j];
      CHECK(deviation[j] == Approx(unit * std::sqrt(variance)).epsilon(1e-3));
    }
    CAPTURE(mesh);
    CHECK(inside > 0.1 * whole);
  }
}

TEST_CASE("On Heat each kind's band covers without being vast, at any mesh") {
  const ModelKind kind = GENERATE(each_kind());
  CAPTURE(name(kind));
  const Task& heat = find_task("heat");
  const Model model = train(training_set(heat, std::vector<std::size_t>{8, 16, 32},
                                         std::vector<std::size_t>{60, 20, 5}, 3),
                            {.model = kind});
  for (const Level& level : test_set(heat, std::vector<std::size_t>{8, 24, 32, 64}, 48, 4).levels) {
    check_band(model, level, 0.85, 12);
  }
}

TEST_CASE("A network with no runs to hold out does not trust itself") {
  const ModelKind kind = GENERATE(ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi);
  CAPTURE(name(kind));
  const Model model =
      train(wave_study({{8, 4}, {16, 2}}, {{20}}), {.model = kind, .rank = 4, .iterations = 100});
  Random random(2);
  check_band(model, wave_level(16, 50, {{20}}, random), 0.85, 20);
}

}  // namespace ifc::testing
