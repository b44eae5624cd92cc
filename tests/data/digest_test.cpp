#include "data/digest.hpp"

#include <catch2/catch.hpp>
#include <functional>
#include <set>

namespace ifc {
namespace {

using Doubles = std::vector<double>;

Dataset digested_runs() {
  return {{{4, 2, {0, 1}, Doubles{1, 2, 3, 4}, {{2}}}, {8, 1, {0.5}, Doubles{5, 6, 0}, {{3}}}}};
}

TEST_CASE("the digest stays what saved models hold") {
  CHECK(data_digest(digested_runs()) == "8e6af5332e6ddbb9");
}

TEST_CASE("the digest does not depend on how the runs are held") {
  const Dataset other{.levels = {{8, 1, {0.5}, std::vector<float>{5, 6, -0.0F}, {{3}}},
                                 {4, 1, {1}, Doubles{3, 4}, {{2}}},
                                 {4, 1, {0}, Doubles{1, 2}, {{2, 1}}}},
                      .inputs = {"load"}};
  CHECK(data_digest(other) == data_digest(digested_runs()));
}

TEST_CASE("any change to the runs changes the digest") {
  const std::vector<std::function<void(Dataset&)>> changes = {
      [](Dataset&) {},
      [](Dataset& data) { data.levels[0].label = 5; },
      [](Dataset& data) {
        data.levels[0].x = {1, 0};
      },
      [](Dataset& data) {
        data.levels[0].y = Doubles{2, 1, 3, 4};
      },
      [](Dataset& data) {
        data.levels[0].y = Doubles{-1, -2, -3, -4};
      },
      [](Dataset& data) {
        data.levels[1].y = Doubles{5, 6, 5e-324};
      },
      [](Dataset& data) {
        data.levels[1].grid.coords = {0, 0.4, 1};
      },
      [](Dataset& data) {
        data.levels[1].grid.extent = {0, 2};
      },
      [](Dataset& data) { data.levels.push_back(data.levels[1]); },
      [](Dataset& data) { data.fidelity_kind = FidelityKind::spacing; },
      [](Dataset& data) { data.centering = Centering::cell; },
  };
  std::set<std::string> digests;
  for (const auto& change : changes) {
    Dataset dataset = digested_runs();
    change(dataset);
    digests.insert(data_digest(dataset));
  }
  CHECK(digests.size() == changes.size());
}

}  // namespace
}  // namespace ifc
