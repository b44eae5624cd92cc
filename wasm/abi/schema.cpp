#include <cmath>

#include "base/results.hpp"
#include "boundary.hpp"

namespace ifc::abi {
namespace {

/// Describes records and choices in JSON, for a binding to make its types from.
///
///   {NAME: {"choices": [text]} or {"fields": [{"key", "type", and for an option "help",
///                                              "default", and for its number "least", "most"}]}}
///
/// A type is "boolean", "integer", "number", "text", a NAME, or one of {"list": type},
/// {"nullable": type} and {"omissible": type}.
class SchemaDescription {
 public:
  /// Adds a type, and all that it holds. Gives what a field of that type has as its "type".
  template <class Value>
  Json add() {
    if constexpr (Record<Value>) {
      Json fields = Json::array();
      const Value defaults{};
      for_each_field(defaults, [&](const Field& field, const auto& initial) {
        fields.push_back(describe(field, initial));
      });
      return define(type_name(Tag<Value>()), "fields", std::move(fields));
    } else if constexpr (Choice<Value>) {
      return define(type_name(Tag<Value>()), "choices", json_array(choice_names(Tag<Value>())));
    } else if constexpr (std::same_as<Value, std::optional<std::string>>) {
      return {{"omissible", add<std::string>()}};
    } else if constexpr (kIsOptional<Value> || kIsVector<Value>) {
      return {{kIsVector<Value> ? "list" : "nullable", add<typename Value::value_type>()}};
    } else if constexpr (std::same_as<Value, bool>) {
      return "boolean";
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return std::is_integral_v<Value> ? "integer" : "number";
    } else {
      static_assert(std::convertible_to<Value, std::string_view>);
      return "text";
    }
  }

  [[nodiscard]] const Json& json() const { return types_; }

 private:
  Json define(const char* name, const char* key, Json content) {
    types_[name][key] = std::move(content);
    return name;
  }

  template <class Value>
  Json describe(const Field& field, const Value& initial) {
    Json json = {{"key", field.key}, {"type", add<Value>()}};
    if constexpr (std::is_floating_point_v<Value>) {
      // A number that starts as NaN may stay unknown.
      if (std::isnan(initial)) json["type"] = add<std::optional<Value>>();
    }
    if (field.help == nullptr) return json;
    json["help"] = field.help;
    json["default"] = as_json(initial);
    if constexpr (std::is_arithmetic_v<Value> && !std::same_as<Value, bool>) {
      json["least"] = field.lowest<Value>();
      json["most"] = field.highest<Value>();
    }
    return json;
  }

  Json types_ = Json::object();
};

}  // namespace

/// The options and the results, from which wasm/schema.mjs writes the TypeScript types.
IFC_EXPORT const char* ifc_schema() {
  return guarded([] {
    SchemaDescription schema;
    schema.add<TrainOptions>();
    schema.add<ValidateOptions>();
    schema.add<LabelOptions>();
    schema.add<PredictOptions>();
    schema.add<DrawOptions>();
    schema.add<PackOptions>();
    schema.add<SensitivityOptions>();
    schema.add<PlanOptions>();
    schema.add<SuggestOptions>();
    schema.add<Sensitivity>();
    schema.add<Design>();
    schema.add<ModelInfo>();
    schema.add<Progress>();
    schema.add<LevelErrors>();
    schema.add<Validation>();
    schema.add<ValidationProgress>();
    schema.add<Task>();
    schema.add<ListedRun>();
    return reply(json_text(schema.json()));
  });
}

}  // namespace ifc::abi
