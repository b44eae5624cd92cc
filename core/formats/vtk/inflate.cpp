#include "formats/vtk/inflate.hpp"

#include <libdeflate.h>

#include <memory>
#include <new>

extern "C" bool ifc_inflate(const std::byte* packed, std::size_t packed_size, std::byte* bytes,
                            std::size_t size) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return libdeflate_zlib_decompress(inflater.get(), packed, packed_size, bytes, size, nullptr) ==
         LIBDEFLATE_SUCCESS;
}
