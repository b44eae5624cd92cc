#pragma once

#include <memory>
#include <vector>

#include "posterior/member.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/stage_covariance.hpp"
#include "posterior/staged/stage_functions.hpp"

namespace ifc {

/// Kernel regression in stages, one for each level:  mean = sum_t v_t(s) shares_t step_t(x).
struct StagedParts {
  FidelityCurve curve;
  StageFunctions functions;  ///< Empty for a mean of zero.
  /// How much of each step is this member's to predict. A blend gives the rest to another.
  std::vector<double> shares;
  std::vector<StageProcess> processes = {};  ///< Empty for a variance of zero.
};

std::shared_ptr<const Member> make_staged_member(StagedParts parts);

/// Null if the file holds another kind of member.
std::shared_ptr<const Member> load_staged_member(const PartReader& term, MemberShape shape);

}  // namespace ifc
