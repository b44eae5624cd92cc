#pragma once

#include <memory>

#include "mesh/transfer.hpp"

namespace ifc {

/// From a regular grid, by a tensor product of not-a-knot cubic splines.
std::shared_ptr<const Transfer::Method> spline_transfer(const Grid& from, const Grid& to,
                                                        Centering centering);

}  // namespace ifc
