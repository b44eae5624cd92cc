#include <catch2/catch.hpp>
#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"

namespace ifc::testing {

TEST_CASE("what JSON cannot hold is replaced") {
  CHECK(json_text(Json::array({"a\xFF\"", NAN})) == "[\"a\xEF\xBF\xBD\\\"\",null]");
  CHECK(printable("\\µ\n\xC3") == "\\µ \xEF\xBF\xBD");
}

TEST_CASE("text that is not JSON gives null, and deep nesting overflows no stack") {
  for (const char* text : {"", "{\"a\": 1", "[1] 2", "\"\xFF\"", "1e999"})
    CHECK(parse_json(text).is_null());
  const std::string open(200'000, '[');
  CHECK(parse_json(open).is_null());
  CHECK(parse_json(open + std::string(open.size(), ']')).is_array());
}

}  // namespace ifc::testing
