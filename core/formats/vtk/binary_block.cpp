#include "formats/vtk/binary_block.hpp"

#include <algorithm>
#include <numeric>

#include "formats/vtk/inflate.hpp"

// Sizes are doubles, which no claim of a header can overflow.
namespace ifc::formats::vtk {

std::optional<std::span<const std::byte>> BinaryBlocks::unpack(std::string_view data,
                                                               bool is_base64, std::uint64_t size) {
  raw_ = data;
  base64_ = is_base64 ? std::optional(Base64Reader(data)) : std::nullopt;
  if (size == 0) return std::span<const std::byte>();
  const auto wanted = static_cast<double>(size);
  if (compressed_) return inflate(wanted);
  const auto header = take_sizes(1);
  return header && header->front() == wanted ? take(wanted) : std::nullopt;
}

std::optional<std::span<const std::byte>> BinaryBlocks::take(double size) {
  if (size > static_cast<double>(base64_ ? base64_->most_left() : raw_.size())) return std::nullopt;
  const auto count = static_cast<std::size_t>(size);
  if (!base64_) {
    const auto bytes = std::as_bytes(std::span(raw_.substr(0, count)));
    raw_.remove_prefix(count);
    return bytes;
  }
  if (decoded_.size() < count) decoded_ = std::vector<std::byte>(count);
  const auto bytes = std::span(decoded_).first(count);
  if (!base64_->read(bytes)) return std::nullopt;
  return bytes;
}

std::optional<std::vector<double>> BinaryBlocks::take_sizes(double count) {
  const auto bytes = take(count * static_cast<double>(header_type_.size));
  if (!bytes) return std::nullopt;
  return from_bytes<double>(*bytes, header_type_, big_endian_);
}

std::optional<std::span<const std::byte>> BinaryBlocks::inflate(double size) {
  // Deflate shrinks nothing further than this.
  constexpr double kBestRatio = 1032;
  const auto header = take_sizes(3);
  if (!header) return std::nullopt;
  const double blocks = (*header)[0];
  const double block_size = (*header)[1];
  const double last_size = (*header)[2] == 0 ? block_size : (*header)[2];
  if (blocks < 1 || (blocks - 1) * block_size + last_size != size) return std::nullopt;
  const auto packed_sizes = take_sizes(blocks);
  if (!packed_sizes) return std::nullopt;
  const double packed_size = std::accumulate(packed_sizes->begin(), packed_sizes->end(), 0.0);
  const auto bytes_left = static_cast<double>(base64_ ? base64_->most_left() : raw_.size());
  if (size > kBestRatio * packed_size || packed_size > bytes_left || size > SIZE_MAX / 2.0) return std::nullopt;

  const auto count = static_cast<std::size_t>(size);
  stream_.admit(3 * std::uint64_t{count});
  if (inflated_.size() < count) inflated_ = std::vector<std::byte>(count);
  std::byte* next = inflated_.data();
  for (const double& own_packed : *packed_sizes) {
    const auto own = static_cast<std::size_t>(&own_packed == &packed_sizes->back() ? last_size : block_size);
    const auto packed = take(own_packed);
    if (!packed || !ifc_inflate(packed->data(), packed->size(), next, own)) return std::nullopt;
    next += own;
  }
  return std::span(inflated_).first(count);
}

}  // namespace ifc::formats::vtk
