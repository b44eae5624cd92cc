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

/// What a container or a cluster job has left, counting its file cache as free.
std::size_t control_group_room() {
  std::ifstream groups("/proc/self/cgroup");
  std::string line;
  while (std::getline(groups, line) && !line.starts_with("0::/")) continue;
  std::size_t room = SIZE_MAX;
  for (std::filesystem::path group = line.starts_with("0::/") ? line.substr(4) : "";;
       group = group.parent_path()) {
    const std::filesystem::path folder = "/sys/fs/cgroup" / group;
    if (const auto limit = kernel_figure(folder / "memory.max")) {
      const std::size_t used = kernel_figure(folder / "memory.stat", "anon").value_or(0);
      room = std::min(room, *limit - std::min(*limit, used));
    }
    if (!group.has_relative_path()) return room;
  }
}

}  // namespace

std::size_t available_memory() {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::optional<std::size_t> kibibytes = kernel_figure("/proc/meminfo", "MemAvailable:");
  std::size_t room = kibibytes ? *kibibytes * 1024 : page * sysconf(_SC_PHYS_PAGES);
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const std::size_t used = page * kernel_figure("/proc/self/statm").value_or(0);
    room = std::min<std::size_t>(room, limit.rlim_cur - std::min<rlim_t>(limit.rlim_cur, used));
  }
  return std::min(room, control_group_room());
}

}  // namespace ifc
