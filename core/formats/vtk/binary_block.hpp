#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base64.hpp"
#include "formats/storage.hpp"
#include "formats/vtk/vtk_numbers.hpp"

namespace ifc::formats::vtk {

/// Unpacks the binary arrays of one XML file: a header of sizes, then the bytes, perhaps in
/// compressed blocks.
class BinaryBlocks {
 public:
  BinaryBlocks(const Stream& stream, NumberType header_type, bool big_endian, bool compressed)
      : stream_(stream), header_type_(header_type), big_endian_(big_endian), compressed_(compressed) {}

  /// The array at the start of `data`, until the next call. Gives nothing unless it is whole, and
  /// has exactly `size` bytes; no memory is taken before the data shows that it might.
  std::optional<std::span<const std::byte>> unpack(std::string_view data, bool is_base64,
                                                   std::uint64_t size);

 private:
  std::optional<std::span<const std::byte>> take(double size);
  std::optional<std::vector<double>> take_sizes(double count);
  std::optional<std::span<const std::byte>> inflate(double size);

  const Stream& stream_;
  NumberType header_type_;
  bool big_endian_;
  bool compressed_;
  std::string_view raw_;
  std::optional<Base64Reader> base64_;
  std::vector<std::byte> decoded_, inflated_;
};

}  // namespace ifc::formats::vtk
