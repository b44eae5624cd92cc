// The libraries' conversions of numbers to text are a good part of the download for predicting.
// The host writes those numbers instead.
#include <cstdarg>
#include <cstring>

#include "base/json.hpp"

/// To so many significant digits, or with 0, as JSON escapes the letter of that code.
extern "C" int ifc_write_number(char* text, double value, int digits);

/// The linker prefers this to the template's own instance, with its table of powers of ten.
template <>
char* nlohmann::detail::to_chars(char* first, const char* /*last*/, double value) {
  return first + ifc_write_number(first, value, 17);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.

/// Only two things are written: "%.6g" in a message, and a control letter in JSON, as "\u001f".
extern "C" int __wrap_snprintf(char* text, std::size_t /*size*/, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const bool is_letter = std::strchr(format, 'g') == nullptr;
  const double value = is_letter ? va_arg(arguments, int) : va_arg(arguments, double);
  va_end(arguments);
  return ifc_write_number(text, value, is_letter ? 0 : 6);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
