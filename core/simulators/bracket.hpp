#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simulators/frontal_solver.hpp"

namespace ifc::simulators {

/// The stiffness of a unit bilinear square in plane stress, with E = 1.
ElementMatrix plane_stress_stiffness(double poisson_ratio);

/// A square of a grid with n + 1 nodes a row. Rows count downward, and node i has the unknowns
/// 2 i (rightward) and 2 i + 1 (upward).
Element grid_element(std::size_t row, std::size_t col, std::size_t n);

/// An L-shaped bracket in an n x n grid, clamped along its top and loaded on its right edge.
class Bracket {
 public:
  /// The unit load acts `drop` nodes below the arm's top, `angle` anticlockwise from downward.
  Bracket(std::size_t n, std::size_t drop, double angle);

  [[nodiscard]] const std::vector<Element>& elements() const { return elements_; }

  /// The work of the load, given one density for each element, and its derivatives by them.
  double compliance(std::span<const double> densities, std::span<double> sensitivities);

 private:
  ElementMatrix stiffness_;
  std::vector<Element> elements_;
  FrontalSolver solver_;
  std::vector<double> load_, displacements_, moduli_;
};

}  // namespace ifc::simulators
