#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ifc {

/// The version that this build writes, and the newest that it reads.
inline constexpr int kFormatVersion = 6;

using TensorShape = std::vector<std::size_t>;

/// Bytes are only for the numbers of a rounded tensor: see rounding.hpp.
enum class TensorType { f64, f32, u32, u8 };

inline std::size_t value_size(TensorType type) {
  return type == TensorType::f64 ? 8 : type == TensorType::u8 ? 1 : 4;
}

struct Rounding;

/// A named array whose values somebody else owns.
struct StoredTensor {
  std::string name;
  TensorType type = TensorType::f64;
  TensorShape shape;
  std::span<const std::byte> bytes;
};

struct MetadataEntry {
  std::string key;
  std::string value;
};

/// Makes a safetensors file. It adds the metadata "format", "format_version" and "checksum".
class TensorFileWriter {
 public:
  void add_metadata(std::string key, std::string value);
  /// The values are not copied: they must live until write() returns.
  void add(std::string name, std::span<const double> values, TensorShape shape);
  void add(std::string name, std::span<const float> values, TensorShape shape);
  void add(std::string name, std::span<const std::uint32_t> values, TensorShape shape);

  [[nodiscard]] const std::vector<StoredTensor>& tensors() const { return tensors_; }
  /// Stores a tensor as whole numbers, if it was added and they can hold it.
  void round(std::string_view name, const Rounding& rounding);

  /// Hands over the header, then each tensor where it lies.
  void write(const std::function<void(std::span<const std::byte>)>& sink) const;
  [[nodiscard]] std::vector<std::byte> bytes() const;

 private:
  std::vector<MetadataEntry> metadata_;
  std::vector<StoredTensor> tensors_;
  std::vector<std::shared_ptr<const void>> rounded_;
};

/// Opens what a TensorFileWriter made. Every method throws an Error if its entry is missing or is
/// not as described.
class TensorFileReader {
 public:
  /// Matches every length of an axis.
  static constexpr std::size_t kAny = static_cast<std::size_t>(-1);

  /// Throws an Error if the file is cut, altered, newer or foreign. `file` must outlive the reader.
  explicit TensorFileReader(std::span<const std::byte> file);

  /// The file's format version, from 1 to kFormatVersion.
  [[nodiscard]] int version() const { return version_; }
  [[nodiscard]] const std::string& metadata(std::string_view key) const;
  [[nodiscard]] bool contains(std::string_view name) const;
  /// The shape of a tensor with that many axes. No length exceeds the size of the file.
  [[nodiscard]] const TensorShape& shape(std::string_view name, std::size_t axes) const;
  [[nodiscard]] std::vector<double> doubles(std::string_view name, const TensorShape& shape) const;
  [[nodiscard]] std::vector<float> floats(std::string_view name, const TensorShape& shape) const;
  [[nodiscard]] std::vector<std::uint32_t> integers(std::string_view name,
                                                    const TensorShape& shape) const;

 private:
  [[nodiscard]] const StoredTensor& find(std::string_view name) const;

  int version_ = 0;
  std::vector<MetadataEntry> metadata_;
  std::vector<StoredTensor> tensors_;
  std::vector<std::string> restored_;
};

/// Rewrites the checksum to match the other bytes, where the file has one. Tests and fuzzers reach
/// the checks that lie behind it this way.
void reseal_tensor_file(std::span<std::byte> file);

}  // namespace ifc
