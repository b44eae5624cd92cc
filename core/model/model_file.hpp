#pragma once

#include "model/model_parts.hpp"

namespace ifc {

/// Adds a model's metadata and tensors. The model and the result must live until the file is
/// written.
[[nodiscard]] PartWriter add_model(TensorFileWriter& file, const ModelParts& model,
                                   bool to_be_rounded = false);

}  // namespace ifc
