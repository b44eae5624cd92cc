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
std::string json_text(const Json& value);

/// Gives null when the text is not JSON.
Json parse_json(std::string_view text);

/// The member of that name, if `object` is an object and has one.
inline const Json* find_member(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() ? nullptr : &*found;
}

/// The member of that name, or null when `object` has none or is no object.
inline const Json& json_member(const Json& object, const char* key) {
  static const Json null;
  const Json* found = find_member(object, key);
  return found == nullptr ? null : *found;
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
