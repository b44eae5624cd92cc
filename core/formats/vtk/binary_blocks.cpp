#include "formats/vtk/binary_blocks.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace ifc::formats::vtk {

BinaryBlocks::BinaryBlocks(std::string_view data, bool is_base64, const Packing& packing)
    : packing_(packing), raw_(data) {
  if (is_base64) base64_.emplace(data);
}

bool BinaryBlocks::begin(double size) {
  left_ = size;
  const std::vector<double> header = take_sizes(packing_.compressor == nullptr ? 1 : 3);
  if (header.empty() || size > static_cast<double>(SIZE_MAX / 16)) return false;
  if (packing_.compressor == nullptr) return header[0] == size && size <= max_left();
  const double blocks = header[0];
  block_size_ = header[1];
  const double last_size = header[2] == 0 ? block_size_ : header[2];
  if (last_size > block_size_ || (blocks - 1) * block_size_ + last_size != size) return false;
  packed_sizes_ = take_sizes(blocks);
  std::reverse(packed_sizes_.begin(), packed_sizes_.end());
  const double packed = std::accumulate(packed_sizes_.begin(), packed_sizes_.end(), 0.0);
  return packed <= max_left() && size <= packing_.compressor->best_ratio * packed;
}

std::span<const std::byte> BinaryBlocks::next() {
  const double size = std::min(left_, block_size_);
  left_ -= size;
  if (packing_.compressor == nullptr) return take(size);
  if (packed_sizes_.empty()) return {};
  const std::span<const std::byte> packed = take(packed_sizes_.back());
  packed_sizes_.pop_back();
  expanded_.resize(static_cast<std::size_t>(size));
  if (packed.empty() || !packing_.compressor->expand(packed, expanded_)) return {};
  return expanded_;
}

double BinaryBlocks::max_left() const {
  return static_cast<double>(base64_ ? base64_->max_left() : raw_.size());
}

std::span<const std::byte> BinaryBlocks::take(double size) {
  if (size > max_left()) return {};
  const auto count = static_cast<std::size_t>(size);
  if (base64_) {
    decoded_.resize(count);
    return base64_->read(decoded_) ? decoded_ : std::span<const std::byte>();
  }
  const auto bytes = std::as_bytes(std::span(raw_.substr(0, count)));
  raw_.remove_prefix(count);
  return bytes;
}

std::vector<double> BinaryBlocks::take_sizes(double count) {
  std::vector<double> sizes;
  append_stored(sizes, take(count * static_cast<double>(packing_.header_type.size)),
                packing_.header_type, packing_.big_endian);
  return sizes;
}

}  // namespace ifc::formats::vtk
