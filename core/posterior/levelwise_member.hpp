#pragma once

#include <cstddef>
#include <memory>

#include "posterior/member.hpp"
#include "posterior/staged/fidelity_curve.hpp"

namespace ifc {

/// A neural member that is asked only at the first `stages` stages of a curve. It follows the curve
/// between them, and takes no part in finer steps. It has no variance of its own.
std::shared_ptr<const Member> make_levelwise_member(std::shared_ptr<const Member> network,
                                                    FidelityCurve curve, std::size_t stages);

/// Null if the file holds another kind of member.
std::shared_ptr<const Member> load_levelwise_member(const PartReader& term, MemberShape shape);

}  // namespace ifc
