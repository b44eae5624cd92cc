#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "formats/storage.hpp"

namespace ifc::formats {

/// Reads real numbers of any type, byte order and storage order. float16 and float32 give floats,
/// and the rest doubles.
Array read_npy(Stream& stream, const std::string& source);

/// What precedes the values in a .npy file of floats or doubles (`item_size` 4 or 8).
std::string npy_header(std::span<const std::size_t> shape, std::size_t item_size);

}  // namespace ifc::formats
