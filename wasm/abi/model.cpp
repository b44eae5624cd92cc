#include "ifc/model.hpp"

#include <cstddef>
#include <cstdint>

#include "boundary.hpp"

namespace ifc::abi {

IFC_EXPORT Handle* ifc_model_load(const std::byte* file, std::size_t size) {
  return guarded([&] { return box(Model::load({file, size})); });
}

/// A null `shape` stands for the finest trained grid.
IFC_EXPORT Handle* ifc_workspace(Handle* handle, std::size_t batch, Derived derived,
                                 const std::uint32_t* shape, std::size_t axes, const double* coords,
                                 std::size_t coord_count) {
  return guarded([&] {
    const Model& model = unbox<Model>(handle);
    const Grid grid{{shape, shape + axes}, {coords, coords + coord_count}};
    return box(Workspace(model, shape == nullptr ? model.info().grid : grid, batch, derived));
  });
}

IFC_EXPORT bool ifc_set_times(Handle* workspace, const double* times, std::size_t count) {
  return guarded([&] {
    unbox<Workspace>(workspace).set_times({times, count});
    return true;
  });
}

}  // namespace ifc::abi
