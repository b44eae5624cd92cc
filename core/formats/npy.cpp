#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/message.hpp"
#include "formats/arrays.hpp"
#include "formats/complex_values.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kNpyMostAxes = 32;

struct NpyHeader {
  NumberType type;
  bool big_endian = false;
  bool column_major = false;
  Shape shape;
  std::size_t parts = 1;  ///< Two for a complex number, each of that type.
};

[[noreturn]] void fail_npy_header(const std::string& source) {
  fail(source, " has a damaged .npy header: save the array again");
}

/// What follows a key in the header, which is a Python dict.
std::string_view npy_entry(std::string_view dict, std::string_view key, const std::string& source) {
  const std::size_t colon = dict.find(':', dict.find(key));
  const std::string_view value = colon == dict.npos ? "" : trimmed(dict.substr(colon + 1));
  if (value.empty()) fail_npy_header(source);
  return value;
}

void parse_npy_type(std::string_view entry, const std::string& source, NpyHeader& header) {
  if (entry[0] == '[') {
    fail(source, " holds a structured array: save plain numbers, with ",
         "numpy.lib.recfunctions.structured_to_unstructured");
  }
  std::string_view type = entry.substr(1, entry.find(entry[0], 1) - 1);
  header.big_endian = type.starts_with('>');
  if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
  if (type.starts_with('O')) {
    fail(source, " holds pickled Python objects, which are never loaded: save numbers with ",
         "numpy.save(file, numpy.asarray(a, dtype=float)), and runs of different sizes apart");
  }
  if (type == "c8" || type == "c16") {
    header.parts = 2;
    type = type == "c8" ? "f4" : "f8";
  }
  if (!is_one_of(type, {"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"})) {
    fail(source, " holds values of type ", in_quotes(type), ": save it with a.astype(",
         type.starts_with('c') ? "complex)" : "float)");
  }
  using Kind = NumberType::Kind;
  header.type.kind = type[0] == 'f' ? Kind::real : type[0] == 'i' ? Kind::whole : Kind::natural;
  header.type.size = type[1] - '0';
}

Shape parse_npy_shape(std::string_view entry, const std::string& source) {
  const std::size_t close = entry.find(')');
  if (entry[0] != '(' || close == entry.npos) fail_npy_header(source);
  Shape shape;
  for (std::string_view rest = trimmed(entry.substr(1, close - 1)); !rest.empty();) {
    std::size_t length = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), length);
    if (error != std::errc() || shape.size() == kNpyMostAxes) fail_npy_header(source);
    shape.push_back(length);
    rest.remove_prefix(end - rest.data());
    if (rest.starts_with('L')) rest.remove_prefix(1);  // Python 2
    rest = trimmed(rest);
    if (rest.starts_with(',')) rest = trimmed(rest.substr(1));
  }
  return shape;
}

/// Lowers `remaining` by the header's size.
NpyHeader read_npy_header(Stream& stream, const std::string& source, std::uint64_t& remaining) {
  const auto next = [&](std::size_t size) {
    if (size > remaining) fail(source, " is cut short, or is not a .npy file");
    std::string bytes(size, '\0');
    stream.read(std::as_writable_bytes(std::span(bytes)));
    remaining -= size;
    return bytes;
  };
  const std::string start = next(kNpyMagic.size() + 2);
  if (!start.starts_with(kNpyMagic)) {
    fail(source, " is not a .npy file: give it the extension of what it is, such as .npz or .csv");
  }
  const int version = static_cast<unsigned char>(start[kNpyMagic.size()]);
  if (version < 1 || version > 3) fail(source, " has the unknown .npy version ", version);
  const std::string size_bytes = next(version == 1 ? 2 : 4);
  std::uint32_t size = 0;
  std::memcpy(&size, size_bytes.data(), size_bytes.size());
  if (size > (1U << 20U)) fail_npy_header(source);
  const std::string dict = next(size);

  NpyHeader header;
  parse_npy_type(npy_entry(dict, "descr", source), source, header);
  const std::string_view order = npy_entry(dict, "fortran_order", source);
  header.column_major = order.starts_with("True");
  if (!header.column_major && !order.starts_with("False")) fail_npy_header(source);
  header.shape = parse_npy_shape(npy_entry(dict, "shape", source), source);
  return header;
}

