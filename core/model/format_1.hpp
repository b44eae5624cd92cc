#pragma once

#include "model/model_parts.hpp"

namespace ifc {

/// Completes a model, whose info is read, from a file of format 1. It predicts as it did then.
void migrate_format_1(const PartReader& file, ModelParts& model);

}  // namespace ifc
