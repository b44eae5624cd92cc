#include "disk_storage.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/names.hpp"
#include "ifc/files.hpp"
#include "ifc/limits.hpp"

namespace ifc::native {
namespace {

class FileStream final : public formats::Stream {
 public:
  FileStream(std::string path, std::uint64_t size)
      : path_(std::move(path)), size_(size), file_(std::fopen(path_.c_str(), "rb")) {
    if (!file_) fail("cannot read ", path_, ": ", std::strerror(errno));
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void admit(std::uint64_t bytes) const override { check_memory_to_read(path_, bytes); }
  void read(std::span<std::byte> bytes) override {
    if (bytes.empty() || std::fread(bytes.data(), bytes.size(), 1, file_.get()) == 1) return;
    fail("cannot read ", path_, ": ",
         std::ferror(file_.get()) != 0 ? std::strerror(errno) : "it shrank while it was read");
  }
  void skip(std::uint64_t bytes) override {
    if (std::fseek(file_.get(), static_cast<long>(bytes), SEEK_CUR) != 0)
      fail("cannot read ", path_, ": ", std::strerror(errno));
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string path_;
  std::uint64_t size_;
  std::unique_ptr<std::FILE, Close> file_;
};

/// Names a neighbour that differs in case or has one more extension, as files from Windows do.
std::string similar_file_hint(const std::filesystem::path& path) {
  const std::string wanted = lowercase(path.filename().string());
  std::error_code ignored;
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::filesystem::path name = entry.path().filename();
    if (name == path.filename()) return ". It is a link that leads nowhere";
    if (formats::is_one_of(wanted, {lowercase(name.string()), lowercase(name.stem().string())})) {
      return message(". Did you mean ", in_quotes(name.string()), "?");
    }
  }
  return "";
}

std::uint64_t readable_size(const std::string& path, std::vector<std::filesystem::path>* sources) {
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::not_found) {
    fail("there is no file ", printable(path), similar_file_hint(path));
  }
  if (error) fail("cannot read ", path, ": ", error.message());
  if (type == std::filesystem::file_type::directory) fail(path, " is a folder, not a file");
  if (type != std::filesystem::file_type::regular) {
    fail(path, " is a pipe or a device: save the data to a file first");
  }
  const std::uint64_t size = std::filesystem::file_size(path);
  check_file_size(path, size);
  if (sources != nullptr) sources->emplace_back(path);
  return size;
}

}  // namespace

std::unique_ptr<formats::Stream> DiskStorage::open(const std::string& path) {
  return std::make_unique<FileStream>(path, readable_size(path, sources_));
}

bool DiskStorage::lacks(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found &&
         similar_file_hint(path).empty();
}

std::vector<std::string> DiskStorage::list_folder(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder + ".", ignored))
    names.push_back(entry.path().filename().string());
  return names;
}

std::string entry_of(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return path.string();
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    files.push_back(entry.path().string());
  }
  std::sort(files.begin(), files.end());
  return formats::choose_entry(files, path.string());
}

void check_file_size(const std::string& source, std::uint64_t bytes) {
  if (bytes <= limits::kFileBytes) return;
  fail(source, " holds ", bytes >> 30U, " GiB, past the limit of ", limits::kFileBytes >> 30U,
       " GiB for one file: split its runs over several levels");
}

void check_memory_to_read(const std::string& source, std::uint64_t bytes) {
  // Asking the system takes longer than reading a small file.
  if (bytes < (16U << 20U)) return;
  const std::size_t available = available_memory();
  if (bytes <= available) return;
  fail("reading ", source, " takes ", bytes >> 20U, " MiB of memory, but ", available >> 20U,
       " MiB are available: use fewer runs, a float32 .npy file or a larger machine");
}

}  // namespace ifc::native
