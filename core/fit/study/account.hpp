#pragma once

#include <span>
#include <string>
#include <vector>

#include "fit/prepare.hpp"
#include "fit/study/learned_study.hpp"

namespace ifc {

/// The outliers of a study's fields, under their names in the given dataset.
std::vector<Outlier> name_outliers(const LearnedStudy& study, std::span<const OutlierRun> outliers);

/// A line for those that were left out, and one for those that were fitted.
std::vector<std::string> describe_outliers(std::span<const Outlier> outliers,
                                           const InputSpace& space);

/// Sets what a model keeps of how its study was understood: its outliers, its notes, and warnings
/// of the guesses that matter most.
void give_account(const LearnedStudy& learned, const PreparedStudy& prepared, ModelInfo& info);

}  // namespace ifc
