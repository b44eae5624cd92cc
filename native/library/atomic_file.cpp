#include "ifc/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/message.hpp"

namespace ifc {
namespace {

// A fixed table, because a signal handler may neither lock nor allocate.
std::array<std::atomic<const char*>, 1024> open_drafts;

std::atomic<const char*>* register_draft(const char* path) {
  for (auto& slot : open_drafts) {
    const char* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, path)) return &slot;
  }
  return nullptr;
}

std::filesystem::path draft_beside(const std::filesystem::path& target) {
  static std::atomic<unsigned> count = 0;
  std::filesystem::path draft;
  std::error_code ignored;
  do {
    draft = target.parent_path() / message(".ifc-", getpid(), "-", count++, ".part");
  } while (std::filesystem::exists(draft, ignored));
  return draft;
}

/// Also where the last link leads to no file yet.
std::filesystem::path follow_links(std::filesystem::path path) {
  while (std::filesystem::is_symlink(path))
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

/// Some file systems cannot sync a folder, and the file is in place all the same.
void sync_to_disk(const std::filesystem::path& path) {
  const int handle = open(path.empty() ? "." : path.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) return;
  fsync(handle);
  close(handle);
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat earlier {};
  const bool exists = stat(path_.c_str(), &earlier) == 0;
  if (!exists && errno != ENOENT) fail_with_errno();
  if (exists && !S_ISREG(earlier.st_mode)) {
    stream_ = std::fopen(path_.c_str(), "wb");
    if (stream_ == nullptr) fail_with_errno();
    return;
  }
  // Renaming would get round a file's write protection.
  if (exists && access(path_.c_str(), W_OK) != 0) fail_with_errno();

  target_ = follow_links(path_);
  draft_ = draft_beside(target_);
  registration_ = register_draft(draft_.c_str());
  stream_ = std::fopen(draft_.c_str(), "wbx");
  if (stream_ == nullptr) {
    if (registration_ != nullptr) *registration_ = nullptr;
    if (errno == ENOENT) fail("cannot write ", path_.string(), ": its folder does not exist");
    fail_with_errno();
  }
  if (exists) fchmod(fileno(stream_), earlier.st_mode & 0777);
}

AtomicFile::~AtomicFile() { discard(); }

void AtomicFile::write(std::span<const std::byte> bytes) {
  if (stream_ == nullptr) fail("cannot write ", path_.string(), ": it is already closed");
  if (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, stream_) == 1) return;
  fail_with_errno();
}

void AtomicFile::finish() {
  if (stream_ == nullptr) return;
  if (std::fflush(stream_) != 0 || std::ferror(stream_) != 0) fail_with_errno();
  if (!draft_.empty() && fsync(fileno(stream_)) != 0) fail_with_errno();
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_with_errno();
}

void AtomicFile::commit() {
  finish();
  if (draft_.empty()) return;
  if (std::rename(draft_.c_str(), target_.c_str()) == 0) {
    sync_to_disk(target_.parent_path());
  } else if (errno == EBUSY || errno == EXDEV) {
    // A file that is mounted on its own, as in a container, can only be written through.
    std::filesystem::copy_file(draft_, target_, std::filesystem::copy_options::overwrite_existing);
    sync_to_disk(target_);
  } else {
    fail_with_errno();
  }
  discard();
}

void AtomicFile::fail_with_errno() const {
  const char* cause = std::strerror(errno);
  fail("cannot write ", path_.string(), ": ", cause);
}

void AtomicFile::discard() {
  if (stream_ != nullptr) std::fclose(std::exchange(stream_, nullptr));
  if (!draft_.empty()) unlink(draft_.c_str());
  if (registration_ != nullptr) *std::exchange(registration_, nullptr) = nullptr;
  draft_.clear();
}

void remove_unfinished_files() noexcept {
  for (const auto& slot : open_drafts) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace ifc
