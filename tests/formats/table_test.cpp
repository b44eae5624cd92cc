#include <catch2/catch.hpp>
#include <cmath>
#include <cstdio>
#include <random>

#include "folder.hpp"

namespace ifc::testing {

using Catch::Contains;

TEST_CASE("A table gives the same numbers however it was saved") {
  const std::string text = GENERATE(
      "1.5 -2 3e3\n4 0.25 6\n", "  1.5   -2  3e3 \n  4  0.25  6", "1.5\t-2\t3e3\n4\t0.25\t6\n",
      "1.5\t\t-2\t3e3\n4\t0.25\t\t\t6\n", "1.5,-2,3e3\n4,0.25,6\n", "1.5, -2, 3e3,\n4, .25, 6.,\n",
      "1,5;-2;3000\n4;0,25;6\n", "1,5;-2;3.000\n4;0,25;6\n", "1.5;-2;3000\n4;0.25;6\n",
      "1,5 -2 3000\n4 0,25 6\n", "1,5\t-2\t3,0E+03\n4\t0,25\t6\n", "1.5|-2|3e3\n4|0.25|6\n",
      "\"1,5\",-2,3000\n4,\"0,25\",6\n", "1.5,-2,\"3,000\"\n4,0.25,6\n",
      "\xEF\xBB\xBF"
      "1.5,-2,3e3\r\n4,0.25,6\r\n",
      "1.5 -2 3e3\r4 0.25 6\r", "+1.5D0 -2.0d+00 3D3\n4 25D-2 6\n",
      "1.5,\xE2\x88\x92"
      "2,3e3\n4,0.25,6\xC2\xA0\n",
      "Heat study, March 2024\n\n1.5 -2 3e3\n\n4 0.25 6\n\n",
      "# made by a solver, v2\n1.5 -2 3e3 # first\n% 7 8 9\n4 0.25 6\n",
      "Title,,,\n,,,\n,1.5,-2,3e3\n,4,0.25,6\n,,,\n", "sep=;\n1,5;-2;3000\n4;0,25;6\n",
      ",0,1,2\n0,1.5,-2,3e3\n1,4,0.25,6\n");
  CAPTURE(text);
  const Array table = read_file("t.txt", text);
  CHECK(table.shape == Shape{2, 3});
  CHECK(numbers(table.values) == Numbers{1.5, -2, 3000, 4, 0.25, 6});
  CHECK(table.columns.empty());
}

TEST_CASE("A header names the columns, and columns that label the rows are left out") {
  const std::string text = GENERATE(
      "a,b\n1.5,2\n3,4\n5,6\n", "My study\na b\n1.5 2\n3 4\n5 6\n", "# a b\n1.5 2\n3 4\n5 6\n",
      "\"a\";\"b\"\n1,5;2\n3;4\n5;6\n", "a,b\nm,kg\n1.5,2\n3,4\n5,6\n",
      "a b\n[m] [kg]\n1.5 2\n3 4\n5 6\n", ",a,b\n0,1.5,2\n1,3,4\n2,5,6\n",
      "Run,a,b\nr1,1.5,2\nr2,3,4\nr3,5,6\n", "id,a,b,notes\n2,1.5,2,\"so, so\"\n1,3,4,\n3,5,6,\n",
      "a,b,notes\n1.5,2,\n3,4,\n5,6,\n", "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n\"3\" 5 6\n");
  CAPTURE(text);
  const Array table = read_file("t.csv", text);
  CHECK(table.columns == Names{"a", "b"});
  CHECK(numbers(table.values) == Numbers{1.5, 2, 3, 4, 5, 6});
}

TEST_CASE("A column called ID is data when its values are measurements") {
  CHECK(read_file("t.csv", "ID,OD\n0.5,0.7\n0.6,0.8\n").columns == Names{"ID", "OD"});
  CHECK(read_file("t.csv", "ID,OD\n10,14\n16,20\n").columns == Names{"ID", "OD"});
}

TEST_CASE("One heading makes a comma a decimal mark, and two make it a delimiter") {
  CHECK(numbers(read_file("t.csv", "load\n0,5\n2\n").values) == Numbers{0.5, 2});
  CHECK(numbers(read_file("t.csv", "a,b\n0,5\n2,1\n").values) == Numbers{0, 5, 2, 1});
}

TEST_CASE("Missing values are NaN, and their rows stay") {
  const Numbers values = numbers(read_file("t.csv", "1.5,,NaN\n#N/A,-inf,\n").values);
  REQUIRE(values.size() == 6);
  for (const int i : {1, 2, 3, 5}) CHECK(std::isnan(values[i]));
  CHECK(values[4] == -INFINITY);
}

TEST_CASE("Names are UTF-8 on one line") {
  CHECK(read_file("t.csv", "T \xB0,\"a\n\"\"b\"\"\"\n1.5,2\n").columns ==
        Names{"T \xEF\xBF\xBD", "a \"b\""});
}

TEST_CASE("A table that is damaged or ambiguous gets a message with the place") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "t.csv is empty"},
      {"a,b\n", "no line of numbers"},
      {"1 2 3\n4 5\n", "line 2 has 2 values, but line 1 has 3"},
      {"1 2\n3 4x\n", "line 2, column 2: \"4x\" is not a number"},
      {"1.2.3 4 5\n6 7 8\n", "line 1: \"1.2.3\""},
      {"a b c\n1 2 O\n6 7 8\n", "line 2: \"O\""},
      {"a\nabout 1.5\n2\n", "line 2: \"about\""},
      {"0.5x\n0.6\n", "line 1: \"0.5x\""},
      {"a,b\n1,2\nTotal,2\n", "line 3, column 1"},
      {"run,a\n1,2\nTotal,2\n", "line 3: \"Total\" is not a run"},
      {"0,5\n1,25\n", "two numbers, or one with a decimal comma"},
      {"1,234\t2\n3,456\t4\n", "thousands separator"},
      {"1.234;2\n3.456;4\n", "thousands separator"},
      {"0,5;1\n0.5;2\n", "line 1: \"0,5\" has a decimal comma"},
      {"0,1,2\n0.5,0.6,0.7\n", "header=False"},
      {"1,\"2\n3,4\n", "line 1: a quotation mark"},
      {std::string("\xFF\xFE\x31\0", 4), "not UTF-8"},
  }));
  CHECK_THROWS_WITH(read_file("t.csv", text), Contains(cause) && Contains("t.csv"));
}

TEST_CASE("Random tables read back exactly in every dialect") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::size_t rows = 1 + random() % 4;
    const std::size_t columns = 2 + random() % 4;
    const char delimiter = " \t;,"[random() % 4];
    const char mark = delimiter != ',' && random() % 2 == 0 ? ',' : '.';
    Numbers values;
    std::string text = random() % 2 == 0 ? "Results of the solver\r\n" : "";
    for (std::size_t i = 0; i < rows * columns; ++i) {
      const double size = std::ldexp(static_cast<double>(random()), static_cast<int>(i * 9) - 150);
      values.push_back(random() % 2 == 0 ? size : -size);
      std::array<char, 40> digits{};
      std::snprintf(digits.data(), digits.size(), "%.17g", values.back());
      std::replace(digits.begin(), digits.end(), '.', mark);
      text += digits.data();
      text += (i + 1) % columns == 0 ? '\n' : delimiter;
    }
    CAPTURE(text);
    const Array table = read_file("t.txt", text);
    REQUIRE(table.shape == Shape{rows, columns});
    REQUIRE(numbers(table.values) == values);
  }
}

}  // namespace ifc::testing
