#pragma once

#include <cstddef>

namespace ifc::testing {

/// Heap allocations so far, by all threads. `new`, Eigen and the C library all count.
std::size_t allocations_so_far();

template <class Work>
std::size_t count_allocations(const Work& work) {
  const std::size_t before = allocations_so_far();
  work();
  return allocations_so_far() - before;
}

}  // namespace ifc::testing
