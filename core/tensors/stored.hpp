#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "numerics/matrix.hpp"
#include "support/message.hpp"
#include "tensors/tensor_file.hpp"

namespace ifc {

/// Throws an Error that calls the model file damaged, unless `holds`.
inline void require_stored(bool holds, const std::string& name) {
  if (!holds) fail("the model file is damaged: its \"", name, "\" is not valid; train again");
}

template <class T>
void save_matrix(TensorFileWriter& file, std::string name, const Matrix<T>& matrix) {
  file.add(std::move(name), matrix.values(), {matrix.rows(), matrix.cols()});
}

/// Either length may be TensorFileReader::kAny, but the matrix may not be empty.
template <class T = double>
Matrix<T> load_matrix(const TensorFileReader& file, const std::string& name, std::size_t rows,
                      std::size_t cols) {
  std::vector<T> values;
  if constexpr (std::is_same_v<T, float>) {
    values = file.floats(name, {rows, cols});
  } else {
    values = file.doubles(name, {rows, cols});
  }
  require_stored(!values.empty(), name);
  const TensorShape& shape = file.shape(name, 2);
  return Matrix<T>(MatrixView<const T>{values.data(), shape[0], shape[1]});
}

}  // namespace ifc
