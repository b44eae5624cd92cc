#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "base/fields.hpp"
#include "base/json.hpp"
#include "ifc/error.hpp"
#include "ifc/model_info.hpp"

// Inlining a visitor that takes only the key leaves the help texts out of the download.
#define IFC_KEY_ONLY __attribute__((always_inline))

// JSON of records, and of the numbers, text, choices, vectors and optionals in them. NaN and an
// empty optional are null, but a record leaves out the key of text that it lacks.
namespace ifc {

IFC_CHOICE(ModelKind, "gpode", "gpode-plain", "ode2", "gpode-svi")
IFC_CHOICE(FidelityKind, "mesh", "spacing", "fidelity")
IFC_CHOICE(InputKind, "real", "whole", "periodic", "category")
IFC_CHOICE(Centering, "node", "cell")
IFC_CHOICE(Trust, "units", "axes", "runs")
IFC_CHOICE(Verdict, "absurd", "contradicted", "doubtful")
IFC_CHOICE(StopReason, "converged", "no further descent", "iteration limit", "loss not finite",
           "running")

template <Choice Type>
std::string_view choice_name(Type value) {
  static constexpr auto kNames = choice_names(Tag<Type>());
  return kNames[static_cast<std::size_t>(value)];
}

/// A value that does not suit its key.
class InvalidValue : public Error {
 public:
  InvalidValue(const char* key, const std::string& text) : Error(text), key_(key) {}
  [[nodiscard]] const char* key() const { return key_; }

 private:
  const char* key_;
};

/// Throws an InvalidValue, which says that `key` must be `wanted`, unless the condition holds.
void require_value(bool holds, const char* key, const char* wanted);
std::uint64_t read_whole(const Json& json, const char* key, std::uint64_t most);
/// The place of the value among `names`.
std::size_t read_choice(const Json& json, const char* key, std::span<const std::string_view> names);

template <class Value>
Json as_json(const Value& value) {
  if constexpr (Record<Value>) {
    Json object = Json::object();
    for_each_field(value, [&]<class Member>(const Field& field, const Member& member) IFC_KEY_ONLY {
      if constexpr (std::same_as<Member, std::optional<std::string>>) {
        if (!member) return;
      }
      object[field.key] = as_json(member);
    });
    return object;
  } else if constexpr (Choice<Value>) {
    return choice_name(value);
  } else if constexpr (kIsOptional<Value>) {
    return value ? as_json(*value) : Json();
  } else if constexpr (kIsVector<Value>) {
    return json_array(value, as_json<typename Value::value_type>);
  } else {
    return value;
  }
}

template <class Value>
std::string as_json_text(const Value& value) {
  return json_text(as_json(value));
}

/// The inverse of as_json(). A member whose key is absent keeps its value, and a key that no member
/// has is passed over. `key` is for messages.
template <class Value>
void read_json(const Json& json, const char* key, Value& value) {
  if constexpr (Record<Value>) {
    require_value(json.is_object(), key, "an object");
    for_each_field(value, [&]<class Member>(const Field& field, Member&& member) IFC_KEY_ONLY {
      // A field that is worked out from the others is only written.
      if constexpr (std::is_lvalue_reference_v<Member>) {
        if (const Json* found = find_member(json, field.key)) read_json(*found, field.key, member);
      }
    });
  } else if constexpr (Choice<Value>) {
    value = static_cast<Value>(read_choice(json, key, choice_names(Tag<Value>())));
  } else if constexpr (kIsOptional<Value>) {
    value.reset();
    if (!json.is_null()) read_json(json, key, value.emplace());
  } else if constexpr (kIsVector<Value>) {
    require_value(json.is_array(), key, "a list");
    const Json::array_t& items = *json.get_ptr<const Json::array_t*>();
    value = Value(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) read_json(items[i], key, value[i]);
  } else if constexpr (std::same_as<Value, std::string>) {
    require_value(json.is_string(), key, "text");
    value = *json.get_ptr<const std::string*>();
  } else if constexpr (std::same_as<Value, bool>) {
    require_value(json.is_boolean(), key, "true or false");
    value = *json.get_ptr<const bool*>();
  } else if constexpr (std::same_as<Value, double>) {
    require_value(json.is_number() || json.is_null(), key, "a number");
    value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
  } else {
    static_assert(std::is_unsigned_v<Value>);
    value = static_cast<Value>(read_whole(json, key, std::numeric_limits<Value>::max()));
  }
}

}  // namespace ifc
