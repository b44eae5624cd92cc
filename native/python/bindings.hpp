#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/message.hpp"
#include "formats/storage.hpp"

// What the files of ifc_surrogate._core share.
namespace ifc::python {

namespace py = pybind11;

/// The numbers of a C-contiguous array, which stay in place for as long as this lives.
class Numbers {
 public:
  explicit Numbers(const py::handle& array, bool writable = false) {
    const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (writable ? PyBUF_WRITABLE : 0);
    if (!array.is_none() && PyObject_GetBuffer(array.ptr(), &buffer_, flags) != 0)
      throw py::error_already_set();
  }
  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;
  ~Numbers() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] bool is_float() const { return format() == "f"; }

  /// Empty for None.
  template <class Value>
  [[nodiscard]] std::span<Value> as() const {
    if (buffer_.obj == nullptr) return {};
    if (format() != py::format_descriptor<std::remove_const_t<Value>>::format())
      fail("an array has the wrong type of number");
    return values<Value>();
  }

  [[nodiscard]] ArrayView view() const {
    const std::vector<std::size_t> shape(buffer_.shape, buffer_.shape + buffer_.ndim);
    if (format() == "Zf") return {values<const float>(), shape, /*is_complex=*/true};
    if (format() == "Zd") return {values<const double>(), shape, /*is_complex=*/true};
    return is_float() ? ArrayView{as<const float>(), shape} : ArrayView{as<const double>(), shape};
  }

 private:
  template <class Value>
  [[nodiscard]] std::span<Value> values() const {
    return {static_cast<Value*>(buffer_.buf),
            static_cast<std::size_t>(buffer_.len) / sizeof(Value)};
  }
  [[nodiscard]] std::string_view format() const {
    return buffer_.format == nullptr ? "" : buffer_.format;
  }

  Py_buffer buffer_{};
};

template <class Work>
auto unlocked(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

/// Reads one of Python's binary files, which holds `size` bytes. It takes the GIL as it needs it.
std::unique_ptr<formats::Stream> stream_of(py::object file, std::uint64_t size, std::string source);

/// The class Dataset, and the core's rules for the names of columns.
void bind_datasets(py::module_& module);

/// A study that runs itself.
void bind_running(py::module_& module);

}  // namespace ifc::python
