#include "fit/held_out.hpp"

#include <catch2/catch.hpp>
#include <vector>

#include "numerics/random.hpp"

namespace ifc::testing {

TEST_CASE("Stacking shares the weight between members whose errors cancel, and drops a poor one") {
  Random random(GENERATE(1, 2, 3));
  std::vector<Matrix<double>> errors(3, {50, 2});
  for (std::size_t k = 0; k < errors[0].size(); ++k) {
    const double error = random.normal();
    errors[0].values()[k] = 10 * random.normal();
    errors[1].values()[k] = 2 * error;
    errors[2].values()[k] = -3 * error;
  }
  CHECK_THAT(stack(errors), Catch::Approx(std::vector{0.0, 0.6, 0.4}));
}

TEST_CASE("A run that no member can predict does not choose among them") {
  std::vector<Matrix<double>> errors(2, {10, 1});
  errors[0].fill(1e-8);
  errors[1].fill(1e-2);
  errors[0](3, 0) = 2;
  errors[1](3, 0) = 1;
  CHECK(stack(errors)[0] == Approx(1));
}

TEST_CASE("A gain is favoured if it is steady and notable, and not if it rests on one run") {
  const std::vector<double> without{1, 1.2, 0.9, 1.1, 1, 9};
  CHECK(is_favoured(std::vector{0.1, 0.2, 0.1, 0.1, 0.2, 8.0}, without));
  CHECK_FALSE(is_favoured(std::vector{1.0, 1.2, 0.9, 1.1, 1.0, 1.0}, without));
  CHECK_FALSE(is_favoured(std::vector{0.99, 1.19, 0.89, 1.09, 0.99, 8.99}, without));
}

}  // namespace ifc::testing
