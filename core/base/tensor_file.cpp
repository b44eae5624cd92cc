#include "base/tensor_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "base/json.hpp"
#include "base/message.hpp"
#include "base/rounding.hpp"

namespace ifc {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::size_t kLengthBytes = 8;
constexpr std::uint64_t kMaxHeader = 100'000'000;  // The limit of the safetensors format.
constexpr std::string_view kChecksumKey = R"("checksum":")";
constexpr std::size_t kChecksumDigits = 16;
constexpr const char* kMetadataKey = "__metadata__";
constexpr std::string_view kRecopy = "; copy or download it again, or train again";

/// Each step is one-to-one in the state and in the word, so a change within one word always shows.
class Checksum {
 public:
  void add(std::span<const std::byte> bytes) {
    std::size_t at = 0;
    for (std::uint32_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
      std::memcpy(&word, bytes.data() + at, sizeof word);
      mix(word);
    }
    for (; at < bytes.size(); ++at) mix(std::to_integer<std::uint32_t>(bytes[at]));
  }

  /// Adds a header, the length before it included, but for the checksum's own digits.
  void add_header(std::string_view header, std::size_t digits_at) {
    add(std::as_bytes(std::span(header.substr(0, digits_at))));
    add(std::as_bytes(std::span(header.substr(digits_at + kChecksumDigits))));
  }

  [[nodiscard]] std::string digits() const {
    std::string text;
    for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[(state_ >> shift) & 15];
    return text;
  }

 private:
  void mix(std::uint32_t word) { state_ = std::rotl((state_ ^ word) * 0x9e3779b97f4a7c15U, 29); }

  std::uint64_t state_ = 1;
};

/// The length field and the JSON after it. Empty when the file cannot hold them.
std::string_view header_of(std::span<const std::byte> file) {
  if (file.size() <= kLengthBytes) return {};
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), kLengthBytes);
  if (length > file.size() - kLengthBytes || length > kMaxHeader) return {};
  return {reinterpret_cast<const char*>(file.data()),
          kLengthBytes + static_cast<std::size_t>(length)};
}

/// Zero when the header has no checksum.
std::size_t checksum_position(std::string_view header) {
  const std::size_t key = header.find(kChecksumKey);
  if (key == std::string_view::npos) return 0;
  const std::size_t at = key + kChecksumKey.size();
  return at + kChecksumDigits <= header.size() ? at : 0;
}

std::string file_checksum(std::span<const std::byte> file, std::string_view header,
                          std::size_t digits_at) {
  Checksum checksum;
  checksum.add_header(header, digits_at);
  checksum.add(file.subspan(header.size()));
  return checksum.digits();
}

/// In the order of TensorType.
constexpr std::array kDtypes{"F64", "F32", "U32", "U8"};

[[noreturn]] void refuse_tensor(std::string_view name, std::string_view fault) {
  fail("the model file is damaged: its tensor \"", name, "\" ", fault, kRecopy);
}

int readable_version(const Json& metadata) {
  const auto* format = json_member(metadata, "format").get_ptr<const std::string*>();
  const auto* version = json_member(metadata, "format_version").get_ptr<const std::string*>();
  if (format == nullptr || *format != "ifc" || version == nullptr) {
    fail("this safetensors file belongs to another program: it is not a model made by `ifc train`");
  }
  if (version->empty() || version->front() == '0' ||
      version->find_first_not_of("0123456789") != std::string::npos) {
    fail("the model file is damaged: its format version is no whole number from 1 up", kRecopy);
  }
  // Its first digits are enough to tell.
  const auto number = parse_json(version->substr(0, 9)).get<double>();
  if (number > kFormatVersion) {
    fail("the model file has format version ", version->substr(0, 20),
         ", and this build reads up to ", kFormatVersion, "; use a newer release of ifc");
  }
  return static_cast<int>(number);
}

StoredTensor locate_tensor(const std::string& name, const Json& entry,
                           std::span<const std::byte> file, std::size_t header_size) {
  const auto* dtype = json_member(entry, "dtype").get_ptr<const std::string*>();
  const Json& shape = json_member(entry, "shape");
  const Json& offsets = json_member(entry, "data_offsets");
  const auto require = [&](bool holds) {
    if (!holds) refuse_tensor(name, "does not fit in it");
  };
  const auto size_of = [&](const Json& number) {
    require(number.is_number_unsigned() && number.get<std::uint64_t>() <= file.size());
    return static_cast<std::size_t>(number.get<std::uint64_t>());
  };
  require(dtype != nullptr && shape.is_array() && offsets.is_array() && offsets.size() == 2);
  const auto known = std::find(kDtypes.begin(), kDtypes.end(), *dtype);
  require(known != kDtypes.end());

  StoredTensor tensor{name, static_cast<TensorType>(known - kDtypes.begin()), {}, {}};
  // A double is exact where it matters, and never wraps.
  auto bytes = static_cast<double>(value_size(tensor.type));
  for (const Json& length : shape) {
    tensor.shape.push_back(size_of(length));
    bytes *= static_cast<double>(tensor.shape.back());
  }
  const std::size_t begin = size_of(offsets[0]);
  const std::size_t end = size_of(offsets[1]);
  require(begin <= end && end <= file.size() - header_size &&
          static_cast<double>(end - begin) == bytes);
  tensor.bytes = file.subspan(header_size + begin, end - begin);
  return tensor;
}

