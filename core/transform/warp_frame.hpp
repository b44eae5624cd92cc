#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "base/stored.hpp"
#include "transform/inverse_map.hpp"

namespace ifc {

/// A coordinate that runs from 0 to 1 as asinh((p - centre) / scale) does from low to high. That is
/// linear for a large scale, and a logarithm for a small one.
struct GradedAxis {
  std::size_t axis = 0;  ///< Of the mesh.
  double centre = 0, scale = 1, low = 0, high = 1;

  [[nodiscard]] double graded(double position) const {
    const double t = (position - centre) / scale;
    return std::copysign(std::log(std::abs(t) + std::sqrt(1 + t * t)), t);
  }
  [[nodiscard]] double share(double position) const {
    return (graded(position) - low) / (high - low);
  }
};

/// Where a warp works. The mesh is taken into the unit box, the map's spline says where each
/// reference point lies in that, and an aligned field is a spline over the reference points.
struct WarpFrame {
  std::array<GradedAxis, 3> axes;  ///< As many as the lattices have.
  Lattice map, field;
  std::size_t detail = 1;  ///< Of the InverseMap.

  static WarpFrame load(const PartReader& file, std::size_t dimensions);
  void save(const PartWriter& file) const;

  /// A mesh's nodes in the unit box, (axes, nodes).
  [[nodiscard]] Matrix<float> points(const Grid& grid, Centering centering) const;
};

/// Reads aligned fields at some points, through one map at a time. A field is its spline's
/// coefficients. A result holds until the next call, and only the constructor allocates.
class WarpSampler {
 public:
  WarpSampler(const WarpFrame& frame, Matrix<float> points);

  [[nodiscard]] ConstFloatView points() const { return inverse_.points(); }

  /// As InverseMap::solve().
  void place(FloatView map);
  std::span<const float> values(const float* field);

  /// Takes a small change of the map, which it overwrites, for changes().
  void change_map(FloatView change) { inverse_.changes(change, moves_); }
  /// Of the values, if the field changes too.
  std::span<const float> changes(const float* field, const float* change);

  /// Takes the map's deviations, for variances().
  void doubt_map(ConstFloatView deviations) { inverse_.deviations(deviations, moves_); }
  /// Of the values, which must be the last that were asked for. A front can be narrower than the
  /// doubt about its place, so each point looks two deviations to either side.
  std::span<const float> variances(const float* field, const float* deviations);

 private:
  Lattice field_;
  InverseMap inverse_;
  Matrix<float> places_, moves_;
  std::vector<float> values_, sums_, kept_, aside_, largest_;
};

}  // namespace ifc
