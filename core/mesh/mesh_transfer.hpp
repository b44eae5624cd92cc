#pragma once

#include <memory>

#include "mesh/transfer.hpp"

namespace ifc {

/// From an unstructured mesh, by one sparse stencil for each target node.
std::shared_ptr<const Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                      Centering centering);

}  // namespace ifc