StoredTensor describe_tensor(std::string name, TensorType type, TensorShape shape,
                             std::span<const std::byte> bytes) {
  std::size_t size = value_size(type);
  for (const std::size_t length : shape) size *= length;
  if (size != bytes.size()) throw std::logic_error("the shape of " + name + " is not its size");
  return {std::move(name), type, std::move(shape), bytes};
}

template <class Value>
std::vector<Value> copy_tensor(const StoredTensor& tensor, TensorType type,
                               const TensorShape& wanted) {
  const auto matches = [](std::size_t length, std::size_t wanted_length) {
    return wanted_length == TensorFileReader::kAny || length == wanted_length;
  };
  if (tensor.type != type || !std::equal(tensor.shape.begin(), tensor.shape.end(), wanted.begin(),
                                         wanted.end(), matches)) {
    refuse_tensor(tensor.name, "has the wrong type or shape");
  }
  std::vector<Value> values(tensor.bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), tensor.bytes.data(), tensor.bytes.size());
  return values;
}

}  // namespace

void TensorFileWriter::add_metadata(std::string key, std::string value) {
  metadata_.push_back({std::move(key), std::move(value)});
}

void TensorFileWriter::add(std::string name, std::span<const double> values, TensorShape shape) {
  tensors_.push_back(
      describe_tensor(std::move(name), TensorType::f64, std::move(shape), std::as_bytes(values)));
}

void TensorFileWriter::add(std::string name, std::span<const float> values, TensorShape shape) {
  tensors_.push_back(
      describe_tensor(std::move(name), TensorType::f32, std::move(shape), std::as_bytes(values)));
}

void TensorFileWriter::add(std::string name, std::span<const std::uint32_t> values,
                           TensorShape shape) {
  tensors_.push_back(
      describe_tensor(std::move(name), TensorType::u32, std::move(shape), std::as_bytes(values)));
}

void TensorFileWriter::round(std::string_view name, const Rounding& rounding) {
  const auto tensor = std::find_if(tensors_.begin(), tensors_.end(),
                                   [&](const StoredTensor& own) { return own.name == name; });
  if (tensor == tensors_.end()) return;
  const auto rounded = std::make_shared<const RoundedTensor>(round_tensor(*tensor, rounding));
  if (rounded->numbers.empty()) return;
  rounded_.push_back(rounded);
  *tensor = {tensor->name, TensorType::u8, {rounded->numbers.size()}, rounded->numbers};
  add(tensor->name + kCodeSuffix, rounded->code, {rounded->code.size()});
}

std::vector<std::byte> TensorFileWriter::bytes() const {
  std::vector<std::byte> all;
  write(
      [&](std::span<const std::byte> piece) { all.insert(all.end(), piece.begin(), piece.end()); });
  return all;
}

void TensorFileWriter::write(const std::function<void(std::span<const std::byte>)>& sink) const {
  Json root;
  Json& metadata = root[kMetadataKey];
  for (const MetadataEntry& entry : metadata_) metadata[entry.key] = entry.value;
  metadata["format"] = "ifc";
  metadata["format_version"] = std::to_string(kFormatVersion);
  metadata["checksum"] = std::string(kChecksumDigits, '0');

  // Wider values go first, so that every tensor is aligned.
  std::vector<std::span<const std::byte>> pieces;
  std::uint64_t offset = 0;
  for (const TensorType type :
       {TensorType::f64, TensorType::f32, TensorType::u32, TensorType::u8}) {
    for (const StoredTensor& tensor : tensors_) {
      if (tensor.type != type) continue;
      Json& entry = root[tensor.name];
      if (!entry.is_null()) throw std::logic_error("two tensors are named " + tensor.name);
      entry["dtype"] = kDtypes[static_cast<std::size_t>(type)];
      entry["shape"] = json_array(tensor.shape);
      entry["data_offsets"] = json_array(std::array{offset, offset + tensor.bytes.size()});
      offset += tensor.bytes.size();
      if (!tensor.bytes.empty()) pieces.push_back(tensor.bytes);
    }
  }

  std::string header = std::string(kLengthBytes, '\0') + json_text(root);
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = header.size() - kLengthBytes;
  if (length > kMaxHeader) fail("the model has too many levels and channels for one file");
  std::memcpy(header.data(), &length, kLengthBytes);

  const std::size_t digits_at = checksum_position(header);
  Checksum checksum;
  checksum.add_header(header, digits_at);
  for (const auto piece : pieces) checksum.add(piece);
  header.replace(digits_at, kChecksumDigits, checksum.digits());

  sink(std::as_bytes(std::span(header)));
  for (const auto piece : pieces) sink(piece);
}

