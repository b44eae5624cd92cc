#pragma once

#include "data/input_space.hpp"
#include "ifc/dataset.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// A study's inputs: as it states them, and otherwise as all its runs have them, made or not.
struct StudyInputs {
  InputSpace space;
  Names region = {};  ///< The texts of the constraints that follow the runs.
  Names notes = {};   ///< On what was not stated, and how to undo it.
};

/// The dataset may have no run that is done. Throws an Error for a statement that names no input,
/// or that its runs contradict.
StudyInputs follow_runs(const Dataset& dataset);

/// Sets the low and the high end of each input to those of some runs, (runs, inputs).
void span_runs(std::vector<InputInfo>& inputs, ConstView x);

}  // namespace ifc
