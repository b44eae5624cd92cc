#pragma once

#include "kernels/cell_kernels.hpp"
#include "kernels/simd/functions.hpp"

namespace ifc::kernels::IFC_SIMD {

IFC_INLINE Doubles lower_of(Doubles a, Doubles b) { return a < b ? a : b; }
IFC_INLINE Doubles higher_of(Doubles a, Doubles b) { return a > b ? a : b; }

/// A vector in space for each lane.
struct Arrows {
  Doubles x{}, y{}, z{};

  IFC_INLINE void add(Doubles factor, const Arrows& other) {
    x += factor * other.x;
    y += factor * other.y;
    z += factor * other.z;
  }
  IFC_INLINE Arrows operator-(const Arrows& other) const {
    return {x - other.x, y - other.y, z - other.z};
  }
  [[nodiscard]] IFC_INLINE Doubles dot(const Arrows& other) const {
    return x * other.x + y * other.y + z * other.z;
  }
  [[nodiscard]] IFC_INLINE Arrows cross(const Arrows& other) const {
    return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
  }
  [[nodiscard]] IFC_INLINE Doubles length() const { return sqrt_of(dot(*this)); }
};

IFC_INLINE Arrows load_arrows(const Lanes* from, size_t lane) {
  return {load(from[0].of + lane), load(from[1].of + lane), load(from[2].of + lane)};
}

/// The nodes of a batch's cells from some lane on, counted from each cell's first node.
struct CellNodes {
  CellNodes(const CellBatch& batch, size_t lane) : count(batch.nodes) {
    const Arrows first = load_arrows(batch.positions, lane);
    for (size_t i = 1; i < count; ++i) {
      const Arrows own = load_arrows(batch.positions + 3 * i, lane) - first;
      offsets[i][0] = own.x;
      offsets[i][1] = own.y;
      offsets[i][2] = own.z;
    }
  }

  IFC_INLINE Arrows operator[](size_t i) const {
    return {offsets[i][0], offsets[i][1], offsets[i][2]};
  }

  template <size_t Dimensions>
  IFC_INLINE void tangents_at(const CellSamples& samples, size_t sample,
                              Arrows (&tangents)[Dimensions]) const {
    const double* slopes = samples.slopes + 3 * count * sample;
    for (size_t i = 1; i < count; ++i) {
      IFC_UNROLL
      for (size_t k = 0; k < Dimensions; ++k) tangents[k].add(splat(slopes[3 * i + k]), (*this)[i]);
    }
  }

  size_t count;
  Doubles offsets[kMaxCellNodes][3];
};

/// The length or the area that the edges span, or the volume with its sign.
template <size_t Dimensions>
IFC_INLINE Doubles span_of(const Arrows (&edges)[Dimensions]) {
  if constexpr (Dimensions == 1) return edges[0].length();
  if constexpr (Dimensions == 2) return edges[0].cross(edges[1]).length();
  if constexpr (Dimensions == 3) return edges[0].cross(edges[1]).dot(edges[2]);
}

template <size_t Dimensions>
void integrate_cells(const CellBatch& batch, const CellSamples& samples, size_t lane,
                     Lanes* weights) {
  const CellNodes nodes(batch, lane);
  Doubles sums[kMaxCellNodes];
  for (size_t sample = 0; sample < samples.count; ++sample) {
    Arrows tangents[Dimensions];
    nodes.tangents_at(samples, sample, tangents);
    const Doubles span = span_of(tangents);
    const Doubles size = higher_of(span, -span);
    const double* values = samples.values + sample * nodes.count;
    for (size_t i = 0; i < nodes.count; ++i)
      sums[i] = sample == 0 ? size * values[i] : sums[i] + size * values[i];
  }
  for (size_t i = 0; i < nodes.count; ++i) store(weights[i].of + lane, sums[i]);
}

template <size_t Dimensions>
Doubles squared_distortions(const CellBatch& batch, const CellSamples& samples, size_t lane) {
  const CellNodes nodes(batch, lane);
  Arrows first[Dimensions];
  nodes.tangents_at(samples, 0, first);
  Doubles changes[Dimensions] = {};
  for (size_t sample = 1; sample < samples.count; ++sample) {
    Arrows tangents[Dimensions];
    nodes.tangents_at(samples, sample, tangents);
    IFC_UNROLL
    for (size_t k = 0; k < Dimensions; ++k) {
      const Arrows change = tangents[k] - first[k];
      changes[k] = higher_of(change.dot(change), changes[k]);
    }
  }
  Doubles largest{};
  for (size_t k = 0; k < Dimensions; ++k)
    largest = higher_of(changes[k] / first[k].dot(first[k]), largest);
  return largest;
}

}  // namespace ifc::kernels::IFC_SIMD
