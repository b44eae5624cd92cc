#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>

namespace ifc {

/// A file that takes its name only once it is whole and on disk, so that a crash or a full disk
/// leaves any earlier file intact. Without commit() it leaves nothing. A device or a pipe is
/// written directly, and a file that is a mount point gets a copy of the whole.
class AtomicFile {
 public:
  /// Throws an Error if the file cannot be written, so open it before the work starts.
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Ends the writing. To replace several files together, finish them all and then commit them.
  void finish();
  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;
  void discard();

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< The path with its links followed.
  std::filesystem::path draft_;
  std::FILE* stream_ = nullptr;
  std::atomic<const char*>* registration_ = nullptr;
};

/// Deletes the drafts of all uncommitted AtomicFiles. A signal handler may call it.
void remove_unfinished_files() noexcept;

}  // namespace ifc
