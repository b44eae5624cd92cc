#include <catch2/catch.hpp>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/each_instruction_set.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {

TEST_CASE("tanh and exp match the C library to a few roundings") {
  Random random(1);
  std::vector<double> x(4001);
  for (double& value : x) value = random.uniform(-1, 1) * std::pow(10, random.uniform(-9, 2.85));
  on_each_instruction_set([&](auto simd) {
    std::vector<double> tanh(x.size());
    std::vector<double> exp(x.size());
    simd.tanh(x.data(), tanh.data(), x.size());
    simd.exp(x.data(), exp.data(), x.size());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      wrong += !(std::abs(tanh[i] / std::tanh(x[i]) - 1) < 2e-15);
      wrong += !(std::abs(exp[i] / std::exp(x[i]) - 1) < 1e-15);
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("tanh and exp saturate, and pass NaN on") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> x{-kInfinity, -1e4, 0, 709.7, 1e4, kInfinity, std::nan("")};
  on_each_instruction_set([&](auto simd) {
    std::vector<double> y(x.size());
    simd.tanh(x.data(), y.data(), x.size());
    CHECK(std::vector(y.begin(), y.end() - 1) == std::vector<double>{-1, -1, 0, 1, 1, 1});
    CHECK(std::isnan(y.back()));
    simd.exp(x.data(), y.data(), x.size());
    CHECK(std::vector(y.begin(), y.begin() + 3) == std::vector<double>{0, 0, 1});
    CHECK(y[3] == Approx(std::exp(709.7)).epsilon(1e-14));
    CHECK((y[4] == kInfinity && y[5] == kInfinity && std::isnan(y[6])));
  });
}

TEST_CASE("Vector kernels match scalar loops at every length") {
  Random random(2);
  for (std::size_t n = 0; n <= 70; ++n) {
    CAPTURE(n);
    const Matrix<double> in = random_matrix(2, n, random);
    const double* x = in.data();
    const double* y = x + n;
    // The last column must stay as it is.
    const Matrix<double> start = random_matrix(8, n + 1, random);
    Matrix<double> before = start;
    for (double& square : before.row(5)) square = std::abs(square);
    Matrix<double> expected = before;
    double dot = 0;
    for (std::size_t i = 0; i < n; ++i) {
      dot += x[i] * y[i];
      expected(0, i) = 0.3 * x[i] - 2 * y[i];
      expected(1, i) = x[i] * y[i];
      expected(2, i) += 0.3 * x[i] * y[i];
      expected(3, i) *= 1 - x[i] * x[i];
      expected(4, i) = 0.9 * expected(4, i) + 0.1 * x[i];
      expected(5, i) = 0.8 * expected(5, i) + 0.2 * x[i] * x[i];
      expected(7, i) = std::sqrt(before(5, i));
      expected(6, i) -= 0.01 * expected(4, i) / (std::sqrt(expected(5, i)) + 1e-3);
    }
    on_each_instruction_set([&](auto simd) {
      Matrix<double> actual = before;
      const View out = actual;
      simd.combine(0.3, x, -2, y, out.row(0), n);
      simd.multiply_entries(x, y, out.row(1), n);
      simd.add_entry_products(0.3, x, y, out.row(2), n);
      simd.tanh_backward(x, out.row(3), n);
      simd.sqrt(out.row(5), out.row(7), n);
      simd.adam({0.9, 0.8, 0.01, 1e-3}, x, out.row(4), out.row(5), out.row(6), n);
      // Entries reach 2.3, where a unit in the last place is 4.4e-16. Either side may fuse its
      // multiply-adds or not, which parts them by up to two units.
      CHECK(largest_difference(actual, expected) < 2e-15);
      CHECK(simd.dot(x, y, n) == Approx(dot).epsilon(0).margin(1e-14));
    });
  }
}

TEST_CASE("A dense layer and a sum of rows match scalar loops") {
  Random random(3);
  const std::size_t rows = GENERATE(1, 37);
  const std::size_t padding = GENERATE(0, 3);
  const Matrix<double> x = random_matrix(rows, 11, random);
  const Matrix<double> weights = random_matrix(11, 21, random);
  const Matrix<double> bias = random_matrix(1, 21, random);
  Matrix<double> expected(rows, 21);
  Matrix<double> expected_sums = bias;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < 21; ++j) {
      double sum = bias(0, j);
      for (std::size_t k = 0; k < 11; ++k) sum += x(i, k) * weights(k, j);
      expected(i, j) = std::tanh(sum);
      expected_sums(0, j) += expected(i, j);
    }
  }
  on_each_instruction_set([&](auto simd) {
    Matrix<double> storage(rows, 21 + padding);
    const View y = storage.view().col_range(0, 21);
    simd.dense(x, weights, bias.data(), y, kernels::Activation::tanh);
    CHECK(largest_difference(y, expected) < 1e-14);
    Matrix<double> sums = bias;
    simd.add_rows(y, sums.data());
    CHECK(largest_difference(sums, expected_sums) < 1e-13);
  });
}

