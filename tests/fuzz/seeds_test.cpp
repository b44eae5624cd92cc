#include <catch2/catch.hpp>
#include <random>

#include "ifc/error.hpp"
#include "targets.hpp"

TEST_CASE("Each fuzz target accepts its seeds, and survives slips in them") {
  std::mt19937 random(1);
  for (const ifc::fuzz::Target& target : ifc::fuzz::targets()) {
    for (const std::string& seed : target.seeds()) {
      CAPTURE(target.name, seed.substr(0, 100));
      REQUIRE_NOTHROW(target.parse(seed));
      for (int trial = 0; trial < 100; ++trial) {
        std::string input = seed;
        const std::size_t reach = std::min<std::size_t>(seed.size(), 3000);
        const char byte = seed[random() % reach];
        input[random() % reach] = byte;
        try {
          target.parse(input);
        } catch (const ifc::Error& error) {
          CHECK(std::string_view(error.what()).size() > 10);
        }
      }
    }
  }
}
