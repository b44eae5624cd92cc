#pragma once

#include "ifc/model_info.hpp"
#include "tensors/tensor_file.hpp"

namespace ifc {

/// Adds the tensors of a mesh, which must outlive the writer.
void save_mesh(TensorFileWriter& file, const Grid& grid);

/// Completes a mesh that has only what the model's description holds.
void load_mesh(const TensorFileReader& file, Grid& grid);

}  // namespace ifc
