#pragma once

// Streams would add their locale tables to the WebAssembly download.
#ifndef JSON_NO_IO
#define JSON_NO_IO
#endif
#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace ifc {

using Json = nlohmann::json;

/// Bytes that are not UTF-8 become U+FFFD, and numbers that are not finite become null.
inline std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Gives a value that is neither an object nor an array when the text is not JSON.
inline Json parse_json(std::string_view text) { return Json::parse(text, nullptr, false); }

/// The member of that name, or null when `object` has none or is no object.
inline const Json& json_member(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

/// A JSON array of convert(item) for each item.
template <class Items, class Convert>
Json json_array(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(Json(convert(item)));
  return array;
}

template <class Items>
Json json_array(const Items& items) {
  return json_array(items, [](const auto& item) { return item; });
}

}  // namespace ifc
