#include <algorithm>
#include <catch2/catch.hpp>

#include "data/channel_groups.hpp"
#include "export_samples.hpp"
#include "folder.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

/// Two runs of two nodes, with the values 1 + 2i, 3 + 4i and so on.
template <class Real>
std::string complex_npy(char order) {
  std::vector<Real> parts(8);
  std::iota(parts.begin(), parts.end(), 1);
  for (Real& part : parts) {
    auto* bytes = reinterpret_cast<char*>(&part);
    if (order == '>') std::reverse(bytes, bytes + sizeof part);
  }
  return npy_file(std::string{'\'', order} + (sizeof(Real) == 4 ? "c8'" : "c16'"), "(2, 2)", parts);
}

Dataset read_level_with(const std::string& keys, const std::string& complex) {
  return read_folder({{"dataset.json", R"({"levels": [{"mesh": 2, )" + keys + "}]}"},
                      {"r.npy", counting_npy({2, 2})},
                      {"c.npy", complex}});
}

}  // namespace

TEST_CASE("A complex array gives two channels, in either precision and byte order") {
  const char order = GENERATE('<', '>');
  for (const std::string& file : {complex_npy<float>(order), complex_npy<double>(order)}) {
    const Dataset dataset = read_level_with(R"("x": "r.npy", "y": "c.npy")", file);
    CHECK(dataset.channels == Names{"value_re", "value_im"});
    CHECK(dataset.levels[0].grid.shape == Shape{2});
    CHECK(numbers(dataset.levels[0].y) == Numbers{1, 3, 2, 4, 5, 7, 6, 8});
    CHECK_THAT(dataset.notes.at(0), Contains("complex"));
  }
}

TEST_CASE("Complex numbers are read as each program writes them") {
  const std::string text = GENERATE(from_range(exports_of_complex_values()));
  CAPTURE(text);
  const Dataset dataset = read_exports({text});
  REQUIRE(dataset.channels.size() == 2);
  CHECK(dataset.channels[0].starts_with("p_re"));
  CHECK(dataset.levels[0].grid.coords == Numbers{0, 1});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 0.03, 2, -400});
}

TEST_CASE("A column that is complex in one run is so in all, and in the model's test set") {
  const std::string real = "x,p,T\n0,1,5\n1,2,6\n";
  const std::string complex = "x,p,T\n0,-1i,5\n1,2,6\n";
  const Names channels{"p_re", "p_im", "T"};
  const Dataset dataset = read_exports({real, complex});
  CHECK(dataset.channels == channels);
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 0, 0, 5, 6, 0, 2, -1, 0, 5, 6});
  CHECK(read_exports({real}, "", {{"a"}, channels}).channels == channels);
  for (const std::string names : {R"("p")", R"("p_re", "p_im")"})
    CHECK(read_exports({complex}, R"("channels": [)" + names + "],").channels ==
          Names{"p_re", "p_im"});
  CHECK_THROWS_WITH(read_exports({"x,p\n1i,1\n2,2\n"}), Contains("positions must be real"));
}

TEST_CASE("A run table's outputs may be complex, but not its inputs") {
  const Dataset dataset = read_folder({{"runs.csv", "a,mesh,output\n1,8,2\n2,8,3-4j\n"}});
  CHECK(dataset.channels == Names{"value_re", "value_im"});
  CHECK(numbers(dataset.levels[0].y) == Numbers{2, 0, 3, -4});
  CHECK_THROWS_WITH(read_folder({{"runs.csv", "a,mesh,output\n1+2i,8,2\n"}}),
                    Contains("inputs must be real"));
}

TEST_CASE("Inputs, positions and cells may not be complex") {
  const std::string keys =
      GENERATE(R"("x": "c.npy", "y": "r.npy")", R"("x": "r.npy", "y": "r.npy", "coords": "c.npy")",
               R"("x": "r.npy", "y": "r.npy", "coords": "r.npy", "cells": "c.npy")");
  CHECK_THROWS_WITH(read_level_with(keys, complex_npy<double>('<')),
                    Contains("c.npy holds complex numbers") && Contains("must be real"));
}

TEST_CASE("A real level beside a complex view has imaginary parts of zero") {
  const Numbers values{1, 2, 3, 4};
  const ArrayView x{std::span(values).first(1), {1, 1}};
  const LevelView real{FidelityKind::mesh, {2}, x, {std::span(values).first(2), {1, 2}}};
  const LevelView complex{FidelityKind::mesh, {4}, x, {std::span(values), {1, 2}, true}};
  const Dataset dataset = make_dataset({.levels = {real, complex}, .channels = {"p [Pa]", "q"}});
  CHECK(dataset.channels == Names{"p_re [Pa]", "p_im [Pa]", "q_re", "q_im"});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 0, 2, 0});
  CHECK(numbers(dataset.levels[1].y) == values);
}

TEST_CASE("The parts of a complex channel are a group, which has a magnitude") {
  const auto groups = find_channel_groups({"p_im (Pa)", "pressure", "p_re (Pa)", "u_re @ f=1",
                                           "u_im @ f=1", "u_re @ f=2", "u_im @ f=2", "v_re"});
  CHECK(names_of(groups) == Names{"p", "u @ f=1", "u @ f=2"});
  CHECK(groups.at(0).components == Shape{2, 0});
  CHECK_FALSE(groups.at(0).is_tensor());
}

}  // namespace ifc::testing
