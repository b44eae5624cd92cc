#pragma once

#include <array>
#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>

#include "ifc/error.hpp"

namespace ifc {

inline void append_text(std::string& text, std::string_view part) { text += part; }

template <std::integral Integer>
void append_text(std::string& text, Integer part) {
  text += std::to_string(part);
}

template <std::floating_point Real>
void append_text(std::string& text, Real part) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.6g", static_cast<double>(part));
  text += digits.data();
}

/// Joins text and numbers. Streams would add their locale tables to the WebAssembly download.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(message(parts...));
}

}  // namespace ifc
