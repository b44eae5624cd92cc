#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/tensor_file.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// Throws an Error that calls the model file damaged, unless `holds`.
void require_stored(bool holds, const std::string& name);

/// Writes the tensors of one part of a model, whose names share a prefix. Empty ones are left out.
/// Arrays are not copied: they, and some copy of this object, must live until the file is written.
class PartWriter {
 public:
  /// If the tensors are `to_be_rounded`, a part may store them in a form that suffers less from it.
  explicit PartWriter(TensorFileWriter& file, bool to_be_rounded = false);

  [[nodiscard]] bool to_be_rounded() const { return to_be_rounded_; }

  [[nodiscard]] PartWriter part(std::string_view name) const;
  [[nodiscard]] PartWriter part(std::size_t index) const { return part(std::to_string(index)); }

  /// These are copied.
  void numbers(std::string_view name, std::vector<double> values) const;
  void copied_matrix(std::string_view name, const Matrix<double>& values) const;

  void array(std::string_view name, std::span<const double> values) const;
  void array(std::string_view name, std::span<const float> values) const;
  void matrix(std::string_view name, const Matrix<double>& values) const;
  void matrix(std::string_view name, const Matrix<float>& values) const;

 private:
  TensorFileWriter* file_;
  bool to_be_rounded_;
  std::string prefix_;
  std::shared_ptr<std::vector<std::vector<double>>> copies_;
};

/// Reads what a PartWriter wrote. A tensor that is missing, empty or of another shape is an Error.
class PartReader {
 public:
  /// Matches every length.
  static constexpr std::size_t kAny = TensorFileReader::kAny;

  explicit PartReader(const TensorFileReader& file) : file_(&file) {}

  [[nodiscard]] PartReader part(std::string_view name) const;
  [[nodiscard]] PartReader part(std::size_t index) const { return part(std::to_string(index)); }

  [[nodiscard]] bool has(std::string_view name) const;
  void require(bool holds, std::string_view name) const;
  /// A count that was stored among the numbers of `name`. It must be whole and in range.
  [[nodiscard]] std::size_t count(double value, std::size_t low, std::size_t high,
                                  std::string_view name) const;

  template <std::size_t kCount>
  [[nodiscard]] std::array<double, kCount> numbers(std::string_view name) const {
    std::array<double, kCount> result{};
    std::copy_n(doubles(name, kCount).begin(), kCount, result.begin());
    return result;
  }
  [[nodiscard]] std::vector<double> doubles(std::string_view name, std::size_t size) const;
  [[nodiscard]] std::vector<float> floats(std::string_view name, std::size_t size) const;
  [[nodiscard]] Matrix<double> matrix(std::string_view name, std::size_t rows,
                                      std::size_t cols) const;
  [[nodiscard]] Matrix<float> float_matrix(std::string_view name, std::size_t rows,
                                           std::size_t cols) const;

 private:
  template <class T>
  [[nodiscard]] Matrix<T> shaped(std::string_view name, const std::vector<T>& values) const;

  const TensorFileReader* file_;
  std::string prefix_;
};

}  // namespace ifc
