#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace ifc::reproduce {

/// An empty list selects everything.
struct Request {
  std::string plan = "full";
  std::vector<std::string> tasks;
  std::vector<std::string> methods;
  std::vector<std::string> protocols;
  std::vector<std::size_t> ranks;
  std::vector<std::size_t> folds;
  std::size_t shard = 1;  ///< From 1 to `shards`.
  std::size_t shards = 1;
  bool redo = false;
  bool simulate_only = false;
  std::size_t threads = 0;
  std::filesystem::path cache = "build/reproduce/cache";
  std::filesystem::path output;    ///< By default, build/reproduce/PLAN.
  std::filesystem::path datasets;  ///< Where to write the folds, in place of fitting them.
  std::string commit = "unknown";
};

/// Does what the cache lacks, and writes the results. Returns how many jobs failed.
std::size_t run(const Request& request);

}  // namespace ifc::reproduce
