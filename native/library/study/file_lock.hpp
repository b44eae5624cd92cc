#pragma once

#include <filesystem>

namespace ifc::native {

/// Keeps every other process, and every other one of these, from the same file. The system lets go
/// of it when the process ends, however that is, and whatever children it leaves.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::filesystem::path name_;
  int handle_ = -1;
};

}  // namespace ifc::native
