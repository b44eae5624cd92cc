#pragma once

#include <span>

#include "fit/curve_fit.hpp"
#include "fit/result_builder.hpp"

namespace ifc {

/// Adds the doubt between levels t - 1 and t, and beyond them if they are the first or the last,
/// which no run can show. `step` and the one `before` are those that the curve was fitted to.
///
/// The part of a step that the one before did not foretell is taken to be a Brownian motion of
/// unknown drift in u, which is linear in s^q from 0 at the coarser level to 1 at the finer. Its
/// variance is |u (1 - u)| times that part's second moments.
void add_step_doubt(const CurveFit& fit, std::size_t t, ConstView step, ConstView before,
                    ResultBuilder& result);

}  // namespace ifc
