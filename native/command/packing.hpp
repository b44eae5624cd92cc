#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ifc::command {

std::vector<std::byte> gzipped(std::span<const std::byte> bytes);

}  // namespace ifc::command
