#include <algorithm>

#include "base/message.hpp"
#include "disk_storage.hpp"
#include "ifc/atomic_file.hpp"
#include "ifc/files.hpp"

namespace ifc {

Dataset read_dataset(const std::filesystem::path& path,
                     std::vector<std::filesystem::path>* sources) {
  native::DiskStorage storage(sources);
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    return formats::read_dataset(storage, path.string());
  }
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    files.push_back(entry.path().string());
  }
  std::sort(files.begin(), files.end());
  return formats::read_dataset(storage, formats::choose_entry(files, path.string()));
}

Array read_array(const std::filesystem::path& path, std::vector<std::filesystem::path>* sources) {
  native::DiskStorage storage(sources);
  return formats::read_array(storage, path.string());
}

Grid read_mesh(const std::filesystem::path& path, std::vector<std::filesystem::path>* sources) {
  native::DiskStorage storage(sources);
  return formats::read_mesh(storage, path.string());
}

Model load_model(const std::filesystem::path& path) {
  const auto stream = native::DiskStorage(nullptr).open(path.string());
  stream->admit(2 * stream->size());
  std::vector<std::byte> bytes(stream->size());
  stream->read(bytes);
  try {
    return Model::load(bytes);
  } catch (const Error& error) {
    fail(path.string(), ": ", error.what());
  }
}

void save_model(const Model& model, const std::filesystem::path& path) {
  AtomicFile file(path);
  model.save([&](std::span<const std::byte> bytes) { file.write(bytes); });
  file.commit();
}

}  // namespace ifc
