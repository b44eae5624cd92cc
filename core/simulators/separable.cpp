#include "simulators/separable.hpp"

#include <cmath>
#include <numbers>

#include "simulators/wide_loops.hpp"

namespace ifc::simulators {
namespace {

IFC_WIDE_LOOPS void sweep_columns(ConstView inverse_pivots, View b) {
  for (std::size_t j = 0; j < b.cols; ++j) b(0, j) *= inverse_pivots(0, j);
  for (std::size_t i = 1; i < b.rows; ++i) {
    double* __restrict row = b.row(i);
    const double* above = b.row(i - 1);
    const double* inverse = inverse_pivots.row(i);
    for (std::size_t j = 0; j < b.cols; ++j) row[j] = (row[j] + above[j]) * inverse[j];
  }
  for (std::size_t i = b.rows - 1; i-- > 0;) {
    double* __restrict row = b.row(i);
    const double* below = b.row(i + 1);
    const double* inverse = inverse_pivots.row(i);
    for (std::size_t j = 0; j < b.cols; ++j) row[j] += below[j] * inverse[j];
  }
}

}  // namespace

Waves::Waves(std::size_t size, Ends ends)
    : analysis(size, size), synthesis(size, size), eigenvalues(size) {
  const std::size_t cells = ends == Ends::zero_at_node ? size + 1 : size;
  // Every angle is a whole multiple of pi / (2 cells).
  std::vector<double> sine(4 * cells);
  for (std::size_t i = 0; i < sine.size(); ++i) {
    sine[i] = std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(2 * cells));
  }
  const std::size_t first_position = ends == Ends::zero_at_node ? 2 : 1;  // In half cells.
  const std::size_t phase = ends == Ends::zero_slope ? cells : 0;
  for (std::size_t k = 0; k < size; ++k) {
    const std::size_t number = ends == Ends::zero_slope ? k : k + 1;
    const double weight = number % cells == 0 ? 1 : 2;
    const double amplitude = std::sqrt(weight / static_cast<double>(cells));
    eigenvalues[k] = 4 * sine[number] * sine[number];
    std::size_t angle = number * first_position + phase;
    for (std::size_t j = 0; j < size; ++j, angle += 2 * number) {
      if (angle >= sine.size()) angle -= sine.size();
      analysis(j, k) = synthesis(k, j) = amplitude * sine[angle];
    }
  }
}

ColumnSolver::ColumnSolver(std::size_t rows, Ends ends, const std::vector<double>& eigenvalues,
                           double shift)
    : inverse_pivots_(rows, eigenvalues.size()) {
  double end_term = 0;
  if (ends != Ends::zero_at_node) end_term = ends == Ends::zero_at_face ? 1 : -1;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t k = 0; k < eigenvalues.size(); ++k) {
      const bool pinned = ends == Ends::zero_slope && shift + eigenvalues[k] == 0;
      double pivot = 2 + shift + eigenvalues[k];
      if (i == 0 && !pinned) pivot += end_term;
      if (i + 1 == rows) pivot += end_term;
      if (i > 0) pivot -= inverse_pivots_(i - 1, k);
      inverse_pivots_(i, k) = 1 / pivot;
    }
  }
}

void ColumnSolver::solve(View b) const { sweep_columns(inverse_pivots_, b); }

}  // namespace ifc::simulators
