#include "formats/storage.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <cstdint>

#include "folder.hpp"

namespace ifc::testing {

using Catch::Contains;

TEST_CASE(".npy files of every real type give the same numbers") {
  const auto read = [](const char* type, auto... items) {
    return numbers(read_file("a.npy", npy_file(type, "(2,)", std::vector{items...})).values);
  };
  CHECK(read("'<f8'", 1.5, -2.0) == Numbers{1.5, -2});
  CHECK(read("'<f4'", 1.5F, -2.0F) == Numbers{1.5, -2});
  CHECK(read("'<f2'", std::uint16_t{0x3E00}, std::uint16_t{0xC000}) == Numbers{1.5, -2});
  CHECK(read("'<f2'", std::uint16_t{1}, std::uint16_t{0x7C00}) == Numbers{0x1p-24, INFINITY});
  CHECK(read("'|i1'", std::int8_t{1}, std::int8_t{-2}) == Numbers{1, -2});
  CHECK(read("'<i2'", std::int16_t{1}, std::int16_t{-2}) == Numbers{1, -2});
  CHECK(read("'<i4'", 1, -2) == Numbers{1, -2});
  CHECK(read("'<i8'", std::int64_t{1} << 40, std::int64_t{-2}) == Numbers{0x1p40, -2});
  CHECK(read("'|u1'", std::uint8_t{1}, std::uint8_t{255}) == Numbers{1, 255});
  CHECK(read("'<u4'", 1U, 1U << 31U) == Numbers{1, 0x1p31});
  CHECK(read("'|b1'", std::uint8_t{1}, std::uint8_t{0}) == Numbers{1, 0});
  CHECK(read("'>i4'", 0x01000000, 0x00010000) == Numbers{1, 256});
  CHECK(read("'>f4'", 0x0000C03F, 0x000000C0) == Numbers{1.5, -2});
}

TEST_CASE("float32 stays float32") {
  const Array array = read_file("a.npy", npy_file("'<f4'", "(1, 2)", std::vector{1.0F, 2.0F}));
  CHECK(std::holds_alternative<std::vector<float>>(array.values));
}

TEST_CASE("Fortran order is undone on a grid that is not square") {
  Numbers stored(24);
  for (std::size_t i = 0; i < 24; ++i) {
    stored[i / 12 + 2 * (i / 4 % 3) + 6 * (i % 4)] = static_cast<double>(i);
  }
  const Array array = read_file("a.npy", npy_file("'<f8'", "(2, 3, 4)", stored, "True"));
  CHECK(array.shape == Shape{2, 3, 4});
  CHECK(array.values == read_file("a.npy", counting_npy({2, 3, 4})).values);
}

TEST_CASE("A written header is aligned and reads back") {
  const Shape shape = {1};
  const std::string header = formats::npy_header(shape, 4);
  CHECK(header.size() % 64 == 0);
  CHECK(read_file("a.npy", header + std::string(4, '\0')).shape == shape);
}

TEST_CASE("A .npy file cut at any byte is refused by name") {
  const std::string file = counting_npy({2, 3});
  for (std::size_t size = 0; size < file.size(); ++size) {
    CHECK_THROWS_WITH(read_file("a.npy", file.substr(0, size)), Contains("a.npy is cut short"));
  }
}

TEST_CASE("Arrays that are not plain numbers get their cure") {
  const auto read = [](const char* type, const char* shape) {
    return read_file("a.npy", npy_file(type, shape, Numbers{1, 2}));
  };
  CHECK_THROWS_WITH(read("'|O'", "(2,)"), Contains("a.npy holds pickled"));
  CHECK_THROWS_WITH(read("'<c32'", "(1,)"), Contains("astype(complex)"));
  CHECK_THROWS_WITH(read("[('shape', '<f8')]", "(2,)"), Contains("structured"));
  CHECK_THROWS_WITH(read("'<U2'", "(2,)"), Contains("astype(float)"));
  CHECK_THROWS_WITH(read("'<f8'", "(0, 3)"), Contains("is empty"));
  CHECK_THROWS_WITH(read("'<f8'", "(1,)"), Contains("a file of its own"));
  CHECK_THROWS_WITH(read("'<f8'", "(-2,)"), Contains("damaged"));
  CHECK_THROWS_WITH(read("'<f8'", "(2147483648, 2147483648, 4)"), Contains("cut short"));
  CHECK_THROWS_WITH(read_file("a.npy", "1 2 3\n4 5 6\n"), Contains("not a .npy file"));
}

}  // namespace ifc::testing
