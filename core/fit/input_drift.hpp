#pragma once

#include "fit/training_set.hpp"

namespace ifc {

/// An input that is counted in elements, such as a load's node or a filter's radius, means
/// something else at each mesh. Where runs clearly resemble the coarser runs at other inputs than
/// their own, this sets the encoding's drift and moves every run's inputs to their finest-mesh
/// equivalents. Otherwise it changes nothing.
void align_inputs(std::span<TrainingSet> parts);

}  // namespace ifc
