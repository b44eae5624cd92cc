#include "formats/base64.hpp"

#include <algorithm>
#include <cstdint>

namespace ifc::formats {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The six bits of each letter, or -1.
constexpr auto kBase64Values = [] {
  std::array<std::int32_t, 256> values{};
  values.fill(-1);
  for (std::size_t i = 0; i < kBase64Digits.size(); ++i) {
    values[static_cast<unsigned char>(kBase64Digits[i])] = static_cast<std::int32_t>(i);
  }
  return values;
}();

std::int32_t six_bits(char letter) { return kBase64Values[static_cast<unsigned char>(letter)]; }

}  // namespace

std::string to_base64(std::span<const std::byte> bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    unsigned bits = 0;
    for (std::size_t j = 0; j < count; ++j) {
      bits |= std::to_integer<unsigned>(bytes[i + j]) << (16 - 8 * j);
    }
    for (std::size_t j = 0; j <= count; ++j) {
      text[i / 3 * 4 + j] = kBase64Digits[bits >> (18 - 6 * j) & 63U];
    }
  }
  return text;
}

bool Base64Reader::read(std::span<std::byte> bytes) {
  std::byte* out = bytes.data();
  const std::byte* const end = out + bytes.size();
  while (out != end) {
    if (spare_count_ > 0) {
      *out++ = spare_[--spare_count_];
      continue;
    }
    const char* in = text_.data();
    for (auto groups = std::min<std::size_t>((end - out) / 3, text_.size() / 4); groups > 0;
         --groups, in += 4, out += 3) {
      const std::int32_t bits =
          six_bits(in[0]) << 18 | six_bits(in[1]) << 12 | six_bits(in[2]) << 6 | six_bits(in[3]);
      if (bits < 0) break;
      out[0] = static_cast<std::byte>(bits >> 16);
      out[1] = static_cast<std::byte>(bits >> 8);
      out[2] = static_cast<std::byte>(bits);
    }
    text_.remove_prefix(in - text_.data());
    if (out != end && !decode_group()) return false;
  }
  return true;
}

bool Base64Reader::decode_group() {
  std::int32_t bits = 0;
  std::size_t digits = 0;
  for (int letters = 0; letters < 4; text_.remove_prefix(1)) {
    if (text_.empty()) return false;
    const char letter = text_[0];
    if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') continue;
    if (letter != '=' && six_bits(letter) < 0) return false;
    bits = bits << 6 | std::max(six_bits(letter), 0);
    digits += letter == '=' ? 0 : 1;
    ++letters;
  }
  if (digits < 2) return false;
  spare_count_ = digits - 1;
  for (std::size_t i = 0; i < spare_count_; ++i) {
    spare_[spare_count_ - 1 - i] = static_cast<std::byte>(bits >> (16 - 8 * i));
  }
  return true;
}

}  // namespace ifc::formats
