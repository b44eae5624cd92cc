#pragma once

#include <memory>
#include <vector>

#include "posterior/staged/stage_covariance.hpp"

namespace ifc {

/// Kernel regression in stages, one for each level:  mean = sum_t v_t(s) shares_t step_t(x).
struct StagedParts {
  FidelityCurve curve;
  StageFunctions functions;  ///< Empty for a mean of zero.
  /// How much of each step is this member's to predict. An ensemble gives the rest to another.
  std::vector<double> shares;
  std::vector<StageProcess> processes = {};  ///< Empty for a variance of zero.
};

std::shared_ptr<const Member> make_staged_member(StagedParts parts);

/// Null if the file holds another kind of member.
std::shared_ptr<const Member> load_staged_member(const PartReader& term, MemberShape shape);

/// A field as its size times its shape, each a sum of regressions in stages. At level t the mean is
///   origin + exp(sum of the log sizes up to step t) (sum of the shapes up to step t),
/// and between and beyond the levels it follows the curve. It has no variance of its own.
struct ScaledParts {
  /// Far outside the runs a logarithm may grow without bound, and its exponential would overflow.
  static constexpr double kMostLogSize = 30;

  FidelityCurve curve;
  std::vector<double> origin;
  std::vector<StageFunctions> log_sizes = {};  ///< Of one score each.
  std::vector<StageFunctions> shapes = {};
  std::vector<double> constant_shape = {};  ///< Added to the shapes.
};

std::shared_ptr<const Member> make_scaled_member(ScaledParts parts);

/// Null if the file holds another kind of member.
std::shared_ptr<const Member> load_scaled_member(const PartReader& term, MemberShape shape);

}  // namespace ifc
