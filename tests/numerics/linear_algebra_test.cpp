#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"
#include "support/allocations.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

Matrix<double> positive_definite(std::size_t n, Random& random) {
  Matrix<double> a(n, n);
  kernels::gram_of_rows(random_matrix(n, n, random), a);
  for (std::size_t i = 0; i < n; ++i) a(i, i) += 0.5;
  return a;
}

Matrix<double> times(ConstView a, ConstView b, bool transpose_a = false) {
  Matrix<double> c(transpose_a ? a.cols : a.rows, b.cols);
  kernels::multiply(a, b, c, {.transpose_a = transpose_a});
  return c;
}

}  // namespace

TEST_CASE("Cholesky factors, solves and inverts, at any size within its capacity") {
  Random random(1);
  Cholesky cholesky(230);
  for (const std::size_t n : {175, 1, 230, 7, 8, 9, 64, 33}) {
    CAPTURE(n);
    const Matrix<double> a = positive_definite(n, random);
    Matrix<double> lower = a;
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = i + 1; j < n; ++j) lower(i, j) = std::nan("");
    }
    REQUIRE(cholesky.factor(lower));
    CHECK(largest_difference(times(cholesky.upper(), cholesky.upper(), true), a) < 1e-12);

    const Matrix<double> b = random_matrix(n, 1 + n % 29, random);
    Matrix<double> x = b;
    cholesky.solve_lower(x);
    CHECK(largest_difference(times(cholesky.inverse_lower(), b), x) < 1e-12);
    x = b;
    cholesky.solve(x);
    CHECK(largest_difference(times(a, x), b) < 1e-11);
    cholesky.inverse(lower);
    CHECK(largest_difference(times(lower, b), x) < 1e-11);
  }
}

TEST_CASE("Cholesky reports a matrix that is not positive definite, and recovers") {
  Random random(2);
  const Matrix<double> good = positive_definite(21, random);
  Cholesky cholesky(21);
  for (const double entry : {1e3, std::nan(""), HUGE_VAL}) {
    Matrix<double> bad = good;
    bad(20, 3) = entry;
    CHECK_FALSE(cholesky.factor(bad));
    REQUIRE(cholesky.factor(good));
    CHECK(largest_difference(times(cholesky.upper(), cholesky.upper(), true), good) < 1e-13);
  }
}

TEST_CASE("Cholesky makes no allocation, by a count that does see allocations") {
  Random random(3);
  Matrix<double> a = positive_definite(175, random);
  Matrix<double> b = random_matrix(175, 60, random);
  Cholesky cholesky(175);
  bool factored = false;
  CHECK(count_allocations([&] {
          factored = cholesky.factor(a);
          cholesky.solve(b);
          cholesky.inverse(a);
        }) == 0);
  CHECK(factored);
  CHECK(count_allocations([&] { cholesky = Cholesky(9); }) >= 2);
  CHECK(count_allocations([&] { symmetric_eigen(a); }) >= 3);
}

TEST_CASE("Eigenpairs come largest first, and agree with the determinant") {
  Random random(4);
  const Matrix<double> a = positive_definite(30, random);
  const SymmetricEigen eigen = symmetric_eigen(a);
  CHECK(std::is_sorted(eigen.values.rbegin(), eigen.values.rend()));
  Matrix<double> scaled = eigen.vectors;
  double log_determinant = 0;
  for (std::size_t i = 0; i < 30; ++i) {
    for (double& value : scaled.row(i)) value *= eigen.values[i];
    log_determinant += std::log(eigen.values[i]);
  }
  CHECK(largest_difference(times(eigen.vectors, scaled, true), a) < 1e-12);
  Cholesky cholesky(30);
  REQUIRE(cholesky.factor(a));
  CHECK(cholesky.log_determinant() == Approx(log_determinant).epsilon(1e-12));
}

TEST_CASE("Random numbers have the right moments, and a seed repeats them") {
  Random random(5);
  constexpr int kDraws = 20000;
  double uniform = 0;
  double normal = 0;
  double square = 0;
  for (int i = 0; i < kDraws; ++i) {
    uniform += random.uniform() / kDraws;
    const double draw = random.normal();
    normal += draw / kDraws;
    square += draw * draw / kDraws;
  }
  CHECK(uniform == Approx(0.5).margin(0.01));
  CHECK(normal == Approx(0).margin(0.03));
  CHECK(square == Approx(1).margin(0.04));
  CHECK(Random(7).bits() == Random(7).bits());
  CHECK(Random(7).bits() != Random(7, 1).bits());

  std::vector<int> order(20);
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> shuffled = order;
  random.shuffle(shuffled);
  CHECK(shuffled != order);
  CHECK(std::is_permutation(order.begin(), order.end(), shuffled.begin()));
}

}  // namespace ifc::testing
