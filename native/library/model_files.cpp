#include "base/message.hpp"
#include "disk_storage.hpp"
#include "ifc/atomic_file.hpp"
#include "ifc/files.hpp"

namespace ifc {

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
