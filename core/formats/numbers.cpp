#include "formats/numbers.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "base/large_array.hpp"
#include "formats/names.hpp"

namespace ifc::formats {
namespace {

/// Returns whether the sign was a minus.
bool skip_sign(std::string_view& text) {
  return !skip_any(text, {"+"}) && skip_any(text, {"-", "\xE2\x88\x92"});
}

std::size_t move_digits(std::string_view& text, std::string& plain) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  plain += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

/// The unsigned number in C's spelling, or nothing.
std::string plain_spelling(std::string_view text, char decimal_mark) {
  std::string plain;
  std::size_t digits = move_digits(text, plain);
  if (digits >= 1 && digits <= 3 && plain[0] != '0') {
    const std::string_view other_mark = decimal_mark == '.' ? "," : ".";
    while (skip_any(text, {other_mark, "'", "\xC2\xA0", "\xE2\x80\xAF"})) {
      // 1,234e5 has a decimal mark: nobody groups the digits before an exponent.
      if (move_digits(text, plain) != 3 || text.find_first_of("eEdD") != text.npos) return {};
    }
  }
  if (skip_any(text, {{&decimal_mark, 1}})) {
    plain += '.';
    digits += move_digits(text, plain);
  }
  if (digits == 0) return {};
  if (skip_any(text, {"e", "E", "d", "D"})) {
    plain += skip_sign(text) ? "e-" : "e";
    if (move_digits(text, plain) == 0) return {};
  }
  return text.empty() ? plain : std::string();
}

template <class Number, class Stored>
Number narrowed(Stored value) {
  if constexpr (std::is_floating_point_v<Number>) {
    return static_cast<Number>(value);
  } else if constexpr (std::is_integral_v<Stored>) {
    return std::in_range<Number>(value) ? static_cast<Number>(value) : UINT32_MAX;
  } else {
    const auto wide = static_cast<double>(value);
    if (!(wide >= 0 && wide < UINT32_MAX)) return UINT32_MAX;
    return static_cast<Number>(value) == wide ? static_cast<Number>(value) : UINT32_MAX;
  }
}

template <class Stored, bool kSwaps, class Number>
void convert_items(const std::byte* bytes, std::span<Number> numbers) {
  for (Number& number : numbers) {
    std::array<std::byte, sizeof(Stored)> item;
    std::memcpy(item.data(), bytes, sizeof(Stored));
    bytes += sizeof(Stored);
    if (kSwaps) std::reverse(item.begin(), item.end());
    Stored value;
    std::memcpy(&value, item.data(), sizeof value);
    number = narrowed<Number>(value);
  }
}

bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

}  // namespace

std::optional<double> parse_plain_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  if (word.empty()) return std::nullopt;
#ifdef __cpp_lib_to_chars
  // Unlike strtod, this ignores the locale of the program that we are part of.
  double value = 0;
  const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (end != word.data() + word.size()) return std::nullopt;
  if (fault == std::errc()) return value;
  return word.find('-', 1) != word.npos ? 0 : word[0] == '-' ? -INFINITY : INFINITY;
#else
  const std::string text(word);
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return end == text.c_str() + text.size() ? std::optional(value) : std::nullopt;
#endif
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  if (cell.empty()) return NAN;
  std::string_view text = cell;
  const double sign = skip_sign(text) ? -1 : 1;
  // Most numbers are in C's spelling already. strtod would also take 0x1F.
  const bool may_be_plain = decimal_mark == '.' && !text.empty() && text[0] >= '0' &&
                            text[0] <= '9' && !text.starts_with("0x") && !text.starts_with("0X");
  if (const auto value = may_be_plain ? parse_plain_number(text) : std::nullopt)
    return sign * *value;
  const std::string plain = plain_spelling(text, decimal_mark);
  if (!plain.empty()) return sign * parse_plain_number(plain).value_or(NAN);

  if (text.size() > 9) return std::nullopt;
  const std::string word = lowercase(text);
  if (is_one_of(word, {"inf", "infinity", "1.#inf"})) return sign * INFINITY;
  if (is_one_of(word, {"nan", "nan(ind)", "1.#ind", "1.#qnan", "n/a"}) || cell == "NA" ||
      is_spreadsheet_error(cell)) {
    return NAN;
  }
  return std::nullopt;
}

