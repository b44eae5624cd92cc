#include "boundary.hpp"

#include <malloc.h>

#include <cstddef>
#include <cstdlib>
#include <exception>
#include <new>

namespace ifc::abi {
namespace {

constexpr const char* out_of_memory =
    "This needs more memory than WebAssembly can have here. Dispose of unused models, use fewer "
    "nodes or runs, or use the ifc command.";

std::string reply_text;
const char* error_text = "";

}  // namespace

const char* reply(std::string text) {
  reply_text = std::move(text);
  return reply_text.c_str();
}

void keep_error() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    error_text = out_of_memory;
  } catch (const std::exception& error) {
    error_text = reply(error.what());
  }
}

IFC_EXPORT const char* ifc_error() { return error_text; }

IFC_EXPORT void ifc_release(Handle* handle) { delete handle; }

/// Memory for the caller's arrays, to be given to ifc_free().
IFC_EXPORT void* ifc_allocate(std::size_t size) {
  void* memory = std::malloc(size == 0 ? 1 : size);
  if (memory == nullptr) error_text = out_of_memory;
  return memory;
}

IFC_EXPORT void ifc_free(void* memory) { std::free(memory); }

/// The bytes that are allocated now.
IFC_EXPORT std::size_t ifc_memory_used() { return static_cast<unsigned>(mallinfo().uordblks); }

}  // namespace ifc::abi
