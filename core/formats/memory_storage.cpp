#include <algorithm>
#include <map>

#include "base/message.hpp"
#include "formats/storage.hpp"

namespace ifc {
namespace {

class MemoryStream final : public formats::Stream {
 public:
  explicit MemoryStream(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  void read(std::span<std::byte> bytes) override {
    std::copy_n(bytes_.data() + offset_, bytes.size(), bytes.data());
    offset_ += bytes.size();
  }

 private:
  std::span<const std::byte> bytes_;
  std::size_t offset_ = 0;
};

/// Removes "." and "folder/.." from a path.
std::string simplified(const std::string& path) {
  std::string result;
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    const std::string part = path.substr(start, end - start);
    if (part == ".." && !result.empty()) {
      result.erase(result.rfind('/'));
    } else if (!part.empty() && part != ".") {
      result += "/" + part;
    }
    start = end + 1;
  }
  return result;
}

class MemoryStorage final : public formats::Storage {
 public:
  explicit MemoryStorage(std::span<const NamedFile> files) {
    for (const NamedFile& file : files) {
      if (!files_.emplace(simplified(file.name), file.bytes).second) {
        fail("two files are called ", file.name, ": give the folder that holds them");
      }
    }
  }

  std::unique_ptr<formats::Stream> open(const std::string& path) override {
    const auto file = files_.find(place_of(path));
    if (file == files_.end()) fail_missing(path);
    return std::make_unique<MemoryStream>(file->second);
  }

  std::vector<std::string> list_zip(const std::string& path) override {
    const std::string folder = place_of(path) + "/";
    std::vector<std::string> members;
    for (auto file = files_.lower_bound(folder);
         file != files_.end() && file->first.starts_with(folder); ++file) {
      members.push_back(file->first.substr(folder.size()));
    }
    if (members.empty() && files_.contains(place_of(path))) {
      fail(path, " must be unzipped first: give each array as ", path, "/NAME.npy");
    }
    if (members.empty()) fail_missing(path);
    return members;
  }

  std::unique_ptr<formats::Stream> open_zip(const std::string& path,
                                            const std::string& member) override {
    return open(place_of(path) + "/" + member);
  }

  Array read_matlab(const std::string& path, const std::string& /*variable*/) override {
    fail(path, " is a MATLAB file, which only the ifc command reads: train there, or save the ",
         "arrays as .npy or CSV");
  }

 private:
  [[nodiscard]] bool holds(const std::string& place) const {
    const auto inner = files_.lower_bound(place + "/");
    return files_.contains(place) ||
           (inner != files_.end() && inner->first.starts_with(place + "/"));
  }

  /// A browser's file picker drops the folders, so a bare name may stand for one path, but not two.
  std::string place_of(const std::string& path) {
    const std::string whole = simplified(path);
    const std::string bare = message("/", formats::file_name(whole));
    const std::string& place = holds(whole) || !holds(bare) ? whole : bare;
    if (const std::string& first = meanings_.emplace(place, whole).first->second; first != whole) {
      fail(first.substr(1), " and ", path, " cannot be told apart without their folders: give the ",
           "whole folder that holds the dataset");
    }
    return place;
  }

  [[noreturn]] static void fail_missing(const std::string& path) {
    fail(path, " is not among the files given: add it, or the whole folder that holds the dataset");
  }

  std::map<std::string, std::span<const std::byte>> files_;
  std::map<std::string, std::string> meanings_;
};

}  // namespace

Dataset read_dataset(std::span<const NamedFile> files, const std::string& entry) {
  MemoryStorage storage(files);
  if (!entry.empty()) return formats::read_dataset(storage, entry);
  std::vector<std::string> paths;
  for (const NamedFile& file : files) paths.push_back(file.name);
  return formats::read_dataset(storage, formats::choose_entry(paths, "the files given"));
}

Array read_array(const NamedFile& file) {
  MemoryStorage storage({&file, 1});
  return formats::read_array(storage, file.name);
}

}  // namespace ifc