TEST_CASE("Restoring units matches a scalar loop, alone and within a product") {
  constexpr std::size_t kNodes = 4711;
  const std::size_t runs = GENERATE(1, 9);
  const std::size_t depth = GENERATE(3, 200);
  Random random(5);
  const Matrix<double> mean = random_matrix(1, kNodes, random);
  const Matrix<float> weight = random_matrix<float>(1, kNodes, random);
  const Matrix<float> scores = random_matrix<float>(runs, depth, random);
  const Matrix<float> basis = random_matrix<float>(depth, kNodes, random);
  Matrix<float> fields(runs, kNodes);
  kernels::multiply(scores, basis, fields);
  Matrix<double> expected(runs, kNodes);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::size_t j = i % kNodes;
    expected.data()[i] = 2 * mean(0, j) + 0.3 * (weight(0, j) * fields.data()[i]);
  }
  const kernels::Units units{2, mean.data(), 0.3, weight.data()};
  on_each_instruction_set([&](auto simd) {
    Matrix<double> wide(1, kNodes);
    Matrix<float> narrow(runs, kNodes);
    simd.restore_units(units, fields.data(), wide.data(), kNodes);
    simd.multiply_in_units(scores, basis, units, narrow);
    CHECK(largest_difference(wide, expected) < 1e-14);

    Matrix<float> panels(depth, 2 * kernels::kPanelMultiple);
    Matrix<float> single(1, panels.cols());
    simd.pack_panels(basis.view().col_range(0, panels.cols()), panels.data());
    simd.multiply_panels_in_units(scores.data(), depth, panels.data(), units, single.data(),
                                  single.size());
    CHECK(largest_difference(Matrix<double>(single.view()), expected) < 1e-5);
    CHECK(largest_difference(Matrix<double>(narrow.view()), expected) < 1e-5);
  });
}

TEST_CASE("A cubic table, its gradients and a float dot product match scalar loops") {
  constexpr std::size_t kCount = 103;
  constexpr std::size_t kIntervals = 6;
  Random random(4);
  const Matrix<float> cubics = random_matrix<float>(kIntervals, 4, random);
  const kernels::CubicTable table{cubics.data(), kIntervals, -0.75F, 4};
  const Matrix<float> x = random_matrix<float>(1, kCount, random);
  const Matrix<float> pull = random_matrix<float>(1, kCount, random);
  Matrix<double> expected(2, kCount);
  Matrix<double> expected_moments(kIntervals, 4);
  double dot = 0;
  for (std::size_t i = 0; i < kCount; ++i) {
    const double place = (x(0, i) + 0.75) * 4;
    const auto interval = static_cast<std::size_t>(std::clamp(place, 0.0, kIntervals - 1.0));
    const double t = place - static_cast<double>(interval);
    for (int power = 0; power < 4; ++power) {
      expected(0, i) += cubics(interval, power) * std::pow(t, power);
      expected(1, i) += pull(0, i) * 4.0 * power * cubics(interval, power) * std::pow(t, power - 1);
      expected_moments(interval, power) += pull(0, i) * std::pow(t, power);
    }
    dot += x(0, i) * pull(0, i);
  }
  on_each_instruction_set([&](auto simd) {
    Matrix<float> actual(2, kCount);
    Matrix<float> copies(kIntervals * kernels::kTableGradientCopies, 4);
    simd.look_up(table, x.data(), actual.data(), kCount);
    simd.look_up_backward(table, x.data(), pull.data(), &actual(1, 0), copies.data(), kCount);
    CHECK(largest_difference(Matrix<double>(actual.view()), expected) < 1e-4);
    Matrix<double> moments(kIntervals, 4);
    for (std::size_t i = 0; i < copies.size(); ++i) {
      moments(i / 4 / kernels::kTableGradientCopies, i % 4) += copies.data()[i];
    }
    CHECK(largest_difference(moments, expected_moments) < 1e-4);
    CHECK(simd.dot(x.data(), pull.data(), kCount) == Approx(dot).margin(1e-5));

    const float undefined = std::nanf("");
    simd.look_up(table, &undefined, actual.data(), 1);
    CHECK(std::isnan(actual(0, 0)));
  });
}

}  // namespace ifc::testing
