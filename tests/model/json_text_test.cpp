#include <catch2/catch.hpp>
#include <cmath>

#include "base/json.hpp"
#include "numerics/random.hpp"

namespace ifc::testing {

TEST_CASE("JSON is written as the library's own writer would, for any bytes") {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes;
    for (int k = 0; k < 6; ++k)
      bytes += static_cast<char>(static_cast<int>(random.uniform(round % 2 == 0 ? 0 : 128, 256)));
    const Json value = {{"text", bytes},
                        {"{", Json::array({random.uniform(-1e9, 1e9), NAN, -3, ~0ULL, true, nullptr,
                                           Json::object()})}};
    const Json expected = Json::parse(value.dump(-1, ' ', false, Json::error_handler_t::replace));
    REQUIRE(Json::parse(json_text(value)).dump() == expected.dump());
  }
}

}  // namespace ifc::testing
