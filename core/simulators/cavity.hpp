#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/matrix.hpp"
#include "simulators/separable.hpp"

namespace ifc::simulators {

/// The speed of each wall along itself, towards +x or +y.
struct WallSpeeds {
  double top = 0;
  double bottom = 0;
  double left = 0;
  double right = 0;
};

/// Incompressible flow in the unit square from rest, on a staggered grid of n x n cells: explicit
/// convection, implicit viscosity, then Chorin's projection. Arrays are indexed (x, y).
class Cavity {
 public:
  Cavity(std::size_t n, double reynolds, const WallSpeeds& walls, double time_step);

  /// Throws an Error once the flow outruns the time step.
  void step();

  /// u at (i, j + 1/2) and v at (i + 1/2, j), in cells, walls included.
  [[nodiscard]] double u(std::size_t i, std::size_t j) const { return u_(i + 1, j); }
  [[nodiscard]] double v(std::size_t i, std::size_t j) const { return v_(i + 1, j); }
  /// The last projection's potential at the cell centres, zero in cell (0, 0).
  void potential(std::span<double> field) const;

 private:
  void convect();
  void diffuse();
  void project();

  std::size_t n_;
  WallSpeeds walls_;
  double courant_;    // dt / h
  double diffusion_;  // dt / (Re h^2)
  double fastest_ = 0;

  Waves u_waves_, v_waves_, potential_waves_;
  Matrix<> u_to_potential_waves_;
  // v's waves, with a zero for the wall and one for the constant wave, so that wave k of v
  // differentiates into slopes_[k] times wave k of the potential.
  Matrix<> v_analysis_, v_synthesis_;
  std::vector<double> slopes_;
  ColumnSolver u_solver_, v_solver_, potential_solver_;

  // Row 0 is padding. Rows have n entries, so v's top wall is the next row's bottom wall: zero.
  Matrix<> u_, v_;
  Matrix<> u_work_, v_work_, u_amplitudes_, v_amplitudes_, potential_amplitudes_;
  std::vector<double> column_speeds_;
};

}  // namespace ifc::simulators
