#pragma once

#include "kernels/simd/cells.hpp"

// Clipping without a branch for any one lane. Sort a simplex's corners by height, and let p be
// where the edge from the lowest to the highest crosses the plane, a share t along it. What is kept
// is the cone from p over what is kept of the face without the highest corner, and likewise of the
// face without the lowest. Those two cones are t and 1 - t of the simplex. A section recurs in the
// same way, down to the one edge between neighbouring heights that crosses.
namespace ifc::kernels::IFC_SIMD {

IFC_INLINE bool any_nonzero(Doubles x) {
#if defined(__AVX512F__)
  return _mm512_cmp_pd_mask(x, Doubles{}, _CMP_NEQ_OQ) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_pd(_mm256_cmp_pd(x, Doubles{}, _CMP_NEQ_OQ)) != 0;
#else
  return x[0] != 0 || x[1] != 0;
#endif
}

/// Where an edge's height passes zero, or else its upper end if all of it is below.
struct Crossing {
  IFC_INLINE Crossing(Doubles low, Doubles high) {
    const Doubles depth = higher_of(-low, Doubles{});
    const Doubles rise = higher_of(high, Doubles{});
    per_height = 1 / higher_of(depth + rise, splat(1e-300));
    to_high = depth * per_height;
    to_low = rise * per_height;
  }
  Crossing() = default;

  Doubles to_high, to_low;  ///< Its barycentric coordinates: t and 1 - t.
  Doubles per_height;
};

template <class Mask>
IFC_INLINE void swap_where(Mask mask, Doubles& a, Doubles& b) {
  const Doubles first = mask ? b : a;
  b = mask ? a : b;
  a = first;
}

/// The pairs of places that sort four items. The first sorts two, and the first three sort three.
inline constexpr size_t kSortingPairs[6][2] = {{0, 1}, {1, 2}, {0, 1}, {2, 3}, {1, 2}, {0, 1}};

/// The integrals of the barycentric coordinates over what one plane keeps of a simplex of this
/// size. For a section, `size` is that times the slope of the height. The heights are used up.
template <size_t Corners, bool kSection>
IFC_INLINE void kept_moments(Doubles (&heights)[Corners], Doubles size,
                             Doubles (&moments)[Corners]) {
  constexpr size_t kSwaps = Corners * (Corners - 1) / 2;
  constexpr size_t kLast = Corners - 1;
  constexpr Doubles kZero{};
  decltype(size < kZero) swaps[kSwaps];
  IFC_UNROLL
  for (size_t s = 0; s < kSwaps; ++s) {
    Doubles& a = heights[kSortingPairs[s][0]];
    Doubles& b = heights[kSortingPairs[s][1]];
    swap_where(swaps[s] = b < a, a, b);
  }
  // These are by the length and the start of a run of corners, which is a face.
  Crossing crossings[Corners][Corners];
  Doubles kept[Corners][Corners];
  Doubles sizes[Corners][Corners] = {};
  IFC_UNROLL
  for (size_t i = 0; i < Corners; ++i) {
    kept[0][i] = heights[i] < 0 ? splat(1.0) : kZero;
    moments[i] = kZero;
  }
  IFC_UNROLL
  for (size_t length = 1; length < Corners; ++length) {
    IFC_UNROLL
    for (size_t i = 0; i + length < Corners; ++i) {
      const Crossing& p = crossings[length][i] = {heights[i], heights[i + length]};
      const Doubles* faces = &kept[length - 1][i];
      kept[length][i] = kSection && length == 1 ? (faces[0] - faces[1]) * p.per_height
                                                : p.to_high * faces[0] + p.to_low * faces[1];
    }
  }
  // Each corner of a piece takes an equal share of it.
  sizes[kLast][0] = kSection ? size : size * (1.0 / Corners);
  IFC_UNROLL
  for (size_t length = kLast; length > 0; --length) {
    IFC_UNROLL
    for (size_t i = 0; i + length < Corners; ++i) {
      const Crossing& p = crossings[length][i];
      const Doubles low = p.to_low * sizes[length][i];
      const Doubles high = p.to_high * sizes[length][i];
      moments[i] += low * kept[length][i];
      moments[i + length] += high * kept[length][i];
      sizes[length - 1][i] += high;
      sizes[length - 1][i + 1] += low;
    }
  }
  IFC_UNROLL
  for (size_t i = 0; i < (kSection ? 0 : Corners); ++i) moments[i] += sizes[0][i] * kept[0][i];
  IFC_UNROLL
  for (size_t s = kSwaps; s > 0; --s)
    swap_where(swaps[s - 1], moments[kSortingPairs[s - 1][0]], moments[kSortingPairs[s - 1][1]]);
}

/// Sums weights at a lattice's points, simplex by simplex, and then carries them to the nodes.
template <size_t Dimensions>
class CutCells {
 public:
  CutCells(const CellLattice& lattice, const CutPlanes& planes, Lanes* scratch)
      : lattice_(lattice), planes_(planes), points_(reinterpret_cast<Point*>(scratch)) {}

