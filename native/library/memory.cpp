#include "memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

#include "ifc/files.hpp"

namespace ifc {
namespace {

/// The number after `key` in one of the kernel's files, or at its start.
std::optional<std::size_t> kernel_figure(const std::filesystem::path& path,
                                         const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) continue;
  std::size_t figure = 0;
  return file >> figure ? std::optional(figure) : std::nullopt;
}

/// The least over a group and those above it.
std::size_t room_in_groups(const std::filesystem::path& mount, std::filesystem::path group,
                           const char* limit_file, const char* used_key) {
  std::size_t room = SIZE_MAX;
  for (;; group = group.parent_path()) {
    if (const auto limit = kernel_figure(mount / group / limit_file)) {
      const std::size_t used = kernel_figure(mount / group / "memory.stat", used_key).value_or(0);
      room = std::min(room, *limit - std::min(*limit, used));
    }
    if (!group.has_relative_path()) return room;
  }
}

}  // namespace

std::size_t native::control_group_room(const std::filesystem::path& membership,
                                       const std::filesystem::path& root) {
  std::filesystem::path unified, memory;
  std::ifstream groups(membership);
  // Each line is number:controllers:path, and version 2's has no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::size_t end = line.find(":/");
    if (end == line.npos) continue;
    if (line.starts_with("0::")) unified = line.substr(end + 2);
    if (line.substr(0, end).find("memory") != line.npos) memory = line.substr(end + 2);
  }
  return std::min(room_in_groups(root, unified, "memory.max", "anon"),
                  room_in_groups(root / "memory", memory, "memory.limit_in_bytes", "total_rss"));
}

std::size_t available_memory() {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::optional<std::size_t> kibibytes = kernel_figure("/proc/meminfo", "MemAvailable:");
  std::size_t room = kibibytes ? *kibibytes * 1024 : page * sysconf(_SC_PHYS_PAGES);
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const std::size_t used = page * kernel_figure("/proc/self/statm").value_or(0);
    room = std::min<std::size_t>(room, limit.rlim_cur - std::min<rlim_t>(limit.rlim_cur, used));
  }
  return std::min(room, native::control_group_room("/proc/self/cgroup", "/sys/fs/cgroup"));
}

}  // namespace ifc
