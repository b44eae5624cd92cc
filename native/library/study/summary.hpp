#pragma once

#include "ifc/study.hpp"

namespace ifc::native {

/// Why a study ended, and where it stands. `keeps_failing` tells run after run from the finest.
std::string reason_for(const StudySummary& summary, const RunOptions& options, bool keeps_failing);

}  // namespace ifc::native
