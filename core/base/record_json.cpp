#include "base/record_json.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace ifc {

void require_value(bool holds, const char* key, const char* wanted) {
  if (!holds) throw InvalidValue(key, message("\"", key, "\" must be ", wanted));
}

std::uint64_t read_whole(const Json& json, const char* key, std::uint64_t most) {
  const bool whole =
      json.is_number_unsigned() || (json.is_number_integer() && json.get<double>() >= 0);
  require_value(whole && json.get<std::uint64_t>() <= most, key, "a whole number, from 0");
  return json.get<std::uint64_t>();
}

std::size_t read_choice(const Json& json, const char* key,
                        std::span<const std::string_view> names) {
  std::string text;
  read_json(json, key, text);
  const auto found = std::find(names.begin(), names.end(), text);
  if (found != names.end()) return found - names.begin();
  std::string fault = message("there is no ", key, " \"", text, "\"; choose ", names[0]);
  for (std::size_t i = 1; i < names.size(); ++i) {
    fault += i + 1 < names.size() ? ", " : " or ";
    fault += names[i];
  }
  throw InvalidValue(key, fault);
}

}  // namespace ifc
