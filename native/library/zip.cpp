#include "base/message.hpp"
#include "disk_storage.hpp"

#ifdef IFC_WITH_LIBZIP

#include <zip.h>

#include <algorithm>

namespace ifc::native {
namespace {

using ZipHandle = std::unique_ptr<zip_t, void (*)(zip_t*)>;

ZipHandle open_archive(const std::string& path) {
  ZipHandle archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) fail(path, " is cut short, or is not a .npz file: copy or save it again");
  return archive;
}

std::vector<std::string> member_names(zip_t* archive) {
  std::vector<std::string> members;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    const char* name = zip_get_name(archive, i, ZIP_FL_ENC_RAW);
    members.emplace_back(name == nullptr ? "" : name);
  }
  return members;
}

class ZipStream final : public formats::Stream {
 public:
  ZipStream(const std::string& path, const std::string& member)
      : source_(message(member, " in ", path)), archive_(open_archive(path)) {
    // Of a member that was appended again, NumPy reads the later one.
    const std::vector<std::string> names = member_names(archive_.get());
    const auto index = static_cast<zip_uint64_t>(
        names.rend() - std::find(names.rbegin(), names.rend(), member) - 1);
    zip_stat_t info{};
    file_.reset(zip_fopen_index(archive_.get(), index, 0));
    if (!file_ || zip_stat_index(archive_.get(), index, 0, &info) != 0) fail_damaged();
    size_ = remaining_ = info.size;
    check_file_size(source_, size_);
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void admit(std::uint64_t bytes) const override { check_memory_to_read(source_, bytes); }

  void read(std::span<std::byte> bytes) override {
    remaining_ -= bytes.size();
    while (!bytes.empty()) {
      const zip_int64_t count =
          zip_fread(file_.get(), bytes.data(), std::min<std::size_t>(bytes.size(), 1U << 30U));
      if (count <= 0) fail_damaged();
      bytes = bytes.subspan(count);
    }
    // Reading past the end verifies the checksum.
    std::byte spare{};
    if (remaining_ == 0 && zip_fread(file_.get(), &spare, 1) != 0) fail_damaged();
  }

 private:
  [[noreturn]] void fail_damaged() const { fail(source_, " is damaged: copy or save it again"); }

  std::string source_;
  ZipHandle archive_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_{nullptr, zip_fclose};
  std::uint64_t size_ = 0;
  std::uint64_t remaining_ = 0;
};

}  // namespace

std::vector<std::string> DiskStorage::list_zip(const std::string& path) {
  open(path);
  std::vector<std::string> members;
  for (const std::string& name : member_names(open_archive(path).get())) {
    if (std::count(members.begin(), members.end(), name) == 0) members.push_back(name);
  }
  return members;
}

std::unique_ptr<formats::Stream> DiskStorage::open_zip(const std::string& path,
                                                       const std::string& member) {
  return std::make_unique<ZipStream>(path, member);
}

}  // namespace ifc::native

#else

namespace ifc::native {

std::vector<std::string> DiskStorage::list_zip(const std::string& path) {
  open(path);
  fail("this build cannot read ", path, ": install libzip (libzip-dev) and build again");
}

std::unique_ptr<formats::Stream> DiskStorage::open_zip(const std::string& path,
                                                       const std::string&) {
  list_zip(path);
  return nullptr;
}

}  // namespace ifc::native

#endif
