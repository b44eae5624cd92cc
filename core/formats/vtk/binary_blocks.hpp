#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base64.hpp"
#include "formats/numbers.hpp"
#include "formats/vtk/compressor.hpp"

namespace ifc::formats::vtk {

/// How an XML file packs its binary arrays.
struct Packing {
  NumberType header_type;
  bool big_endian = false;
  const Compressor* compressor = nullptr;
};

/// One binary array: a header of sizes, then its bytes, perhaps in compressed blocks. They come
/// piece by piece, so that the whole is never held twice.
class BinaryBlocks {
 public:
  /// `data` starts with the array.
  BinaryBlocks(std::string_view data, bool is_base64, const Packing& packing);

  /// Reads the header. Returns whether the array has that many bytes, and the data could hold them.
  bool begin(double size);
  /// The next bytes, until the next call; none at the end, or if the data is damaged.
  std::span<const std::byte> next();

 private:
  [[nodiscard]] double max_left() const;
  std::span<const std::byte> take(double size);
  std::vector<double> take_sizes(double count);

  Packing packing_;
  std::string_view raw_;
  std::optional<Base64Reader> base64_;
  double left_ = 0;
  double block_size_ = 1U << 16U;
  std::vector<double> packed_sizes_;  ///< Of the blocks that are left, the next one last.
  std::vector<std::byte> decoded_, expanded_;
};

}  // namespace ifc::formats::vtk