TensorFileReader::TensorFileReader(std::span<const std::byte> file) {
  if (file.size() > kLengthBytes && file[kLengthBytes] != std::byte{'{'}) {
    fail("this is not a model file: expected the .safetensors file that `ifc train` writes");
  }
  const std::string_view header = header_of(file);
  if (header.empty()) {
    fail("the model file is cut short or damaged: it has ", file.size(), " bytes", kRecopy);
  }
  const Json root = parse_json(header.substr(kLengthBytes));
  if (!root.is_object()) fail("the model file is damaged: its header is not JSON", kRecopy);
  const Json& metadata = json_member(root, kMetadataKey);
  version_ = readable_version(metadata);

  const std::size_t digits_at = checksum_position(header);
  if (digits_at == 0 ||
      header.substr(digits_at, kChecksumDigits) != file_checksum(file, header, digits_at)) {
    fail("the model file is cut short or altered: its checksum does not match", kRecopy);
  }

  for (const auto& [key, value] : *metadata.get_ptr<const Json::object_t*>()) {
    if (const auto* text = value.get_ptr<const std::string*>()) metadata_.push_back({key, *text});
  }
  std::uint64_t data_size = 0;
  for (const auto& [name, entry] : *root.get_ptr<const Json::object_t*>()) {
    if (name == kMetadataKey) continue;
    tensors_.push_back(locate_tensor(name, entry, file, header.size()));
    data_size += tensors_.back().bytes.size();
  }
  // Tensors that overlapped could ask for far more memory than the file holds.
  if (data_size != file.size() - header.size()) {
    fail("the model file is damaged: its tensors do not add up to its size", kRecopy);
  }
  restored_ = std::vector<std::string>(tensors_.size());
  for (std::size_t k = 0; k < tensors_.size(); ++k) {
    StoredTensor& tensor = tensors_[k];
    if (tensor.type == TensorType::u8 &&
        !restore_tensor(tensor, doubles(tensor.name + kCodeSuffix, {kAny}), restored_[k])) {
      refuse_tensor(tensor.name, "does not fit in it");
    }
  }
}

const std::string& TensorFileReader::metadata(std::string_view key) const {
  for (const MetadataEntry& entry : metadata_) {
    if (entry.key == key) return entry.value;
  }
  fail("the model file is damaged: its metadata lacks \"", key, "\"", kRecopy);
}

bool TensorFileReader::contains(std::string_view name) const {
  return std::any_of(tensors_.begin(), tensors_.end(),
                     [&](const StoredTensor& tensor) { return tensor.name == name; });
}

const StoredTensor& TensorFileReader::find(std::string_view name) const {
  for (const StoredTensor& tensor : tensors_) {
    if (tensor.name == name) return tensor;
  }
  refuse_tensor(name, "is missing");
}

const TensorShape& TensorFileReader::shape(std::string_view name, std::size_t axes) const {
  const StoredTensor& tensor = find(name);
  if (tensor.shape.size() != axes) refuse_tensor(name, "has the wrong number of axes");
  return tensor.shape;
}

std::vector<double> TensorFileReader::doubles(std::string_view name,
                                              const TensorShape& shape) const {
  return copy_tensor<double>(find(name), TensorType::f64, shape);
}

std::vector<float> TensorFileReader::floats(std::string_view name, const TensorShape& shape) const {
  return copy_tensor<float>(find(name), TensorType::f32, shape);
}

std::vector<std::uint32_t> TensorFileReader::integers(std::string_view name,
                                                      const TensorShape& shape) const {
  return copy_tensor<std::uint32_t>(find(name), TensorType::u32, shape);
}

void reseal_tensor_file(std::span<std::byte> file) {
  const std::string_view header = header_of(file);
  if (const std::size_t digits_at = checksum_position(header)) {
    std::memcpy(file.data() + digits_at, file_checksum(file, header, digits_at).data(),
                kChecksumDigits);
  }
}

}  // namespace ifc
