#pragma once

#include "ifc/dataset.hpp"

namespace ifc::formats {

/// Takes out, with a note, the inputs that only say again how fine a run is, such as a cell count.
void leave_out_mesh_restatements(Dataset& dataset);

}  // namespace ifc::formats