  void integrate(const CellBatch& batch, size_t lane, Lanes* kept, Lanes* all) {
    place_points(CellNodes(batch, lane), lane);
    if constexpr (Dimensions == 2) find_forward();
    for (size_t s = 0; s < lattice_.simplices; ++s) {
      corners_ = lattice_.corners + 4 * s;
      planes_.is_section ? add_simplex<true>() : add_simplex<false>();
    }
    // A solid's nodes may go either way round.
    Doubles size{};
    for (size_t p = 0; p < lattice_.points; ++p) size += points_[p].all;
    const Doubles sign = size < 0 ? splat(-1.0) : splat(1.0);
    for (size_t i = 0; i < batch.nodes; ++i) {
      Doubles own_kept{}, own_all{};
      for (size_t p = 0; p < lattice_.points; ++p) {
        const double value = lattice_.values[p * batch.nodes + i];
        own_kept += value * points_[p].kept;
        own_all += value * points_[p].all;
      }
      store(kept[i].of + lane, sign * own_kept);
      store(all[i].of + lane, sign * own_all);
    }
  }

 private:
  static constexpr size_t kCorners = Dimensions + 1;
  static constexpr Doubles kZero{};

  struct __attribute__((may_alias)) Point {
    Arrows position;
    Doubles kept, all;
    Doubles heights[kMaxCutPlanes];
  };
  static_assert(sizeof(Point) <= kCutScratch * sizeof(Lanes));

  /// By its corners' barycentric coordinates in the current simplex.
  template <size_t Count>
  struct Piece {
    Doubles corners[Count][kCorners];
  };

  [[nodiscard]] IFC_INLINE Point& corner(size_t j) const { return points_[corners_[j]]; }

  void place_points(const CellNodes& nodes, size_t lane) {
    for (size_t p = 0; p < lattice_.points; ++p) {
      Arrows position;
      for (size_t i = 1; i < nodes.count; ++i)
        position.add(splat(lattice_.values[p * nodes.count + i]), nodes[i]);
      Point& point = points_[p];
      point.position = position;
      point.kept = point.all = kZero;
      for (size_t k = 0; k < planes_.count; ++k) {
        const Lanes* plane = planes_.coefficients + 4 * k;
        point.heights[k] = load_arrows(plane, lane).dot(position) + load(plane[3].of + lane);
      }
    }
  }

  IFC_INLINE void find_edges(Arrows (&edges)[Dimensions]) const {
    IFC_UNROLL
    for (size_t k = 0; k < Dimensions; ++k) edges[k] = corner(k + 1).position - corner(0).position;
  }

  void find_forward() {
    for (size_t s = 0; s < lattice_.simplices; ++s) {
      corners_ = lattice_.corners + 4 * s;
      Arrows edges[Dimensions];
      find_edges(edges);
      forward_.add(splat(1.0), edges[0].cross(edges[1]));
    }
  }

  /// The size times the first height's slope along the simplex.
  [[nodiscard]] IFC_INLINE Doubles sloped(Doubles size, const Arrows (&edges)[Dimensions]) const {
    if constexpr (Dimensions == 3) return size;
    const Doubles rise = corner(1).heights[0] - corner(0).heights[0];
    if constexpr (Dimensions == 1) return higher_of(rise, -rise);
    if constexpr (Dimensions == 2) {
      Arrows level;
      level.add(rise / 2, edges[1]);
      level.add((corner(0).heights[0] - corner(2).heights[0]) / 2, edges[0]);
      return size < 0 ? -level.length() : level.length();
    }
  }

