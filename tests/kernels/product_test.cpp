#include <array>
#include <catch2/catch.hpp>
#include <limits>

#include "kernels/each_instruction_set.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

using kernels::Product;
using kernels::Triangle;

bool inside(Triangle triangle, std::size_t i, std::size_t j) {
  return triangle == Triangle::full || (triangle == Triangle::lower ? j <= i : j >= i);
}

/// A view that is misaligned, has a wider stride, and ends where its allocation does.
template <class T>
MatrixView<T> inset(Matrix<T>& padded) {
  return padded.view().block(1, 3, padded.rows() - 1, padded.cols() - 3);
}

template <class T>
Matrix<T> padded_operand(std::size_t rows, std::size_t cols, bool transposed, Triangle shape,
                         Random& random) {
  Matrix<T> padded =
      random_matrix<T>((transposed ? cols : rows) + 1, (transposed ? rows : cols) + 3, random);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      if (!inside(shape, i, j)) inset(padded)(transposed ? j : i, transposed ? i : j) = 0;
    }
  }
  return padded;
}

template <class T>
void check_product(std::size_t rows, std::size_t depth, std::size_t cols, const Product& how,
                   Random& random) {
  CAPTURE(rows, depth, cols, sizeof(T), how.transpose_a, how.transpose_b, how.beta, how.result,
          how.a_shape, how.b_shape);
  Matrix<T> padded_a = padded_operand<T>(rows, depth, how.transpose_a, how.a_shape, random);
  Matrix<T> padded_b = padded_operand<T>(depth, cols, how.transpose_b, how.b_shape, random);
  const MatrixView<T> a = inset(padded_a);
  const MatrixView<T> b = inset(padded_b);
  Matrix<T> before = random_matrix<T>(rows + 1, cols + 3, random);
  Matrix<double> expected(before.view());
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < depth; ++k) {
        sum += double{how.transpose_a ? a(k, i) : a(i, k)} * (how.transpose_b ? b(j, k) : b(k, j));
      }
      expected(i + 1, j + 3) = how.alpha * sum + how.beta * before(i + 1, j + 3);
      if (how.beta == 0) before(i + 1, j + 3) = std::numeric_limits<T>::quiet_NaN();
    }
  }

  on_each_instruction_set([&](auto simd) {
    Matrix<T> c = before;
    simd.multiply(a, b, inset(c), how);
    Matrix<double> actual(c.view());
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < cols; ++j) {
        if (!inside(how.result, i, j)) actual(i + 1, j + 3) = expected(i + 1, j + 3);
      }
    }
    REQUIRE(largest_difference(actual, expected) <=
            2 * static_cast<double>(depth + 4) * std::numeric_limits<T>::epsilon());
  });
}

}  // namespace

TEST_CASE("Products of random shapes match a scalar loop, and write nowhere else") {
  Random random(1);
  constexpr std::array kTriangles{Triangle::full, Triangle::full, Triangle::lower, Triangle::upper};
  for (int trial = 0; trial < 400; ++trial) {
    const Product how{.transpose_a = random.below(2) == 0,
                      .transpose_b = random.below(2) == 0,
                      .alpha = random.uniform(-1, 1),
                      .beta = random.below(2) == 0 ? 0 : random.uniform(-1, 1),
                      .result = kTriangles[random.below(4)],
                      .a_shape = kTriangles[random.below(4)],
                      .b_shape = kTriangles[random.below(4)]};
    const std::size_t rows = 1 + (trial % 5 == 0 ? 0 : random.below(45));
    const std::size_t depth = 1 + random.below(trial % 16 < 2 ? 420 : 30);
    const std::size_t cols = 1 + random.below(70);
    (trial % 2 == 0 ? check_product<double> : check_product<float>)(rows, depth, cols, how, random);
  }
}

TEST_CASE("Products larger than the kernel's blocks match a scalar loop") {
  Random random(2);
  check_product<double>(401, 3, 29, {}, random);
  check_product<float>(1, 7, 10001, {.beta = 1}, random);
  check_product<double>(1, 200, 5003, {}, random);
  for (const Triangle shape : {Triangle::lower, Triangle::upper}) {
    check_product<double>(210, 210, 9, {.a_shape = shape}, random);
    check_product<double>(9, 210, 210, {.transpose_b = true, .b_shape = shape}, random);
    check_product<double>(400, 2, 400, {.result = shape}, random);
  }
}

TEST_CASE("A product over no terms only scales its result") {
  Matrix<double> c(3, 5);
  c.fill(2);
  kernels::multiply(ConstView{c.data(), 3, 0}, ConstView{c.data(), 0, 5}, c, {.beta = 0.5});
  CHECK(c(0, 0) == 1);
  CHECK(c(2, 4) == 1);
}

TEST_CASE("Splitting a product into blocks changes no bit") {
  Random random(3);
  const Matrix<double> a = random_matrix(43, 250, random);
  const Matrix<double> b = random_matrix(250, 131, random);
  const Matrix<double> start = random_matrix(43, 131, random);
  const Product how{.alpha = 0.3, .beta = 0.7};
  on_each_instruction_set([&](auto simd) {
    Matrix<double> whole = start;
    Matrix<double> pieces = start;
    simd.multiply(a.view(), b.view(), whole.view(), how);
    for (const auto& [row, rows] : {std::pair{0, 1}, {1, 5}, {6, 37}}) {
      for (const auto& [col, cols] : {std::pair{0, 13}, {13, 118}}) {
        simd.multiply(a.view().row_range(row, rows), b.view().col_range(col, cols),
                      pieces.view().block(row, col, rows, cols), how);
      }
    }
    CHECK(largest_difference(whole, pieces) == 0);
  });
}

TEST_CASE("Gram matrices are whole, and transposes exact") {
  Random random(4);
  for (const std::size_t n : {1, 7, 8, 29}) {
    const Matrix<double> a = random_matrix(n, 19, random);
    Matrix<double> flipped(19, n);
    on_each_instruction_set([&](auto simd) {
      flipped.fill(0);
      simd.transpose(a, flipped);
      for (std::size_t i = 0; i < a.size(); ++i) REQUIRE(flipped(i % 19, i / 19) == a.data()[i]);
    });
    Matrix<double> expected(n, n);
    Matrix<double> of_rows(n, n);
    Matrix<double> of_columns(n, n);
    kernels::multiply(a, flipped, expected);
    kernels::gram_of_rows(a, of_rows);
    kernels::gram_of_columns(flipped, of_columns);
    CHECK(largest_difference(of_rows, expected) == 0);
    CHECK(largest_difference(of_columns, expected) == 0);
  }
}

TEST_CASE("Substitution undoes a product with a small triangle") {
  Random random(5);
  for (std::size_t n = 1; n <= kernels::kSubstitutionRows; ++n) {
    Matrix<double> padded = padded_operand<double>(n, n, false, Triangle::upper, random);
    const View upper = inset(padded);
    for (std::size_t i = 0; i < n; ++i) upper(i, i) += 3;
    const Matrix<double> x = random_matrix(n, 19, random);
    for (const bool transposed : {false, true}) {
      on_each_instruction_set([&](auto simd) {
        Matrix<double> b(n, 19);
        kernels::multiply(upper, x, b, {.transpose_a = transposed});
        simd.substitute(upper, b, transposed);
        CHECK(largest_difference(b, x) < 1e-14);
      });
    }
  }
}

}  // namespace ifc::testing
