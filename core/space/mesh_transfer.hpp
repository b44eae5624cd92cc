#pragma once

#include <memory>

#include "space/transfer.hpp"

namespace ifc {

/// These read an unstructured mesh, by one sparse stencil for each target node.
std::unique_ptr<Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                Centering centering, Executor* executor);
std::unique_ptr<Transfer::Method> query_mesh_transfer(const Grid& from,
                                                      std::span<const double> extent,
                                                      const Grid& to, Centering centering);

}  // namespace ifc
