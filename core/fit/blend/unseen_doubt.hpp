#pragma once

#include "fit/blend/blend.hpp"
#include "fit/result_builder.hpp"

namespace ifc {

/// Adds the doubt about what the design cannot show, however well its runs are fitted. A term is
/// left out if it is small beside
/// `known_variance`, the mean variance at the finest level so far.
///
/// One stands for whatever lies between the runs, such as the interactions that a one-at-a-time
/// sweep misses. The others are for a last step that rests on a handful of numbers, or that grows
/// along an input which its runs do not span.
void add_unseen_doubt(const Blend& blend, double known_variance, ResultBuilder& builder);

}  // namespace ifc
