#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "numerics/matrix.hpp"

namespace ifc::simulators {

constexpr std::size_t kElementUnknowns = 8;
using ElementMatrix = std::array<std::array<double, kElementUnknowns>, kElementUnknowns>;

/// One square of a regular grid.
struct Element {
  std::size_t row = 0;
  std::size_t col = 0;
  std::array<std::size_t, kElementUnknowns> unknowns{};
};

/// Solves K u = f, where K sums one matrix scaled element by element, by multifrontal Cholesky
/// factorisation in nested-dissection order: O(n^3) on an n x n grid, where a band takes O(n^4).
/// The constructor does all the work that does not depend on the scales.
class FrontalSolver {
 public:
  /// Unknowns that are `fixed`, or that belong to no element, are held at zero.
  FrontalSolver(const std::vector<Element>& elements, const ElementMatrix& matrix,
                const std::vector<bool>& fixed);

  /// A matrix that is not positive definite gives NaN.
  void solve(std::span<const double> scales, std::span<const double> load, std::span<double> u);

 private:
  /// Neighbouring columns of a front's update that stay neighbours in its parent.
  struct Run {
    std::size_t from, to, length;
  };
  /// Where an element's unknowns lie in its front.
  struct Placement {
    std::size_t element;
    std::array<std::size_t, kElementUnknowns> columns;
  };
  /// The dense system of a patch of elements. Its columns are the unknowns inside the patch,
  /// which it eliminates, then those on the patch's rim, and last the load.
  struct Front {
    std::vector<std::size_t> unknowns;
    std::size_t pivots = 0;
    std::vector<Placement> elements;    ///< Of a leaf.
    std::vector<std::size_t> children;  ///< Of any other front.
    std::vector<Run> runs;
    std::size_t slot = 0;  ///< Which buffer holds its update until the parent takes it.
    Matrix<> factor;       ///< The pivots' rows of the upper Cholesky factor.
  };
  struct Analysis;

  std::size_t dissect(std::span<std::size_t> patch, std::size_t slot, Analysis& analysis);
  void lay_out(Front& front, const Analysis& analysis);
  View update(const Front& front);
  void eliminate(Front& front, std::span<const double> scales, std::span<const double> load);
  void add_elements(Front& front, std::span<const double> scales);
  void substitute(const Front& front, std::span<double> u);

  ElementMatrix matrix_;
  std::vector<Front> fronts_;  ///< Children before their parents.
  std::vector<AlignedVector<double>> updates_;
  std::vector<double> gathered_;
};

}  // namespace ifc::simulators
