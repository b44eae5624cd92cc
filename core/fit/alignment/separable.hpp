#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"
#include "space/lattice.hpp"

// Linear maps between lattices that act along one axis at a time.
namespace ifc {

/// A matrix for each axis, (to, from).
using Factors = std::vector<Matrix<double>>;
/// How often to differentiate along each axis: at most twice.
using Orders = std::array<int, 3>;

/// From the coefficients of a spline to its values, or derivatives, at another lattice's knots.
/// Beyond its box, the spline goes on straight.
Factors spline_factors(const Lattice& spline, const Lattice& at, const Orders& orders = {});

/// From values at knots to those at as many knots or fewer, under a Gaussian blur.
Factors blur_factors(const Lattice& from, const Lattice& to, double blur);

/// From the coefficients of a spline to those of the nearest one on another lattice.
Factors refit_factors(const Lattice& from, const Lattice& to);

/// The Kronecker product of some factors, for a batch of arrays. Only the constructor allocates.
class Separable {
 public:
  Separable(const Factors& factors, std::size_t batch);

  /// From (from, batch) to (batch, to).
  void apply(const float* source, float* target);
  /// Adds its transpose's: from (batch, to) to (from, batch).
  void add_adjoint(const float* source, float* target);

 private:
  std::vector<Matrix<float>> factors_;
  std::vector<std::size_t> sizes_;  ///< Of the array before each factor, and after the last.
  std::array<std::vector<float>, 2> scratch_;
};

/// Where a map, (axes, coefficients), takes another lattice's knots: (axes, knots).
Matrix<float> mapped_knots(const Lattice& map, const float* coefficients, const Lattice& at);

/// The sum over the points of  b b^T x W, where b is the point's row of the factors' product, and W
/// its weights: a matrix over the axes. `weights` is (axes^2, points), and the result's rows are
/// (coefficients, axes).
Matrix<double> weighted_gram(const Factors& factors, ConstFloatView weights);

}  // namespace ifc
