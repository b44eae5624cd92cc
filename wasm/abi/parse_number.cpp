#include <cstring>

/// The caller supplies this: see imports.js.
extern "C" double ifc_parse_number(const char* text);

// The linker puts this in place of strtod, whose long double arithmetic is 7% of the download for
// predicting. Its one caller there is the JSON parser, with the full text of a number that it has
// checked.
extern "C" double __wrap_strtod(const char* text, const char** end) {
  *end = text + std::strlen(text);
  return ifc_parse_number(text);
}
