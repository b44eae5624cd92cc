#include "formats/vtk/legacy_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"

namespace ifc::formats::vtk {
namespace {

constexpr NumberType kLegacyByte{NumberType::Kind::natural, 1};
/// Binary data may run far without a space.
constexpr std::size_t kLongestKeyword = 32;

}  // namespace

std::string legacy_name(std::string_view word) {
  std::string name;
  for (std::size_t i = 0; i < word.size(); ++i) {
    unsigned char byte = word[i];
    if (byte == '%' && i + 2 < word.size() &&
        std::from_chars(&word[i + 1], &word[i + 1] + 2, byte, 16).ec == std::errc()) {
      i += 2;
    }
    name += static_cast<char>(byte);
  }
  return printable(name);
}

LegacyText::LegacyText(std::string_view text, std::string path)
    : rest_(text), path_(std::move(path)) {
  take_line();
  take_line();
  is_binary_ = start_section() == "binary";
  if (!is_binary_ && section_ != "ascii") fail_damaged("stands where ASCII or BINARY belongs");
}

const std::string& LegacyText::start_section() {
  return section_ = lowercase(word().substr(0, kLongestKeyword));
}

void LegacyText::fail_damaged(const char* cause) const {
  fail(path_, " is cut short or damaged: ", in_quotes(section_), " ", cause, ". Write it again");
}

std::string_view LegacyText::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  return trimmed(line.substr(0, line.find('\r')));
}

std::span<const std::byte> LegacyText::take_bytes(std::uint64_t size) {
  if (size > rest_.size()) fail_damaged("runs past the end");
  const std::string_view bytes = rest_.substr(0, static_cast<std::size_t>(size));
  rest_.remove_prefix(bytes.size());
  return std::as_bytes(std::span(bytes));
}

bool LegacyText::take(std::string_view keyword) {
  std::string_view ahead = rest_;
  if (lowercase(take_word(ahead).substr(0, kLongestKeyword)) != keyword) return false;
  rest_ = ahead;
  return true;
}

std::size_t LegacyText::count(std::size_t most) {
  const double value = parse_plain_number(word()).value_or(-1);
  if (!(value >= 0)) fail_damaged("lacks its size");
  if (value > static_cast<double>(most))
    fail(path_, " has ", value, " items in ", in_quotes(section_), ", past the limit of ", most);
  return static_cast<std::size_t>(value);
}

std::size_t LegacyText::scalar_components() {
  // Some writers leave out the table, and then only its line tells a count from a value.
  LegacyText ahead = *this;
  bool has_count = !LegacyText(*this).take_line().empty();
  const bool is_number = parse_plain_number(ahead.word()).has_value();
  has_count = is_number && (has_count || ahead.take("lookup_table"));
  const std::size_t components = has_count ? count(limits::kChannels) : 1;
  if (take("lookup_table")) word();
  return components;
}

std::vector<double> LegacyText::heading_numbers(std::size_t size) {
  auto values = from_text<double>(rest_, size);
  if (!values) fail_damaged("has too few numbers");
  return *std::move(values);
}

NumberType LegacyText::number_type(std::string_view name) const {
  if (name.empty()) fail_damaged("lacks its type");
  const auto type = NumberType::named(name);
  if (!type) {
    fail(path_, " has ", in_quotes(section_), " of the type ", in_quotes(name),
         ", which is not supported: write them as float, double or int");
  }
  return *type;
}

void LegacyText::skip_texts(std::uint64_t count, bool are_lines) {
  take_line();
  for (; count > 0; --count) {
    if (rest_.empty()) fail_damaged("has too few strings");
    if (are_lines) {
      take_line();
      continue;
    }
    // A string follows its length, whose two highest bits say how many bytes that takes.
    const auto first = std::to_integer<unsigned>(take_bytes(1)[0]);
    std::uint64_t length = first & 63U;
    for (const std::byte byte : take_bytes((8U >> (first >> 6U)) - 1))
      length = length << 8U | std::to_integer<unsigned>(byte);
    take_bytes(length);
  }
}

bool LegacyText::read_array(DataArray& array, std::size_t rows, std::string_view type) {
  if (array.components == 0) fail_damaged("has no components");
  const std::uint64_t size = std::uint64_t{rows} * array.components;
  const std::string kind = lowercase(type.substr(0, kLongestKeyword));
  const bool is_text = is_one_of(kind, {"string", "utf8_string", "variant"});
  if (is_text) {
    skip_texts(size, !is_binary_ || kind == "variant");
  } else if (kind == "bit") {
    auto values = numbers<double>(is_binary_ ? (size + 7) / 8 : size, kLegacyByte);
    array.values = is_binary_ ? unpack_bits(values, static_cast<std::size_t>(size)) : values;
    array.is_whole = true;
  } else {
    const NumberType stored = number_type(type);
    array.values = stored.fits_float() ? FieldValues(numbers<float>(size, stored))
                                       : numbers<double>(size, stored);
    array.is_whole = stored.kind != NumberType::Kind::real;
    // As text, VTK writes a char of -1 as 255.
    if (stored.kind == NumberType::Kind::whole && stored.size == 1) {
      for (double& value : std::get<std::vector<double>>(array.values))
        value -= value > INT8_MAX ? UINT8_MAX + 1 : 0;
    }
  }
  array.component_names = take_metadata(array.components);
  return !is_text;
}

std::vector<double> LegacyText::colours(std::uint64_t size) {
  std::vector<double> values = numbers<double>(size, kLegacyByte);
  for (double& value : values) value = is_binary_ ? value : std::round(255 * value);
  return values;
}

Names LegacyText::take_metadata(std::size_t components) {
  if (!take("metadata")) return {};
  take_line();
  Names names;
  // An empty line ends it, unless that is a component's name or comes before the last key.
  for (double keys = 0; !rest_.empty();) {
    std::string_view line = take_line();
    const std::string key = lowercase(take_word(line));
    if (key.empty() && !(keys > 0)) break;
    if (key == "information") keys = parse_plain_number(take_word(line)).value_or(0);
    if (key == "name") --keys;
    while (key == "component_names" && names.size() < components && !rest_.empty())
      names.push_back(legacy_name(take_line()));
  }
  return names.size() == components ? names : Names();
}

}  // namespace ifc::formats::vtk
