#include "model/mesh_file.hpp"

#include <cmath>

#include "ifc/limits.hpp"
#include "tensors/stored.hpp"

namespace ifc {

void save_mesh(TensorFileWriter& file, const Grid& grid) {
  if (grid.unstructured()) file.add("grid.coords", grid.coords, {grid.nodes(), grid.dimensions()});
}

void load_mesh(const TensorFileReader& file, Grid& grid) {
  if (!file.contains("grid.coords")) return;
  grid.coords = file.doubles("grid.coords", {grid.nodes(), TensorFileReader::kAny});
  require_stored(grid.shape.size() == 1 && grid.dimensions() <= limits::kAxes, "grid");
  for (const double position : grid.coords) require_stored(std::isfinite(position), "grid");
}

}  // namespace ifc
