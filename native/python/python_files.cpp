#include <algorithm>
#include <utility>

#include "bindings.hpp"
#include "disk_storage.hpp"

// Python's own files as streams. Its zipfile stands in for libzip, which a wheel could only carry
// together with OpenSSL.
namespace ifc::python {
namespace {

/// Calls `work` with the GIL, and turns Python's exceptions into an Error. Ctrl-C passes.
template <class Work>
auto or_fail(const std::string& complaint, const Work& work) {
  const py::gil_scoped_acquire lock;
  try {
    return work();
  } catch (const py::error_already_set& fault) {
    if (!fault.matches(PyExc_Exception) || fault.matches(PyExc_MemoryError)) throw;
    fail(complaint, ": copy or save it again");
  }
}

class PythonStream final : public formats::Stream {
 public:
  PythonStream(py::object file, std::uint64_t size, std::string source)
      : file_(std::move(file)), size_(size), source_(std::move(source)) {
    native::check_file_size(source_, size_);
  }
  PythonStream(const PythonStream&) = delete;
  PythonStream& operator=(const PythonStream&) = delete;
  ~PythonStream() override {
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(file_.release().ptr());
    PyGILState_Release(state);
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void admit(std::uint64_t bytes) const override { native::check_memory_to_read(source_, bytes); }

  void read(std::span<std::byte> bytes) override {
    // zipfile inflates into a buffer of its own, as large as the request.
    constexpr std::size_t kPiece = 1U << 20U;
    or_fail(source_ + " is damaged", [&] {
      while (!bytes.empty()) {
        const auto room = static_cast<py::ssize_t>(std::min(bytes.size(), kPiece));
        const auto view = py::memoryview::from_memory(bytes.data(), room, /*readonly=*/false);
        const auto count = file_.attr("readinto")(view).cast<std::size_t>();
        if (count == 0) fail(source_, " is cut short: copy or save it again");
        bytes = bytes.subspan(count);
      }
    });
  }

 private:
  py::object file_;
  std::uint64_t size_;
  std::string source_;
};

py::object zip_file(const std::string& path) {
  return py::module_::import("zipfile").attr("ZipFile")(path);
}

}  // namespace

std::unique_ptr<formats::Stream> stream_of(py::object file, std::uint64_t size,
                                           std::string source) {
  return std::make_unique<PythonStream>(std::move(file), size, std::move(source));
}

}  // namespace ifc::python

namespace ifc::native {

std::vector<std::string> DiskStorage::list_zip(const std::string& path) {
  open(path);
  return python::or_fail(path + " is cut short, or is not a .npz file", [&] {
    // A member that was appended again is listed once.
    const pybind11::object names = python::zip_file(path).attr("namelist")();
    return pybind11::list(pybind11::dict().attr("fromkeys")(names)).cast<Names>();
  });
}

std::unique_ptr<formats::Stream> DiskStorage::open_zip(const std::string& path,
                                                       const std::string& member) {
  const std::string source = message(member, " in ", path);
  return python::or_fail(source + " is damaged", [&] {
    const pybind11::object archive = python::zip_file(path);
    const auto size = archive.attr("getinfo")(member).attr("file_size").cast<std::uint64_t>();
    return python::stream_of(archive.attr("open")(member), size, source);
  });
}

}  // namespace ifc::native
