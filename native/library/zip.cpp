#include "disk_storage.hpp"
#include "support/message.hpp"

#ifdef IFC_WITH_MINIZIP

#include <minizip/unzip.h>

#include <algorithm>
#include <array>

namespace ifc::native {
namespace {

using ZipHandle = std::unique_ptr<void, int (*)(unzFile)>;

ZipHandle open_archive(const std::string& path) {
  ZipHandle archive(unzOpen64(path.c_str()), unzClose);
  if (!archive) fail(path, " is cut short, or is not a .npz file: copy or save it again");
  return archive;
}

class ZipStream final : public formats::Stream {
 public:
  ZipStream(const std::string& path, const std::string& member)
      : source_(message(member, " in ", path)), archive_(open_archive(path)) {
    unz_file_info64 info{};
    constexpr int kCaseSensitive = 1;
    if (unzLocateFile(archive_.get(), member.c_str(), kCaseSensitive) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive_.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) !=
            UNZ_OK ||
        unzOpenCurrentFile(archive_.get()) != UNZ_OK) {
      fail_damaged();
    }
    size_ = remaining_ = info.uncompressed_size;
    check_file_size(source_, size_);
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void admit(std::uint64_t bytes) const override { check_memory_to_read(source_, bytes); }

  void read(std::span<std::byte> bytes) override {
    remaining_ -= bytes.size();
    while (!bytes.empty()) {
      const auto wanted = static_cast<unsigned>(std::min<std::size_t>(bytes.size(), 1U << 30U));
      const int count = unzReadCurrentFile(archive_.get(), bytes.data(), wanted);
      if (count <= 0) fail_damaged();
      bytes = bytes.subspan(count);
    }
    // Closing the member verifies its checksum.
    if (remaining_ == 0 && unzCloseCurrentFile(archive_.get()) != UNZ_OK) fail_damaged();
  }

 private:
  [[noreturn]] void fail_damaged() const { fail(source_, " is damaged: copy or save it again"); }

  std::string source_;
  ZipHandle archive_;
  std::uint64_t size_ = 0;
  std::uint64_t remaining_ = 0;
};

}  // namespace

std::vector<std::string> list_zip_members(const std::string& path) {
  const ZipHandle archive = open_archive(path);
  std::vector<std::string> members;
  for (int status = unzGoToFirstFile(archive.get()); status == UNZ_OK;
       status = unzGoToNextFile(archive.get())) {
    std::array<char, 256> name{};
    unzGetCurrentFileInfo64(archive.get(), nullptr, name.data(), name.size() - 1, nullptr, 0,
                            nullptr, 0);
    members.emplace_back(name.data());
  }
  return members;
}

std::unique_ptr<formats::Stream> open_zip_member(const std::string& path,
                                                 const std::string& member) {
  return std::make_unique<ZipStream>(path, member);
}

}  // namespace ifc::native

#else

namespace ifc::native {

std::vector<std::string> list_zip_members(const std::string& path) {
  fail("this build cannot read ", path, ": install minizip (libminizip-dev) and build again");
}

std::unique_ptr<formats::Stream> open_zip_member(const std::string& path, const std::string&) {
  list_zip_members(path);
  return nullptr;
}

}  // namespace ifc::native

#endif
