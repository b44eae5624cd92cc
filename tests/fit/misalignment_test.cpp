#include "fit/alignment/misalignment.hpp"

#include <catch2/catch.hpp>

#include "numerics/dense.hpp"
#include "support/allocations.hpp"
#include "support/gradient_check.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {

TEST_CASE("The misalignment's gradient matches finite differences, and takes no allocation") {
  constexpr std::size_t kRuns = 5, kChannels = 2;
  const std::size_t axes = GENERATE(1, 2, 3);
  // The larger maps fold.
  const double size = GENERATE(0.03, 0.4);
  CAPTURE(axes, size);
  Random random(axes);
  MisalignmentTerms terms{.map = Lattice{axes}.with_intervals(axes == 1 ? 3 : 1)};
  terms.image = Lattice{axes, {}, {-2, -2, -2}, {3, 3, 3}}.with_intervals(7);
  terms.images =
      Matrix<float>(random_matrix(kChannels * kRuns, terms.image.coefficients(), random).view());
  terms.compared = terms.map.with_intervals(5);
  terms.seen = {kRuns, terms.compared.knots()};
  for (float& share : terms.seen.values()) share = static_cast<float>(random.uniform(0.5, 1));
  terms.unseen = Matrix<float>(
      scaled(0.1, random_matrix(kChannels * kRuns, terms.seen.cols(), random)).view());
  terms.weights.assign(terms.seen.data(), terms.seen.data() + terms.seen.cols());
  Matrix<double> contrasts = random_matrix(kRuns, kRuns, random);
  centre_columns(contrasts);
  terms.precision = product(contrasts, contrasts, {.transpose_b = true});
  terms.features = random_matrix(3, kRuns, random);
  const std::size_t count = axes * terms.map.coefficients();
  terms.stiffness = second_moments(random_matrix(2 * count, count, random));
  terms.level_change = random_matrix(1, kRuns, random);
  terms.level_stiffness = scaled(0.1, terms.stiffness);

  Misalignment objective(std::move(terms), scaled(size, random_matrix(count, kRuns, random)));
  const Matrix<double> at = scaled(0.01, random_matrix(1, objective.parameter_count(), random));
  std::vector<double> gradient(at.size());
  CHECK(count_allocations([&] { objective.evaluate(at.values(), gradient); }) == 0);
  // The fields are floats, so differences are taken along whole directions, where they are large.
  for (int trial = 0; trial < 4; ++trial) {
    Matrix<double> way = random_matrix(1, at.size(), random);
    kernels::axpy(norm<double>(way.values()) / norm<double>(gradient), gradient, way.values());
    way = scaled(1 / norm<double>(way.values()), way);
    check_gradient(
        [&](std::span<const double> step, std::span<double> slope) {
          std::vector<double> point(at.size()), own(at.size());
          kernels::combine(1, at.values(), step[0], way.values(), point);
          const double loss = objective.evaluate(point, own);
          slope[0] = kernels::dot(own, way.values());
          return loss;
        },
        std::array{0.0}, {.tolerance = 2e-3, .step = 5e-3});
  }
}

}  // namespace ifc::testing
