#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace ifc::formats {

std::string to_base64(std::span<const std::byte> bytes);

/// Decodes piece by piece. Spaces are skipped, and padding may end any group of four letters, since
/// VTK encodes an array's header and its body either apart or together.
class Base64Reader {
 public:
  explicit Base64Reader(std::string_view text) : text_(text) {}

  /// No more bytes than this are left.
  [[nodiscard]] std::size_t max_left() const { return text_.size() / 4 * 3 + spare_count_; }
  /// Returns false if the text ends first, or is not base64.
  bool read(std::span<std::byte> bytes);

 private:
  bool decode_group();

  std::string_view text_;
  std::array<std::byte, 3> spare_{};  ///< Decoded and not yet read, the next one last.
  std::size_t spare_count_ = 0;
};

}  // namespace ifc::formats