template <class Real>
std::vector<Real> read_values(Stream& stream, std::size_t count, NumberType type, bool big_endian) {
  std::vector<Real> values;
  if (type.kind == NumberType::Kind::real && !big_endian) {
    values.resize(count);
    stream.read(std::as_writable_bytes(std::span(values)));
  }
  values.reserve(count);
  for (std::array<std::byte, 8192> block{}; values.size() < count;) {
    const std::span bytes(block.data(),
                          std::min(block.size(), (count - values.size()) * type.size));
    stream.read(bytes);
    append_stored(values, bytes, type, big_endian);
  }
  return values;
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const int fraction = bits & 0x3FF;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                          std::max(exponent, 1) - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

FieldValues read_npy_values(Stream& stream, const NpyHeader& header) {
  const auto& [type, big_endian, column_major, shape, parts] = header;
  const std::size_t count = element_count(shape) * parts;
  if (!type.fits_float()) return read_values<double>(stream, count, type, big_endian);
  if (type.size == sizeof(float)) return read_values<float>(stream, count, type, big_endian);
  auto halves = read_values<float>(stream, count, {NumberType::Kind::natural, 2}, big_endian);
  for (float& half : halves) half = from_half(static_cast<std::uint16_t>(half));
  return halves;
}

/// Checks that the values fill the rest of the file.
NpyHeader read_whole_header(Stream& stream, const std::string& source) {
  std::uint64_t remaining = stream.size();
  NpyHeader header = read_npy_header(stream, source, remaining);
  const std::uint64_t count = element_count(header.shape);
  if (count == 0) fail(source, " is empty: its shape is ", shape_text(header.shape));
  const std::size_t item_size = header.parts * header.type.size;
  if (count > remaining / item_size) {
    fail(source, " is cut short: ", remaining, " bytes cannot hold an array of shape ",
         shape_text(header.shape), ". Copy or save it again");
  }
  if (count * item_size != remaining) {
    fail(source, " goes on after its array of shape ", shape_text(header.shape),
         ": save each array to a file of its own");
  }
  return header;
}

}  // namespace

std::optional<NpyRows> NpyRows::open(Storage& storage, const std::string& reference,
                                     std::size_t axes) {
  constexpr std::size_t kLeastValues = 4096;
  std::shared_ptr<Storage> lasting =
      has_extension(reference, ".npy") ? storage.lasting(reference) : nullptr;
  if (!lasting) return {};
  const NpyHeader header = read_whole_header(*storage.open(reference), reference);
  const Shape& shape = header.shape;
  if (header.column_major || header.parts == 2 || shape.size() <= axes ||
      element_count(Shape(&shape[axes], shape.data() + shape.size())) < kLeastValues)
    return {};
  return NpyRows{std::move(lasting), reference, shape, axes};
}

Array NpyRows::row(std::size_t index) const {
  const std::unique_ptr<Stream> stream = storage->open(path);
  NpyHeader header = read_whole_header(*stream, path);
  if (header.shape != shape || header.column_major || header.parts == 2)
    fail(path, " changed while it was in use");
  header.shape.assign(&shape[axes - 1], shape.data() + shape.size());
  header.shape[0] = 1;
  stream->skip(std::uint64_t{index} * element_count(header.shape) * header.type.size);
  return {header.shape, read_npy_values(*stream, header), {}, path, ArrayFormat::npy};
}

Array read_npy(Stream& stream, const std::string& source) {
  const NpyHeader header = read_whole_header(stream, source);
  const std::uint64_t count = element_count(header.shape);
  const std::uint64_t held = header.type.fits_float() ? 4 : 8;
  stream.admit(count * held * header.parts * (header.column_major || header.parts == 2 ? 2 : 1));
  Array array{header.shape, read_npy_values(stream, header), {}, source, ArrayFormat::npy};
  if (header.parts == 2) separate_parts(array);
  if (header.column_major) from_column_major(array);
  return array;
}

std::string npy_header(std::span<const std::size_t> shape, std::size_t item_size) {
  std::string dict = message("{'descr': '<f", item_size,
                             "', 'fortran_order': False, 'shape': ", shape_text(shape), ", }");
  // The values start at a multiple of 64 bytes.
  dict.append(63 - (kNpyMagic.size() + 4 + dict.size()) % 64, ' ');
  dict += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(dict.size() % 256) +
         static_cast<char>(dict.size() / 256) + dict;
}

}  // namespace ifc::formats
