// The C library's strtod works in quadruple precision, and is a twentieth of the download for
// predicting. That reads only whole numerals, which the host rounds alike.
#include <cstring>

extern "C" double ifc_parse_number(const char* text);

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name.
extern "C" double __wrap_strtod(const char* text, char** end) {
  if (end != nullptr) *end = std::strchr(const_cast<char*>(text), '\0');
  return ifc_parse_number(text);
}
