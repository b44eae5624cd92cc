// Designs that leave much unseen, and coarse levels that do not help.

#include <array>
#include <catch2/catch.hpp>

#include "fit/band_checks.hpp"
#include "ifc/validate.hpp"
#include "studies/formulas.hpp"

namespace ifc::testing {
namespace {

std::vector<double> shuffled(std::vector<std::array<double, 3>> points) {
  Random(4).shuffle(points);
  std::vector<double> x;
  for (const auto& point : points) x.insert(x.end(), point.begin(), point.end());
  return x;
}

void check_honest(const Study& study, double most_error, double widest) {
  const Model model = train(study.train);
  const double error = evaluate(model, study.test)[0].overall.relative;
  CHECK(error < most_error);
  check_band(model, study.test.levels[0], 0.8, widest);
  const Validation validation = validate(study.train, {.training = {.fast = true}, .folds = 5});
  CHECK(validation.expected.relative > error / 3);
  CHECK(validation.expected.relative > validation.model.overall.relative / 3);
}

TEST_CASE("a full-factorial sweep is fitted smoothly") {
  std::vector<std::array<double, 3>> points;
  for (std::size_t k = 0; k < 64; ++k)
    points.push_back({along(k / 16, 4), along(k / 4 % 4, 4), along(k % 4, 4)});
  check_honest(study_on(smooth_line, {{12, 64}, {24, 20}, {48, 6}}, shuffled(points)), 0.003, 15);
}

TEST_CASE("a one-at-a-time sweep has a band that allows for interactions") {
  std::vector<std::array<double, 3>> points{{0.5, 0.5, 0.5}};
  for (std::size_t k = 0; k < 18; ++k) points.emplace_back(points[0])[k / 6] = along(k % 6, 6);
  check_honest(study_on(smooth_line, {{12, 19}, {24, 19}, {48, 6}}, shuffled(points)), 0.08, 15);
}

TEST_CASE("ten runs of three inputs give an honest band and estimate") {
  const std::uint64_t seed = GENERATE(1, 2, 3);
  check_honest(study_on(smooth_line, {{24, 10}}, random_inputs(10, 3, seed)), 0.1, 15);
}

TEST_CASE("the band allows for a step that grows beyond the fine runs") {
  const Solver solver = [](Inputs x, double mesh) {
    return line_of(
        30, [&](double z) { return swell(x, z) + std::pow(x[0], 3) * std::sin(5 * z) / mesh; });
  };
  Study study = random_study(solver, {{8, 60}, {32, 6}});
  std::vector<double> x = random_inputs(6, 3, 8);
  for (std::size_t n = 0; n < 6; ++n) x[3 * n] = 0.05 + 0.05 * static_cast<double>(n);
  study.train.levels[1] = solved(solver, 32, x);
  check_band(train(study.train), study.test.levels[0], 0.8, 30);
}

TEST_CASE("a coarse level that is rough or unrelated is about as good as none") {
  const bool rough = GENERATE(true, false);
  CAPTURE(rough);
  // Two fits to the same 20 runs differ by chance, so this is a geometric mean over designs.
  constexpr int kDesigns = 8;
  double ratio = 1;
  for (int seed = 0; seed < kDesigns; ++seed) {
    Study study = study_on(smooth_line, {{12, 80}, {24, 20}}, random_inputs(80, 3, seed));
    Level& coarse = study.train.levels[0];
    Random random(seed);
    if (rough) {
      for (double& y : fields_of(coarse)) y += random.uniform(-0.5, 0.5);
    } else {
      coarse = solved(
          [](Inputs x, double mesh) {
            return smooth_line(std::array{1 - x[2], x[0], 2 * x[1]}, mesh);
          },
          12, coarse.x);
    }
    const TrainOptions options{.ingredients = {.neural_ode = false}};
    ratio *= test_error(study, options).rms /
             test_error({{{study.train.levels[1]}}, study.test}, options).rms;
  }
  CHECK(std::pow(ratio, 1.0 / kDesigns) < 1.25);
}

}  // namespace
}  // namespace ifc::testing