std::optional<std::array<double, 2>> parse_complex(std::string_view cell, char decimal_mark) {
  if (cell.starts_with('(') && cell.ends_with(')')) cell = trimmed(cell.substr(1, cell.size() - 2));
  if (cell.ends_with("im")) cell.remove_suffix(1);  // Julia
  if (!cell.ends_with('i') && !cell.ends_with('j')) return std::nullopt;
  cell.remove_suffix(1);
  std::size_t sign = cell.find_last_of("+-");
  if (sign != cell.npos && sign > 0 && std::string_view("eEdD").find(cell[sign - 1]) != cell.npos)
    sign = cell.substr(0, sign).find_last_of("+-");
  std::string_view real = trimmed(cell.substr(0, sign == cell.npos ? 0 : sign));
  if (real.ends_with('+')) real.remove_suffix(1);  // NumPy's savetxt once wrote "1+-2j".
  const std::string_view size = trimmed(cell.substr(sign + 1));
  if (size.empty() || (real.empty() && size[0] > '9')) return std::nullopt;
  const auto first = real.empty() ? 0.0 : parse_number(real, decimal_mark);
  const auto second = parse_number(size, decimal_mark);
  if (!first || !second) return std::nullopt;
  return std::array{*first, sign != cell.npos && cell[sign] == '-' ? -*second : *second};
}

bool is_number_with(std::string_view cell, char decimal_mark) {
  return parse_number(cell, decimal_mark) || parse_complex(cell, decimal_mark);
}

bool is_number(std::string_view cell) {
  return !cell.empty() && (is_number_with(cell, '.') || is_number_with(cell, ','));
}

bool is_spreadsheet_error(std::string_view cell) {
  return is_one_of(cell, {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"});
}

std::optional<NumberType> NumberType::named(std::string_view name) {
  const std::string lower = lowercase(name);
  std::string_view word = lower;
  skip_any(word, {"vtktype"});
  if (is_one_of(word, {"float", "float32"})) return NumberType{Kind::real, 4};
  if (is_one_of(word, {"double", "float64"})) return NumberType{Kind::real, 8};
  const Kind kind = word.starts_with('u') ? Kind::natural : Kind::whole;
  skip_any(word, {"unsigned_", "signed_", "u"});
  if (is_one_of(word, {"char", "int8"})) return NumberType{kind, 1};
  if (is_one_of(word, {"short", "int16"})) return NumberType{kind, 2};
  if (is_one_of(word, {"int", "int32", "vtkidtype"})) return NumberType{kind, 4};
  if (is_one_of(word, {"long", "int64"})) return NumberType{kind, 8};
  return std::nullopt;
}

template <class Number>
void append_stored(std::vector<Number>& numbers, std::span<const std::byte> bytes, NumberType type,
                   bool big_endian) {
  const std::size_t count = bytes.size() / type.size;
  numbers.resize(numbers.size() + count);
  const auto convert = [&]<class Stored>(Stored) {
    const bool swaps = big_endian != (std::endian::native == std::endian::big);
    (swaps ? convert_items<Stored, true, Number>
           : convert_items<Stored, false, Number>)(bytes.data(), std::span(numbers).last(count));
  };
  const auto convert_whole = [&]<class Signed>(Signed) {
    type.kind == NumberType::Kind::whole ? convert(Signed())
                                         : convert(std::make_unsigned_t<Signed>());
  };
  if (type.kind == NumberType::Kind::real) return type.size == 4 ? convert(0.0F) : convert(0.0);
  if (type.size == 1) return convert_whole(std::int8_t{0});
  if (type.size == 2) return convert_whole(std::int16_t{0});
  if (type.size == 4) return convert_whole(std::int32_t{0});
  convert_whole(std::int64_t{0});
}

template <class Number>
std::optional<std::vector<Number>> from_text(std::string_view& text, std::size_t count) {
  if (count > (text.size() + 1) / 2) return std::nullopt;
  auto numbers = with_room_for<std::vector<Number>>(count);
  while (numbers.size() < count) {
    const std::optional<double> value = parse_plain_number(take_word(text));
    if (!value) return std::nullopt;
    numbers.push_back(narrowed<Number>(*value));
  }
  return numbers;
}

std::string_view take_word(std::string_view& text) {
  const auto* first = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* last = std::find_if(first, text.end(), is_blank);
  text = {last, static_cast<std::size_t>(text.end() - last)};
  return {first, static_cast<std::size_t>(last - first)};
}

template void append_stored(std::vector<float>&, std::span<const std::byte>, NumberType, bool);
template void append_stored(std::vector<double>&, std::span<const std::byte>, NumberType, bool);
template void append_stored(std::vector<std::uint32_t>&, std::span<const std::byte>, NumberType,
                            bool);
template std::optional<std::vector<float>> from_text(std::string_view&, std::size_t);
template std::optional<std::vector<double>> from_text(std::string_view&, std::size_t);
template std::optional<std::vector<std::uint32_t>> from_text(std::string_view&, std::size_t);

}  // namespace ifc::formats
