#pragma once

#include <string>
#include <utility>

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
