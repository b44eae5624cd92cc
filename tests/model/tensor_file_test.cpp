#include "base/tensor_file.hpp"

#include <catch2/catch.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "ifc/error.hpp"

namespace ifc {
namespace {

using Catch::Contains;
using FileBytes = std::vector<std::byte>;

FileBytes sample_file() {
  const std::vector<float> basis{1, 2, 3};
  const std::vector<double> weights{0.1, 0.2, 0.3, 0.4, 0.5, -1e300};
  const std::vector<std::uint32_t> numbers{0, 4'000'000'000};
  TensorFileWriter writer;
  writer.add_metadata("about", "\"checksum\":\" \xff");
  writer.add("numbers", numbers, {2});
  writer.add("basis", basis, {3});
  writer.add("weights", weights, {2, 3});
  writer.add("none", std::span<const double>(), {0, 3});
  FileBytes file;
  writer.write([&](auto piece) { file.insert(file.end(), piece.begin(), piece.end()); });
  return file;
}

FileBytes file_with_header(const std::string& header, std::size_t data_size) {
  FileBytes file(8 + header.size() + data_size);
  const std::uint64_t length = header.size();
  std::memcpy(file.data(), &length, 8);
  std::memcpy(file.data() + 8, header.data(), header.size());
  reseal_tensor_file(file);
  return file;
}

FileBytes file_with_tensors(const std::string& tensors, std::size_t data_size) {
  return file_with_header(
      R"({"__metadata__":{"checksum":"0000000000000000","format":"ifc","format_version":"1"},)" +
          tensors + "}",
      data_size);
}

FileBytes file_of_version(const std::string& version) {
  return file_with_header(
      R"({"__metadata__":{"checksum":"0000000000000000","format":"ifc","format_version":")" +
          version + "\"}}",
      0);
}

bool is_refused(std::span<const std::byte> file) {
  try {
    const TensorFileReader reader(file);
  } catch (const Error&) {
    return true;
  }
  return false;
}

TEST_CASE("tensors and metadata come back as written") {
  const FileBytes file = sample_file();
  const TensorFileReader reader(file);
  CHECK(reader.floats("basis", {3}) == std::vector<float>{1, 2, 3});
  CHECK(reader.doubles("weights", {TensorFileReader::kAny, 3}).back() == -1e300);
  CHECK(reader.integers("numbers", {2}).back() == 4'000'000'000);
  CHECK(reader.doubles("none", {0, 3}).empty());
  CHECK(reader.shape("weights", 2) == TensorShape{2, 3});
  CHECK(reader.metadata("about") == "\"checksum\":\" \uFFFD");
  CHECK(reader.contains("basis"));
  CHECK_FALSE(reader.contains("other"));
}

TEST_CASE("a tensor of another name, type or shape is refused") {
  const FileBytes file = sample_file();
  const TensorFileReader reader(file);
  CHECK_THROWS_WITH(reader.floats("other", {3}), Contains("\"other\" is missing"));
  CHECK_THROWS_WITH(reader.integers("basis", {3}), Contains("wrong type or shape"));
  CHECK_THROWS_WITH(reader.doubles("basis", {3}), Contains("wrong type or shape"));
  CHECK_THROWS_WITH(reader.doubles("weights", {3, 2}), Contains("wrong type or shape"));
  CHECK_THROWS_WITH(reader.doubles("weights", {2}), Contains("wrong type or shape"));
  CHECK_THROWS_WITH(reader.shape("weights", 1), Contains("number of axes"));
  CHECK_THROWS_WITH(reader.metadata("other"), Contains("lacks \"other\""));
}

TEST_CASE("a file cut anywhere, lengthened, or with any bit changed is refused") {
  FileBytes file = sample_file();
  for (std::size_t at = 0; at < file.size(); ++at) {
    CAPTURE(at);
    REQUIRE(is_refused(std::span(file).first(at)));
    for (int bit = 0; bit < 8; ++bit) {
      file[at] ^= std::byte{1} << bit;
      REQUIRE(is_refused(file));
      file[at] ^= std::byte{1} << bit;
    }
  }
  CHECK_FALSE(is_refused(file));
  file.push_back({});
  CHECK(is_refused(file));
}

TEST_CASE("a file tells its version, which is a whole number from 1 up") {
  CHECK(TensorFileReader(sample_file()).version() == kFormatVersion);
  CHECK(TensorFileReader(file_of_version("1")).version() == 1);
  const std::string version = GENERATE("", "0", "-1", "1.5", "1e0", " 1", "one", "nan");
  CHECK_THROWS_WITH(TensorFileReader(file_of_version(version)), Contains("damaged"));
}

TEST_CASE("newer and foreign files are named as such") {
  const std::string newer = GENERATE(std::to_string(kFormatVersion + 1), "99999999999");
  CHECK_THROWS_WITH(TensorFileReader(file_of_version(newer)),
                    Contains("version " + newer) && Contains("newer release"));
  CHECK_THROWS_WITH(TensorFileReader(file_with_header(R"({"__metadata__":{"format":"pt"}})", 0)),
                    Contains("another program"));
  CHECK_THROWS_WITH(TensorFileReader(file_with_header("{}", 0)), Contains("another program"));
  CHECK_THROWS_WITH(TensorFileReader(std::as_bytes(std::span("<!doctype html>Not found"))),
                    Contains("not a model file"));
}

TEST_CASE("a header with a right checksum cannot reach outside the file") {
  const std::string good = R"({"dtype":"F32","shape":[2],"data_offsets":[0,8]})";
  CHECK_FALSE(is_refused(file_with_tensors("\"a\":" + good, 8)));
  CHECK(is_refused(file_with_tensors("\"a\":" + good + ",\"b\":" + good, 8)));
  const std::string entry =
      GENERATE(R"({"dtype":"F32","shape":[4],"data_offsets":[0,16]})",
               R"({"dtype":"F32","shape":[3],"data_offsets":[0,8]})",
               R"({"dtype":"F32","shape":[-2],"data_offsets":[0,8]})",
               R"({"dtype":"F32","shape":[2],"data_offsets":[8,0]})",
               R"({"dtype":"F32","shape":[4611686018427387906],"data_offsets":[0,8]})",
               R"({"dtype":"I32","shape":[2],"data_offsets":[0,8]})", "[]");
  CHECK(is_refused(file_with_tensors("\"a\":" + entry, 8)));
}

}  // namespace
}  // namespace ifc
