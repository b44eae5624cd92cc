#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"

/// Integrals of shape functions over several cells of one type at once, with a cell in each lane.
/// As in dispatch.hpp, the arguments are plain data.
namespace ifc::kernels {

inline constexpr std::size_t kCellLanes = 8;
inline constexpr std::size_t kMaxCellNodes = 27;
inline constexpr std::size_t kMaxCutPlanes = 6;

/// A number for each cell of a batch.
struct alignas(kCellLanes * sizeof(double)) Lanes {
  double of[kCellLanes];
};

struct CellBatch {
  std::size_t cells;
  std::size_t dimensions;  ///< Of the cells, which lie in three.
  std::size_t nodes;
  const Lanes* positions;  ///< (nodes, 3)
};

/// The shape functions at some reference points.
struct CellSamples {
  std::size_t count;
  const double* values;  ///< (count, nodes), each times its point's weight.
  const double* slopes;  ///< (count, nodes, 3)
};

/// A quadrature rule on a simplex. Each point has four barycentric coordinates, and then a weight.
/// The weights sum to 1.
struct SimplexRule {
  std::size_t count;
  const double* points;
};

/// A reference cell, divided into simplices whose corners are among some points.
struct CellLattice {
  std::size_t points;
  const double* values;  ///< Of the shape functions, (points, nodes).
  std::size_t simplices;
  const std::uint32_t* corners;  ///< (simplices, 4)
  /// With 0, a shape function is linear in each simplex. Otherwise the points fill a cube, first
  /// axis fastest, and it is the polynomial of this degree along each axis that passes through
  /// them.
  std::size_t degree;
  /// For that polynomial: on a simplex, and on a section of one.
  SimplexRule rule, section_rule;
};

/// A cell is kept where the heights a . (x - its first node) + b are all negative. In a section,
/// the first height is zero instead, and its a is a unit vector.
struct CutPlanes {
  std::size_t count;
  const Lanes* coefficients;  ///< (count, 4): a and b.
  bool is_section;
};

/// For each point of a lattice.
inline constexpr std::size_t kCutScratch = 5 + kMaxCutPlanes;

template <InstructionSet>
struct CellSimd {
  /// Fills `weights`, (nodes).
  static void integrate(const CellBatch& batch, const CellSamples& samples, Lanes* weights);
  /// The largest squared change of a tangent from the first sample to another, over its square.
  static void measure_distortions(const CellBatch& batch, const CellSamples& samples,
                                  Lanes& squares);
  /// Over the straight simplices: `kept` of what the planes keep, and `all` of the whole. Each is
  /// (nodes).
  static void integrate_cut(const CellBatch& batch, const CellLattice& lattice,
                            const CutPlanes& planes, Lanes* scratch, Lanes* kept, Lanes* all);
};

/// Calls call(CellSimd<the widest set>{}).
template <class Call>
void on_cell_simd(const Call& call) {
  on_instruction_set(widest_instruction_set(),
                     [&]<InstructionSet Set>(Simd<Set>) { call(CellSimd<Set>{}); });
}

}  // namespace ifc::kernels
