#include "base/stored.hpp"

#include <cmath>
#include <utility>

#include "base/message.hpp"

namespace ifc {
namespace {

std::string full_name(std::string prefix, std::string_view name) { return prefix.append(name); }

}  // namespace

void require_stored(bool holds, const std::string& name) {
  if (!holds) fail("the model file is damaged: its \"", name, "\" is not valid; train again");
}

PartWriter::PartWriter(TensorFileWriter& file, bool to_be_rounded)
    : file_(&file),
      to_be_rounded_(to_be_rounded),
      copies_(std::make_shared<std::vector<std::vector<double>>>()) {}

PartWriter PartWriter::part(std::string_view name) const {
  PartWriter inner = *this;
  inner.prefix_.append(name) += '.';
  return inner;
}

void PartWriter::numbers(std::string_view name, std::vector<double> values) const {
  array(name, copies_->emplace_back(std::move(values)));
}

void PartWriter::copied_matrix(std::string_view name, const Matrix<double>& values) const {
  const auto& copy = copies_->emplace_back(values.values().begin(), values.values().end());
  file_->add(full_name(prefix_, name), copy, {values.rows(), values.cols()});
}

void PartWriter::array(std::string_view name, std::span<const double> values) const {
  if (!values.empty()) file_->add(full_name(prefix_, name), values, {values.size()});
}

void PartWriter::array(std::string_view name, std::span<const float> values) const {
  if (!values.empty()) file_->add(full_name(prefix_, name), values, {values.size()});
}

void PartWriter::matrix(std::string_view name, const Matrix<double>& values) const {
  if (values.size() == 0) return;
  file_->add(full_name(prefix_, name), values.values(), {values.rows(), values.cols()});
}

void PartWriter::matrix(std::string_view name, const Matrix<float>& values) const {
  if (values.size() == 0) return;
  file_->add(full_name(prefix_, name), values.values(), {values.rows(), values.cols()});
}

PartReader PartReader::part(std::string_view name) const {
  PartReader inner = *this;
  inner.prefix_.append(name) += '.';
  return inner;
}

bool PartReader::has(std::string_view name) const {
  return file_->contains(full_name(prefix_, name));
}

void PartReader::require(bool holds, std::string_view name) const {
  require_stored(holds, full_name(prefix_, name));
}

std::size_t PartReader::count(double value, std::size_t low, std::size_t high,
                              std::string_view name) const {
  require(value >= static_cast<double>(low) && value <= static_cast<double>(high) &&
              value == std::floor(value),
          name);
  return static_cast<std::size_t>(value);
}

std::vector<double> PartReader::doubles(std::string_view name, std::size_t size) const {
  std::vector<double> values = file_->doubles(full_name(prefix_, name), {size});
  require(!values.empty(), name);
  return values;
}

std::vector<float> PartReader::floats(std::string_view name, std::size_t size) const {
  return file_->floats(full_name(prefix_, name), {size});
}

template <class T>
Matrix<T> PartReader::shaped(std::string_view name, const std::vector<T>& values) const {
  require(!values.empty(), name);
  const TensorShape& shape = file_->shape(full_name(prefix_, name), 2);
  return Matrix<T>(MatrixView<const T>{values.data(), shape[0], shape[1]});
}

Matrix<double> PartReader::matrix(std::string_view name, std::size_t rows, std::size_t cols) const {
  return shaped(name, file_->doubles(full_name(prefix_, name), {rows, cols}));
}

Matrix<float> PartReader::float_matrix(std::string_view name, std::size_t rows,
                                       std::size_t cols) const {
  return shaped(name, file_->floats(full_name(prefix_, name), {rows, cols}));
}

}  // namespace ifc
