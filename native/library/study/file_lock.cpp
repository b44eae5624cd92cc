#include "study/file_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <mutex>
#include <set>

#include "base/message.hpp"
#include "disk_storage.hpp"

namespace ifc::native {
namespace {

namespace fs = std::filesystem;

/// A record lock, unlike flock(), stays behind at a fork, but does not keep out its own process.
struct HeldLocks {
  std::mutex mutex;
  std::set<fs::path> names;
};

HeldLocks& held_locks() {
  static HeldLocks held;
  return held;
}

[[noreturn]] void refuse(const fs::path& path) {
  fail(path.string(), " is in use by another call: wait for that to end, or stop it");
}

bool is_still_named(int handle, const fs::path& name) {
  struct stat own {};
  struct stat named {};
  return fstat(handle, &own) == 0 && stat(name.c_str(), &named) == 0 && own.st_ino == named.st_ino;
}

}  // namespace

/// The file itself is replaced at each save, so the lock is on one beside it.
FileLock::FileLock(const fs::path& path) {
  DiskStorage(nullptr).open(path.string());
  const fs::path real = fs::canonical(path);
  name_ = real.parent_path() / message(".", real.filename().string(), ".lock");
  const std::scoped_lock guard(held_locks().mutex);
  if (held_locks().names.contains(name_)) refuse(path);
  for (;;) {
    handle_ = open(name_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (handle_ < 0) fail("cannot write beside ", path.string(), ": ", std::strerror(errno));
    if (lockf(handle_, F_TLOCK, 0) != 0) {
      const int cause = errno;
      close(handle_);
      if (cause == EAGAIN || cause == EACCES) refuse(path);
      fail("cannot lock ", path.string(), ": ", std::strerror(cause));
    }
    // The last owner may have deleted it between the opening and the locking.
    if (is_still_named(handle_, name_)) break;
    close(handle_);
  }
  held_locks().names.insert(name_);
}

FileLock::~FileLock() {
  const std::scoped_lock guard(held_locks().mutex);
  unlink(name_.c_str());
  close(handle_);
  held_locks().names.erase(name_);
}

}  // namespace ifc::native
