#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"

namespace ifc {

struct NamedFile {
  std::string name;  ///< A relative path with forward slashes.
  std::span<const std::byte> bytes;
};

/// Reads a dataset from files held in memory, such as those dropped on a web page. `entry` names
/// the manifest or run table among them; when it is empty, there must be just one candidate.
Dataset read_dataset(std::span<const NamedFile> files, const std::string& entry = {});

}  // namespace ifc
