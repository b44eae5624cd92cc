#pragma once

#include <cstddef>
#include <vector>

#include "ifc/job.hpp"
#include "ifc/model.hpp"
#include "ifc/options.hpp"

namespace ifc {

/// A smaller model file, made to be sent through gzip. Model::load() reads it like any other.
/// Throws an Error for a channel that the model lacks, or the surface of what is no solid.
std::vector<std::byte> pack(const Model& model, const PackOptions& options = {});
/// The same in steps.
JobOf<std::vector<std::byte>> start_packing(const Model& model, const PackOptions& options = {});

}  // namespace ifc
