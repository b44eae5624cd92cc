#include <cstdarg>
#include <cstring>

/// The caller supplies these: see imports.js. The text of a number takes under 32 bytes.
extern "C" void ifc_print_number(double value, char* text);
extern "C" double ifc_parse_number(const char* text);

// The linker puts this in place of strtod, whose long double arithmetic is 7% of the download for
// predicting. Its one caller there is the JSON parser, with the full text of a number that it has
// checked.
extern "C" double __wrap_strtod(const char* text, const char** end) {
  *end = text + std::strlen(text);
  return ifc_parse_number(text);
}

// Likewise for snprintf. A message calls it for one number, and the JSON parser for the wording of
// an error that nobody reads.
extern "C" int __wrap_snprintf(char* text, std::size_t size, const char* format, ...) {
  std::memset(text, 0, size);
  if (format[0] != '%') return 0;
  std::va_list values;
  va_start(values, format);
  ifc_print_number(va_arg(values, double), text);
  va_end(values);
  return static_cast<int>(std::strlen(text));
}
