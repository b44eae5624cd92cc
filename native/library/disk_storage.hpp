#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "formats/storage.hpp"
#include "ifc/files.hpp"

namespace ifc::native {

class DiskStorage final : public formats::Storage {
 public:
  /// Every file that is opened is added to `sources`, unless that is null.
  explicit DiskStorage(std::vector<std::filesystem::path>* sources, ReadProgress progress = {})
      : sources_(sources), progress_(std::move(progress)) {}

  std::unique_ptr<formats::Stream> open(const std::string& path) override;
  bool lacks(const std::string& path) override;
  std::vector<std::string> list_zip(const std::string& path) override;
  std::unique_ptr<formats::Stream> open_zip(const std::string& path,
                                            const std::string& member) override;
  std::vector<std::string> list_folder(const std::string& folder) override;
  std::shared_ptr<Storage> lasting(const std::string& /*path*/) override {
    return std::make_shared<DiskStorage>(nullptr);
  }
  /// `variable` may lead into structs and cell arrays, as in "study.fields{2}".
  Array read_matlab(const std::string& path, const std::string& variable) override;
  void note_read(std::size_t done, std::size_t total) override {
    if (progress_) progress_(done, total);
  }

 private:
  std::vector<std::filesystem::path>* sources_;
  ReadProgress progress_;
};

/// The manifest or run table at a path, or in it if that is a folder.
std::string entry_of(const std::filesystem::path& path);

/// Throws an Error if a file of this size is past the limit.
void check_file_size(const std::string& source, std::uint64_t bytes);
/// Throws an Error if reading `source` takes more memory than there is.
void check_memory_to_read(const std::string& source, std::uint64_t bytes);

}  // namespace ifc::native
