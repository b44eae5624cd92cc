#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace ifc::formats::vtk {

struct Compressor {
  std::string_view name;  ///< As an XML file has it.
  double best_ratio;      ///< It shrinks nothing further than this.
  /// Whether `packed` holds exactly enough to fill `bytes`, which it does.
  bool (*expand)(std::span<const std::byte> packed, std::span<std::byte> bytes);
};

/// Null for an empty name. Throws an Error for one that this build cannot read.
const Compressor* find_compressor(std::string_view name, const std::string& source);

}  // namespace ifc::formats::vtk
