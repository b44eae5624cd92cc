#include "formats/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "formats/names.hpp"

namespace ifc::formats {
namespace {

bool skip_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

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

bool is_number(std::string_view cell) {
  return !cell.empty() && (parse_number(cell, '.') || parse_number(cell, ','));
}

bool is_spreadsheet_error(std::string_view cell) {
  return is_one_of(cell, {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"});
}

}  // namespace ifc::formats
