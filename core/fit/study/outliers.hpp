#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "fit/prepare.hpp"
#include "fit/study/run_layout.hpp"

namespace ifc {

/// For some rows of a training set.
using Judgements = std::map<std::size_t, Judgement>;

/// The runs with absurd values. The fields are not yet standardised.
Judgements find_absurd(const RunLayout& layout, std::span<const PartFields> fields);

/// Also weighs each run against its neighbours and against the same inputs on other meshes, and
/// adds those that stand apart with nothing to bear them out.
Judgements judge_runs(const RunLayout& layout, std::span<const PartFields> fields,
                      Executor* executor);

}  // namespace ifc
