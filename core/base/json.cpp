#include "base/json.hpp"

namespace ifc {

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

// Neither the parser nor the destructor recurses, so any depth of nesting is safe.
Json parse_json(std::string_view text) {
  Json document = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (document.is_discarded()) document = nullptr;
  return document;
}

}  // namespace ifc
