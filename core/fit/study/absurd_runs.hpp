#pragma once

#include <span>

#include "fit/prepare.hpp"
#include "fit/study/run_layout.hpp"

namespace ifc {

/// The runs with values that no solver means. The fields are not yet standardised.
Judgements find_absurd(const RunLayout& layout, std::span<const PartFields> fields);

}  // namespace ifc
