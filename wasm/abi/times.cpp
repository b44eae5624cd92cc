#include <cstddef>

#include "boundary.hpp"
#include "ifc/model.hpp"

namespace ifc::abi {

IFC_EXPORT bool ifc_set_times(Handle* workspace, const double* times, std::size_t count) {
  return guarded([&] {
    unbox<Workspace>(workspace).set_times({times, count});
    return true;
  });
}

}  // namespace ifc::abi
