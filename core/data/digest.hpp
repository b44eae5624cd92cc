#pragma once

#include <string>

#include "ifc/dataset.hpp"

namespace ifc {

/// 16 hex digits that tell one set of runs from another: their labels, inputs, fields and meshes.
/// The order of the runs, their grouping into levels, the names, and whether a value is held as a
/// float or a double make no difference. It guards against a mix-up, and is no signature.
///
/// Model files hold it, so the value must never change. The dataset must have passed check().
std::string data_digest(const Dataset& dataset);

}  // namespace ifc
