#include "base/json.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/options.hpp"
#include "base/record_json.hpp"
#include "base/text.hpp"

namespace ifc {
// These two are weak, since the download for predicting has its host do their work.
[[gnu::weak]] std::string json_text(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

// Neither the parser nor the destructor recurses, so any depth of nesting is safe.
[[gnu::weak]] Json parse_json(std::string_view text) {
  Json document = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return document.is_discarded() ? Json() : std::move(document);
}

std::string_view name(ModelKind kind) { return choice_name(kind); }
std::string_view name(FidelityKind kind) { return choice_name(kind); }
std::string_view name(Centering centering) { return choice_name(centering); }
std::string_view name(StopReason reason) { return choice_name(reason); }

ModelKind parse_model_kind(std::string_view text) {
  ModelKind kind{};
  read_json(Json(text), "model", kind);
  return kind;
}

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

void check_option_keys(const Json& settings, const Json& known) {
  for (const auto& [key, value] : settings.items()) {
    if (!known.contains(key)) {
      std::vector<std::string> keys;
      for (const auto& option : known.items()) keys.push_back(option.key());
      fail("there is no option ", in_quotes(key), "; choose from ", listed(keys));
    }
    if (value.is_object() && known[key].is_object()) check_option_keys(value, known[key]);
  }
}

}  // namespace ifc
