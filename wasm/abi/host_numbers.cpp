// The C library's conversion of numbers to text is a good part of the download for predicting. The
// host writes those numbers instead.
#include <cstdarg>
#include <cstddef>

/// To six significant digits.
extern "C" int ifc_write_number(char* text, double value);

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.

/// Only "%.6g" is ever written, in a message.
extern "C" int __wrap_snprintf(char* text, std::size_t /*size*/, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const double value = va_arg(arguments, double);
  va_end(arguments);
  return ifc_write_number(text, value);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
