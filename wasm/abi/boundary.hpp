#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "base/record_json.hpp"

// The C ABI that wasm/src calls. A function that can fail returns zero when it does, and leaves
// its message in ifc_error(). A Handle belongs to the caller, who gives it to ifc_release(). Text
// is UTF-8 with a final zero, and returned text lasts until the next call.
#define IFC_EXPORT extern "C" __attribute__((used, visibility("default")))

namespace ifc::abi {

struct Handle {
  virtual ~Handle() = default;
};

template <class Value>
struct Boxed final : Handle {
  explicit Boxed(Value&& content) : value(std::move(content)) {}
  Value value;
};

template <class Value>
Handle* box(Value value) {
  return new Boxed<Value>(std::move(value));
}

template <class Value>
Value& unbox(Handle* handle) {
  return static_cast<Boxed<Value>*>(handle)->value;
}

/// Holds text for the caller to read.
const char* reply(std::string text);

template <class Value>
const char* reply_json(const Value& value) {
  return reply(as_json_text(value));
}

/// Holds a record's fields as doubles, in their order, for calls that cannot spare JSON's time.
template <Record Value>
const double* reply_numbers(const Value& record) {
  // No field takes less than a byte.
  static std::array<double, sizeof(Value)> numbers;
  double* next = numbers.data();
  for_each_field(record, [&](const Field&, auto field) { *next++ = static_cast<double>(field); });
  return numbers.data();
}

/// Holds the address and the length of each array, for the caller to copy.
template <class... Arrays>
const std::uintptr_t* reply_arrays(const Arrays&... arrays) {
  static std::array<std::uintptr_t, 2 * sizeof...(Arrays)> places;
  std::uintptr_t* next = places.data();
  ((*next++ = reinterpret_cast<std::uintptr_t>(arrays.data()), *next++ = arrays.size()), ...);
  return places.data();
}

template <class Value>
Value parsed(const char* json) {
  Value value{};
  read_json(parse_json(json), "argument", value);
  return value;
}

/// Holds the message of the exception that is being handled.
void keep_error() noexcept;

/// Runs `body`, and turns an exception into a zero result.
template <class Body>
auto guarded(const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    keep_error();
    return {};
  }
}

}  // namespace ifc::abi
