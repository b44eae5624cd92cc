#pragma once

#include <memory>
#include <vector>

#include "posterior/posterior.hpp"

namespace ifc {

/// Where the band covers a run that the mean does not follow. At a distance d from it, and n from
/// the nearest other run, the variance is  gain size clamp(2 - d^2 / (reach n)^2, 0, 1).
struct MisfitRegion {
  /// Scaled inputs: its own, and then those of the nearest other runs, the nearest first.
  Matrix<double> points;
  SpacingTable gain;
  double size = 1;
  double reach = 1;
  bool is_outlier = false;
};

inline constexpr std::size_t kRegionNeighbours = 16;

/// It has no mean, and its variance is the largest of the regions'.
std::shared_ptr<const Member> make_misfit_member(std::vector<MisfitRegion> regions);
/// Null if the term has another kind of member.
std::shared_ptr<const Member> load_misfit_member(const PartReader& file, MemberShape shape);

}  // namespace ifc