  template <bool kSection>
  IFC_INLINE void add_simplex() {
    Arrows edges[Dimensions];
    find_edges(edges);
    Doubles size = span_of(edges) * (Dimensions == 3 ? 1.0 / 6 : 1.0 / Dimensions);
    if constexpr (Dimensions == 2) size = forward_.dot(edges[0].cross(edges[1])) < 0 ? -size : size;
    if (lattice_.degree > 0) {
      add_polynomial(whole(), size, &Point::all);
    } else {
      IFC_UNROLL
      for (size_t j = 0; j < kCorners; ++j) corner(j).all += size * (1.0 / kCorners);
    }
    if (kSection) size = sloped(size, edges);

    // Each lane takes the heights of a plane that cuts its simplex, and counts those that do.
    Doubles heights[kCorners] = {};
    Doubles cuts{};
    for (size_t k = 0; k < planes_.count; ++k) {
      Doubles low = corner(0).heights[k];
      Doubles high = low;
      IFC_UNROLL
      for (size_t j = 1; j < kCorners; ++j) {
        low = lower_of(low, corner(j).heights[k]);
        high = higher_of(high, corner(j).heights[k]);
      }
      size = low < 0 ? size : kZero;
      if (kSection && k == 0) size = high < 0 ? kZero : size;
      cuts = high < 0 ? cuts : cuts + 1;
      IFC_UNROLL
      for (size_t j = 0; j < kCorners; ++j)
        heights[j] = k == 0 ? corner(j).heights[0] : high < 0 ? heights[j] : corner(j).heights[k];
    }
    // Where one plane cuts a linear integrand, no piece needs to be formed.
    const Doubles in_pieces = lattice_.degree > 0 ? size : cuts > 1 ? size : kZero;
    size -= in_pieces;
    if (any_nonzero(size)) {
      Doubles moments[kCorners];
      kept_moments<kCorners, kSection>(heights, size, moments);
      IFC_UNROLL
      for (size_t j = 0; j < kCorners; ++j) corner(j).kept += moments[j];
    }
    if (!any_nonzero(in_pieces)) return;
    if constexpr (kSection) {
      cut<kCorners, Dimensions>(whole(), in_pieces * double{Dimensions}, 0);
    } else {
      cut<kCorners, kCorners>(whole(), in_pieces, 0);
    }
  }

  IFC_INLINE static Piece<kCorners> whole() {
    Piece<kCorners> piece{};
    IFC_UNROLL
    for (size_t j = 0; j < kCorners; ++j) piece.corners[j][j] = splat(1.0);
    return piece;
  }

  /// Adds what this plane and the later ones keep. With fewer corners `Left`, it is a section.
  template <size_t Count, size_t Left>
  void cut(const Piece<Count>& piece, Doubles size, size_t plane) {
    if (plane == planes_.count) return add_piece(piece, size);
    Doubles heights[Count] = {};
    Doubles high = splat(-1.0);
    IFC_UNROLL
    for (size_t i = 0; i < Count; ++i) {
      IFC_UNROLL
      for (size_t j = 0; j < kCorners; ++j)
        heights[i] += piece.corners[i][j] * corner(j).heights[plane];
      high = higher_of(high, heights[i]);
    }
    if (Left == Count && !any_nonzero(high < 0 ? kZero : size))
      return cut<Count, Count>(piece, size, plane + 1);
    Piece<Count> sorted = piece;
    IFC_UNROLL
    for (size_t s = 0; s < Count * (Count - 1) / 2; ++s) {
      const size_t a = kSortingPairs[s][0];
      const size_t b = kSortingPairs[s][1];
      const auto swaps = heights[b] < heights[a];
      swap_where(swaps, heights[a], heights[b]);
      IFC_UNROLL
      for (size_t j = 0; j < kCorners; ++j)
        swap_where(swaps, sorted.corners[a][j], sorted.corners[b][j]);
    }
    Piece<Left> part;
    add_cones(sorted, heights, 0, Count - 1, part, size, plane);
  }

