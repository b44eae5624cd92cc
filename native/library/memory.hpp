#pragma once

#include <cstddef>
#include <filesystem>

namespace ifc::native {

/// What a container or a cluster job has left, counting its file cache as free. `membership` lists
/// the process's control groups, of either version, and they are mounted under `root`.
std::size_t control_group_room(const std::filesystem::path& membership,
                               const std::filesystem::path& root);

}  // namespace ifc::native
