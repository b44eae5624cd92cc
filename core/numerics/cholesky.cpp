#include "numerics/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "kernels/kernels.hpp"

// Everything works on bands of rows of U = L^T. A band is updated by one product with the bands
// before it, whose rows are contiguous vectors, and finished by one substitution.
namespace ifc {
namespace {

using kernels::Triangle;

constexpr std::size_t kBand = kernels::kSubstitutionRows;

std::size_t whole_bands(std::size_t size) { return (size + kBand - 1) / kBand * kBand; }

/// Rows an odd number of cache lines apart spread over all the cache's sets.
std::size_t cholesky_stride(std::size_t size) { return whole_bands(size) | kBand; }

bool factor_diagonal_block(View block) {
  const std::size_t n = block.rows;
  for (std::size_t i = 0; i < n; ++i) {
    double* row = block.row(i);
    const double pivot = row[i];
    if (!(pivot > 0 && std::isfinite(pivot))) return false;
    const double reciprocal = 1 / pivot;
    for (std::size_t below = i + 1; below < n; ++below) {
      const double multiple = row[below] * reciprocal;
      for (std::size_t j = below; j < n; ++j) block(below, j) -= multiple * row[j];
    }
    const double scale = std::sqrt(pivot) * reciprocal;
    for (std::size_t j = 0; j < n; ++j) row[j] = j < i ? 0 : row[j] * scale;
  }
  return true;
}

}  // namespace

void solve_transposed(ConstView upper, View b) {
  for (std::size_t first = 0; first < upper.rows; first += kBand) {
    const std::size_t rows = std::min(kBand, upper.rows - first);
    kernels::multiply(upper.block(0, first, first, rows), b.row_range(0, first),
                      b.row_range(first, rows), {.transpose_a = true, .alpha = -1, .beta = 1});
    kernels::substitute(upper.block(first, first, rows, rows), b.row_range(first, rows), true);
  }
}

void solve_upper(ConstView u, View b) {
  for (std::size_t end = u.rows; end > 0;) {
    const std::size_t first = whole_bands(end) - kBand;
    const std::size_t rows = end - first;
    if (end < u.rows) {
      kernels::multiply(u.block(first, end, rows, u.rows - end), b.row_range(end, u.rows - end),
                        b.row_range(first, rows), {.alpha = -1, .beta = 1});
    }
    kernels::substitute(u.block(first, first, rows, rows), b.row_range(first, rows), false);
    end = first;
  }
}

Cholesky::Cholesky(std::size_t capacity, bool inverts)
    : upper_(capacity, cholesky_stride(capacity)),
      inverse_lower_(inverts ? capacity : 0, cholesky_stride(capacity)) {}

bool Cholesky::factor(ConstView a) {
  size_ = a.rows;
  inverted_ = false;
  const View u = upper_.view();
  const std::size_t padded = whole_bands(size_);
  for (std::size_t first = 0; first < size_; first += kBand) {
    const std::size_t rows = std::min(kBand, size_ - first);
    const std::size_t end = first + rows;
    kernels::transpose(a.block(first, first, size_ - first, rows),
                       u.block(first, first, rows, size_ - first));
    fill(u.block(first, size_, rows, padded - size_), 0);
    kernels::multiply(u.block(0, first, first, rows), u.block(0, first, first, padded - first),
                      u.block(first, first, rows, padded - first),
                      {.transpose_a = true, .alpha = -1, .beta = 1});
    const View diagonal = u.block(first, first, rows, rows);
    if (!factor_diagonal_block(diagonal)) return false;
    kernels::substitute(diagonal, u.block(first, end, rows, padded - end), true);
  }
  return true;
}

std::optional<double> Cholesky::factor_with_ridge(View a, double absolute, double relative) {
  double added = 0;
  for (int attempt = 0; attempt < 12; ++attempt, absolute *= 10, relative *= 10) {
    for (std::size_t i = 0; i < a.rows; ++i) a(i, i) += absolute + relative * a(i, i);
    added += absolute;
    if (factor(a)) return added;
  }
  return std::nullopt;
}

double Cholesky::factor_or_fail(View a, double absolute, double relative) {
  const std::optional<double> added = factor_with_ridge(a, absolute, relative);
  if (!added) fail("the fit broke down: a covariance is not finite");
  return *added;
}

double Cholesky::log_determinant() const {
  double sum = 0;
  for (std::size_t i = 0; i < size_; ++i) sum += std::log(upper_(i, i));
  return 2 * sum;
}

void Cholesky::solve(View b) const {
  solve_lower(b);
  solve_upper(b);
}

void Cholesky::solve_rows(View b) const {
  const ConstView u = upper();
  for (std::size_t first = 0; first < b.cols; first += kBand) {
    const std::size_t end = std::min(first + kBand, b.cols);
    for (std::size_t i = first; i < end; ++i) {
      const double reciprocal = 1 / u(i, i);
      for (std::size_t n = 0; n < b.rows; ++n) {
        double* row = b.row(n);
        const double value = row[i] *= reciprocal;
        for (std::size_t j = i + 1; j < end; ++j) row[j] -= value * u(i, j);
      }
    }
    if (end == b.cols) break;
    kernels::multiply(b.col_range(first, kBand), u.block(first, end, kBand, b.cols - end),
                      b.col_range(end, b.cols - end), {.alpha = -1, .beta = 1});
  }
}

ConstView Cholesky::inverse_lower() {
  const ConstView u = upper();
  const View w = inverse_lower_.view().block(0, 0, size_, size_);
  if (inverted_) return w;
  for (std::size_t first = 0; first < size_; first += kBand) {
    const std::size_t rows = std::min(kBand, size_ - first);
    kernels::multiply(u.block(0, first, first, rows), w.block(0, 0, first, first),
                      w.block(first, 0, rows, first),
                      {.transpose_a = true, .alpha = -1, .b_shape = Triangle::lower});
    for (std::size_t i = first; i < first + rows; ++i) {
      for (std::size_t j = first; j < first + rows; ++j) w(i, j) = i == j ? 1 : 0;
    }
    kernels::substitute(u.block(first, first, rows, rows), w.block(first, 0, rows, first + rows),
                        true);
  }
  inverted_ = true;
  return w;
}

void Cholesky::inverse(View result) {
  const ConstView w = inverse_lower();
  kernels::multiply(w, w, result,
                    {.transpose_a = true,
                     .result = Triangle::lower,
                     .a_shape = Triangle::upper,
                     .b_shape = Triangle::lower});
  kernels::mirror_lower(result);
}

}  // namespace ifc
