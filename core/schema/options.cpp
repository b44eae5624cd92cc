#include "schema/options.hpp"

#include "schema/record_json.hpp"
#include "support/message.hpp"
#include "support/text.hpp"

namespace ifc {
namespace {

void check_ranges(const Record auto& options) {
  for_each_field(options, []<class Value>(const Field& field, const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      const auto number = static_cast<double>(value);
      if (number >= field.least && number <= field.most) return;
      fail("the option ", field.key, " is ", value, "; it must be from ", field.lowest<Value>(),
           " to ", field.highest<Value>());
    }
  });
}

/// A misspelt key would otherwise give the default's answer.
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

}  // namespace

void check_options(const TrainOptions& options) { check_ranges(options); }

void check_options(const ValidateOptions& options) {
  check_ranges(options.training);
  check_ranges(options);
}

void set_options(const Json& settings, TrainOptions& options) {
  read_json(settings, "options", options);
  check_option_keys(settings, as_json(options));
  check_options(options);
}

void set_options(const Json& settings, ValidateOptions& options) {
  read_json(settings, "options", options.training);
  read_json(settings, "options", options);
  Json known = as_json(options);
  known.update(as_json(options.training));
  check_option_keys(settings, known);
  check_options(options);
}

}  // namespace ifc
