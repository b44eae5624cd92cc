#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/tensor_file.hpp"

// A tensor may be stored as whole numbers, which gzip shrinks several times. Its bytes are then
// those numbers, as differences in zigzag LEB128, and the tensor NAME.code says how to read them:
//
//   type, squared, axes, each length, and for each equal block of values: scale and four lags
//
// A block is summed at each lag that is not 0. A value is its number over the scale, or the square
// of that.
namespace ifc {

inline constexpr const char* kCodeSuffix = ".code";

struct Rounding {
  /// For each equal block of the values, the whole numbers in one unit.
  std::vector<double> scales;
  /// How far apart like values may lie. Those that help are used.
  std::vector<std::size_t> lags = {};
  /// Rounds the square roots.
  bool squared = false;
};

struct RoundedTensor {
  std::vector<std::byte> numbers;
  std::vector<double> code;
};

double value_at(const StoredTensor& tensor, std::size_t index);

/// The numbers are empty if a value is not finite, or too large for its scale.
RoundedTensor round_tensor(const StoredTensor& tensor, const Rounding& rounding);

/// Gives `tensor` its own type and shape, and puts its values in `storage`. False if the code does
/// not fit the numbers.
bool restore_tensor(StoredTensor& tensor, std::span<const double> code, std::string& storage);

}  // namespace ifc
