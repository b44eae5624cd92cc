#pragma once

#include <memory>

#include "space/transfer.hpp"

namespace ifc {

/// From a regular grid, by a tensor product of not-a-knot cubic splines.
std::unique_ptr<Transfer::Method> spline_transfer(const Grid& from, const Grid& to,
                                                  Centering centering);
/// The same, with an estimate of its error.
std::unique_ptr<Transfer::Method> query_spline_transfer(const Grid& from, const Grid& to,
                                                        Centering centering);

}  // namespace ifc