  /// Over the face from `first` to `last`. The apexes so far are the leading corners of `part`.
  template <size_t Count, size_t Left>
  void add_cones(const Piece<Count>& sorted, const Doubles* heights, size_t first, size_t last,
                 Piece<Left>& part, Doubles size, size_t plane) {
    size = heights[first] < 0 ? size : kZero;
    if (Left < Count) size = heights[last] < 0 ? kZero : size;
    if (!any_nonzero(size)) return;
    Doubles* apex = part.corners[Count - 1 - (last - first)];
    if (first == last) {
      IFC_UNROLL
      for (size_t j = 0; j < kCorners; ++j) apex[j] = sorted.corners[first][j];
      return cut<Left, Left>(part, size, plane + 1);
    }
    const Crossing p(heights[first], heights[last]);
    IFC_UNROLL
    for (size_t j = 0; j < kCorners; ++j)
      apex[j] = p.to_low * sorted.corners[first][j] + p.to_high * sorted.corners[last][j];
    if (Left < Count && last == first + 1)
      return cut<Left, Left>(part, size * p.per_height, plane + 1);
    add_cones(sorted, heights, first, last - 1, part, size * p.to_high, plane);
    add_cones(sorted, heights, first + 1, last, part, size * p.to_low, plane);
  }

  template <size_t Count>
  IFC_INLINE void add_piece(const Piece<Count>& piece, Doubles size) {
    if (lattice_.degree > 0) return add_polynomial(piece, size, &Point::kept);
    IFC_UNROLL
    for (size_t j = 0; j < kCorners; ++j) {
      Doubles sum{};
      IFC_UNROLL
      for (size_t i = 0; i < Count; ++i) sum += piece.corners[i][j];
      corner(j).kept += size * (1.0 / Count) * sum;
    }
  }

  template <size_t Count>
  IFC_INLINE void add_polynomial(const Piece<Count>& piece, Doubles size, Doubles Point::*sum) {
    lattice_.degree == 1 ? add_lagrange<Count, 2>(piece, size, sum)
                         : add_lagrange<Count, 3>(piece, size, sum);
  }

  /// Adds the integral of each point's product of Lagrange's polynomials, for `Side` points a side.
  template <size_t Count, size_t Side>
  void add_lagrange(const Piece<Count>& piece, Doubles size, Doubles Point::*sum) {
    constexpr size_t kStrides[] = {1, Side, Side * Side, Side * Side * Side};
    Doubles in_cube[Count][Dimensions] = {};
    IFC_UNROLL
    for (size_t j = 0; j < kCorners; ++j) {
      IFC_UNROLL
      for (size_t k = 0; k < Dimensions; ++k) {
        const double far = corners_[j] / kStrides[k] % Side == 0 ? 0 : 1;
        IFC_UNROLL
        for (size_t i = 0; i < Count; ++i) in_cube[i][k] += far * piece.corners[i][j];
      }
    }
    const SimplexRule& rule = Count == kCorners ? lattice_.rule : lattice_.section_rule;
    for (const double* point = rule.points; point < rule.points + 5 * rule.count; point += 5) {
      Doubles products[kStrides[Dimensions]];
      products[0] = size * point[4];
      IFC_UNROLL
      for (size_t k = 0; k < Dimensions; ++k) {
        Doubles t{};
        IFC_UNROLL
        for (size_t i = 0; i < Count; ++i) t += point[i] * in_cube[i][k];
        const Doubles bump = Side == 3 ? 2 * t * (1 - t) : kZero;
        IFC_UNROLL
        for (size_t p = 0; p < kStrides[k]; ++p) {
          if (Side == 3) products[p + kStrides[k]] = products[p] * (2 * bump);
          products[p + (Side - 1) * kStrides[k]] = products[p] * (t - bump);
          products[p] *= 1 - t - bump;
        }
      }
      _Pragma("GCC unroll 27") for (size_t p = 0; p < kStrides[Dimensions]; ++p) {
        points_[p].*sum += products[p];
      }
    }
  }

  const CellLattice& lattice_;
  const CutPlanes& planes_;
  Point* points_;
  const std::uint32_t* corners_ = nullptr;  ///< Of the current simplex.
  Arrows forward_;                          ///< The side that a surface cell faces.
};

}  // namespace ifc::kernels::IFC_SIMD
