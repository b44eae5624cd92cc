#pragma once

#include <span>

#include "fit/prepare.hpp"
#include "fit/study/run_layout.hpp"

namespace ifc {

/// Weighs each run against its neighbours and against the same inputs on other meshes, and gives
/// the absurd ones, and those that stand apart with nothing to bear them out. The fields are not
/// yet standardised.
Judgements judge_runs(const RunLayout& layout, std::span<const PartFields> fields,
                      Executor* executor);

}  // namespace ifc
