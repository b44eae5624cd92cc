#pragma once

#include <array>
#include <concepts>
#include <cstdio>
#include <initializer_list>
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

/// Refers to one part of a message, of any type. A list of these takes less code at each call than
/// appending the parts there, which counts in the WebAssembly download.
class MessagePart {
 public:
  template <class Part>
  explicit MessagePart(const Part& part) : part_(&part), append_(append_as<Part>) {}
  explicit MessagePart(const char* part) : part_(part), append_(append_letters) {}

  void append_to(std::string& text) const { append_(text, part_); }

 private:
  template <class Part>
  static void append_as(std::string& text, const void* part) {
    append_text(text, *static_cast<const Part*>(part));
  }
  static void append_letters(std::string& text, const void* part) {
    text += static_cast<const char*>(part);
  }

  const void* part_;
  void (*append_)(std::string&, const void*);
};

[[gnu::noinline]] inline std::string join_parts(std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) part.append_to(text);
  return text;
}

[[noreturn, gnu::noinline]] inline void fail_with(std::initializer_list<MessagePart> parts) {
  throw Error(join_parts(parts));
}

/// Joins text and numbers. Streams would add their locale tables to the WebAssembly download.
template <class... Parts>
std::string message(const Parts&... parts) {
  return join_parts({MessagePart(parts)...});
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  fail_with({MessagePart(parts)...});
}

}  // namespace ifc
