#include "formats/vtk/compressor.hpp"

#include <array>
#include <climits>
#include <cstdint>
#include <memory>
#include <new>

#include "base/message.hpp"
#include "base/text.hpp"

#ifdef __EMSCRIPTEN__
/// The host expands a zlib stream, and returns whether it had exactly `size` bytes.
extern "C" bool ifc_inflate(const std::byte* packed, std::size_t packed_size, std::byte* bytes,
                            std::size_t size);
#else
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#endif

namespace ifc::formats::vtk {
namespace {

#ifdef __EMSCRIPTEN__
constexpr const char* kOtherReaders = ", or train with the ifc command, which reads LZ4 and LZMA";

bool expand_zlib(std::span<const std::byte> packed, std::span<std::byte> bytes) {
  return ifc_inflate(packed.data(), packed.size(), bytes.data(), bytes.size());
}
#else
constexpr const char* kOtherReaders = ", LZ4 or LZMA";

bool expand_zlib(std::span<const std::byte> packed, std::span<std::byte> bytes) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), bytes.data(),
                                    bytes.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

bool expand_lz4(std::span<const std::byte> packed, std::span<std::byte> bytes) {
  if (packed.size() > INT_MAX || bytes.size() > INT_MAX) return false;
  const auto size = static_cast<int>(bytes.size());
  return LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data()),
                             reinterpret_cast<char*>(bytes.data()), static_cast<int>(packed.size()),
                             size) == size;
}

/// Each block is an .xz stream.
bool expand_lzma(std::span<const std::byte> packed, std::span<std::byte> bytes) {
  constexpr std::uint32_t kHighestPreset = 9;
  std::uint64_t memory = lzma_easy_decoder_memusage(kHighestPreset);
  std::size_t read = 0;
  std::size_t written = 0;
  return lzma_stream_buffer_decode(&memory, 0, nullptr,
                                   reinterpret_cast<const std::uint8_t*>(packed.data()), &read,
                                   packed.size(), reinterpret_cast<std::uint8_t*>(bytes.data()),
                                   &written, bytes.size()) == LZMA_OK &&
         written == bytes.size();
}
#endif

constexpr auto kCompressors = std::to_array<Compressor>({
    {"vtkZLibDataCompressor", 1032, expand_zlib},
#ifndef __EMSCRIPTEN__
    {"vtkLZ4DataCompressor", 255, expand_lz4},
    {"vtkLZMADataCompressor", 8192, expand_lzma},
#endif
});

}  // namespace

const Compressor* find_compressor(std::string_view name, const std::string& source) {
  if (name.empty()) return nullptr;
  for (const Compressor& compressor : kCompressors) {
    if (compressor.name == name) return &compressor;
  }
  fail(source, " is compressed by ", in_quotes(name),
       ", which is not supported here: save it with zlib", kOtherReaders);
}

}  // namespace ifc::formats::vtk
