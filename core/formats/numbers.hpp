#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace ifc::formats {

/// Reads a number whose decimal mark is '.' or ','. It may group its thousands, and have Fortran's
/// D for its exponent. An empty cell, and the words for a missing value, give NaN.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

/// Reads a number in C's spelling, quickly.
std::optional<double> parse_plain_number(std::string_view word);

/// The real and the imaginary part of "1.2+3.4i", "(1-2j)" or "5i". Gives nothing for a real
/// number.
std::optional<std::array<double, 2>> parse_complex(std::string_view cell, char decimal_mark);

/// Whether the cell is a real or a complex number, or empty.
bool is_number_with(std::string_view cell, char decimal_mark);

/// Whether the cell is filled and is a number under either decimal mark.
bool is_number(std::string_view cell);

/// "#N/A", "#DIV/0!" and their like.
bool is_spreadsheet_error(std::string_view cell);

struct NumberType {
  enum class Kind { real, whole, natural };
  Kind kind = Kind::real;
  std::size_t size = 4;

  [[nodiscard]] bool fits_float() const { return kind == Kind::real && size <= sizeof(float); }
  /// By its name in either of VTK's formats, such as "Float32" or "unsigned_char".
  static std::optional<NumberType> named(std::string_view name);
};

// Each gives floats, doubles or node numbers. A node number that is negative, not whole or too
// large becomes the largest.

/// Adds as many numbers as `bytes` hold whole.
template <class Number>
void append_stored(std::vector<Number>& numbers, std::span<const std::byte> bytes, NumberType type,
                   bool big_endian);

/// Takes `count` numbers from the start of `text`, or gives nothing if it has fewer.
template <class Number>
std::optional<std::vector<Number>> from_text(std::string_view& text, std::size_t count);

/// Takes the next word from `text`; empty at its end.
std::string_view take_word(std::string_view& text);

}  // namespace ifc::formats
