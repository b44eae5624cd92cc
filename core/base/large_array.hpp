#pragma once

#include <cstddef>

namespace ifc {

/// Where the system has them, asks for huge pages behind this memory.
void prefer_huge_pages(void* start, std::size_t bytes);

/// An empty vector or string with room for `count` items. Touching fresh memory page by page would
/// take longer than parsing a large file into it.
template <class Items>
Items with_room_for(std::size_t count) {
  Items items;
  items.reserve(count);
  prefer_huge_pages(items.data(), count * sizeof(*items.data()));
  return items;
}

}  // namespace ifc
