#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fit/prepare.hpp"

namespace ifc {

/// The rows of the runs that the solver seems to have failed on, from fields that are not yet
/// standardised. Such a run stands far apart from what the others imply, and none bears it out.
std::set<std::size_t> find_outliers(std::span<const TrainingSet> parts,
                                    std::span<const PartFields> fields, Executor* executor);

/// One warning that names some of them, or none.
std::vector<std::string> warn_of_outliers(const Dataset& dataset, std::span<const RunId> outliers);

}  // namespace ifc
