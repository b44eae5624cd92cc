#pragma once

#include <cstddef>

/// Whether `packed` is a zlib stream of exactly `size` bytes, which it writes to `bytes`. Natively
/// libdeflate does this, and in WebAssembly the host.
extern "C" bool ifc_inflate(const std::byte* packed, std::size_t packed_size, std::byte* bytes,
                            std::size_t size);
