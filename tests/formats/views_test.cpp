#include <catch2/catch.hpp>

#include "formats/folder.hpp"

namespace ifc::testing {
namespace {

/// The same values as counting_npy().
ArrayView counting_view(const Shape& shape) {
  static Numbers values(100);
  std::iota(values.begin(), values.end(), 0);
  return {std::span<const double>(values).first(formats::element_count(shape)), shape};
}

TEST_CASE("Views give the dataset that the same arrays give in files") {
  const auto [x, y, coords] = GENERATE(table<Shape, Shape, Shape>({
      {{3, 2}, {3, 2, 4, 3}, {}},
      {{3}, {3, 4, 2}, {}},
      {{3, 1}, {3, 2}, {}},
      {{3, 2}, {3, 5, 2}, {3, 5}},
  }));
  const std::string manifest = R"({"channels": ["u", "v"], "centering": "cell", "levels": [
      {"spacing": [1, 2, 1], "x": "x.npy", "y": "y.npy", "coords": )";
  const Dataset read =
      read_folder({{"dataset.json", manifest + (coords.empty() ? "null}]}" : R"("c.npy"}]})")},
                   {"x.npy", counting_npy(x)},
                   {"y.npy", counting_npy(y)},
                   {"c.npy", counting_npy(coords)}});

  LevelView level{FidelityKind::spacing, {1, 2, 1}, counting_view(x), counting_view(y)};
  if (!coords.empty()) level.coords = counting_view(coords);
  const Dataset made = make_dataset({{level}, Centering::cell, {}, {"u", "v"}});

  CHECK(made.fidelity_kind == FidelityKind::spacing);
  CHECK(made.centering == Centering::cell);
  CHECK(made.channels == read.channels);
  REQUIRE(made.levels.size() == 2);
  for (std::size_t i = 0; i < 2; ++i) {
    CHECK(made.levels[i].label == read.levels[i].label);
    CHECK(made.levels[i].x == read.levels[i].x);
    CHECK(made.levels[i].y == read.levels[i].y);
    CHECK(made.levels[i].grid == read.levels[i].grid);
  }
}

TEST_CASE("A fault in a view is named by its level and key") {
  const LevelView sound{FidelityKind::mesh, {8}, counting_view({3, 2}), counting_view({3, 5})};
  const auto refusal = [&](const auto& change, const char* cause) {
    DatasetView view{{sound, sound}};
    change(view.levels[1]);
    CHECK_THROWS_WITH(make_dataset(view), Catch::Contains(cause));
  };
  refusal([](LevelView& level) { level.x.shape = {3, 3}; }, "levels[1].x has 6 values");
  refusal([](LevelView& level) { level.y = counting_view({0, 5}); }, "levels[1].y is empty");
  refusal([](LevelView& level) { level.y.shape = {5, 3}; }, "Transposing levels[1].y would fit");
  refusal([](LevelView& level) { level.labels = {8, 9}; }, "levels[1] has 3 runs but 2");
  refusal([](LevelView& level) { level.labels = {}; }, "levels[1] has 3 runs but 0");
  refusal([](LevelView& level) { level.coords = counting_view({4, 2}); }, "coords have 4 nodes");
  refusal([](LevelView& level) { level.fidelity_kind = FidelityKind::spacing; }, "the same way");
}

}  // namespace
}  // namespace ifc::testing
