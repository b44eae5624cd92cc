#pragma once

#include "base/tensor_file.hpp"
#include "ifc/grid.hpp"

namespace ifc {

/// Adds the tensors of a mesh, which must outlive the writer.
void save_mesh(TensorFileWriter& file, const Grid& grid);

/// Completes a mesh that has its shape, from the model's description, and checks the whole.
void load_mesh(const TensorFileReader& file, Grid& grid);

}  // namespace ifc
