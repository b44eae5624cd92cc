#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "formats/exports/run_text.hpp"
#include "formats/sheet.hpp"
#include "formats/study_roles.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

/// One file, read from start to end straight into the reader's own buffers.
class Stream {
 public:
  virtual ~Stream() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// Fills all of `bytes` or throws an Error. Callers stay within size().
  virtual void read(std::span<std::byte> bytes) = 0;
  /// Likewise passes over some bytes. Only the files of a lasting Storage need to.
  virtual void skip(std::uint64_t /*bytes*/) { fail("this file can only be read in order"); }
  /// Throws an Error if the host cannot hold that many more bytes for this file.
  virtual void admit(std::uint64_t /*bytes*/) const {}
};

/// Where files come from: a disk or memory. Each call throws an Error that names the file.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual std::unique_ptr<Stream> open(const std::string& path) = 0;
  /// Whether it is sure that there is no such file, nor any that the name could be a slip for.
  virtual bool lacks(const std::string& /*path*/) { return false; }
  /// The names of an archive's members, such as "x.npy".
  virtual std::vector<std::string> list_zip(const std::string& path) = 0;
  virtual std::unique_ptr<Stream> open_zip(const std::string& path, const std::string& member) = 0;
  /// The names in a folder, whose path is empty or ends in a slash. It may have none.
  virtual std::vector<std::string> list_folder(const std::string& folder) = 0;
  /// One that can open a run's files at any later time, and on several threads. Null if they are
  /// only lent.
  virtual std::shared_ptr<Storage> lasting(const std::string& /*path*/) { return nullptr; }
  /// `variable` is empty where the file should hold just one array.
  virtual Array read_matlab(const std::string& path, const std::string& variable) = 0;
  /// The array that a name stands for, if the host holds one in place of a file.
  virtual std::optional<RunArray> held_array(const std::string& /*name*/) { return {}; }
  /// Hears of each run or level of a dataset that has been read.
  virtual void note_read(std::size_t /*done*/, std::size_t /*total*/) {}
};

/// Messages call the copy `source`.
Array copy_view(const ArrayView& view, const std::string& source);

/// Reads "x.npy", "x.csv", "runs.npz:x" or "runs.mat:X". A table loses the columns that label its
/// rows, as leave_out_labels() has it.
Array read_array(Storage& storage, const std::string& reference, const Names& stated = {},
                 StudyRoles* study = nullptr, const WordReader& words = {});

/// The same for the file of one run, which may be a solver's text export.
RunArray read_run_array(Storage& storage, const std::string& reference);

/// Whether the file of a run, or every file of its pattern, is yet to be made.
bool lacks_run(Storage& storage, const std::string& reference);

/// The nodes of a mesh, from an array of their positions, or with its cells from a VTK file.
Grid read_mesh(Storage& storage, const std::string& reference);

/// Reads the manifest or run table at `path`.
Dataset read_dataset(Storage& storage, const std::string& path, const ModelColumns& model = {});

/// The manifest or run table among the files of the folder called `place`.
std::string choose_entry(const std::vector<std::string>& paths, const std::string& place);

/// The whole of a UTF-8 file, without its byte-order mark.
std::string read_text(Stream& stream, const std::string& path);

/// Where `reference` leads when it is written in the file at `origin`.
std::string resolve(const std::string& origin, std::string reference);

std::string_view file_name(std::string_view path);

/// Calls `read`, and starts the message of any Error with `place`.
template <class Read>
auto at_place(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail(place, ": ", error.what());
  }
}

/// Ignores case.
bool has_extension(std::string_view path, std::string_view extension);

/// Reads numbers of any type, byte order and storage order. float16, float32 and complex64 give
/// floats, and the rest doubles.
Array read_npy(Stream& stream, const std::string& source);

/// A .npy file whose rows are read one at a time, whenever they are needed and on any thread.
struct NpyRows {
  /// Its first `axes` axes count the rows. There is none for any other reference, for a file that
  /// is only lent, for complex numbers, for Fortran's order, and for rows that are not worth it.
  static std::optional<NpyRows> open(Storage& storage, const std::string& reference,
                                     std::size_t axes);

  /// With a first axis of one.
  [[nodiscard]] Array row(std::size_t index) const;

  std::shared_ptr<Storage> storage;
  std::string path;
  std::vector<std::size_t> shape;
  std::size_t axes;
};

/// What precedes the values in a .npy file of floats or doubles (`item_size` 4 or 8).
std::string npy_header(std::span<const std::size_t> shape, std::size_t item_size);

}  // namespace ifc::formats
