#pragma once

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "ifc/options.hpp"

#define IFC_VISIT_OPTION(Type, name, initial, ...) visit(Field{#name, __VA_ARGS__}, self.name);
#define IFC_SKIP_LOCAL(member)
#define IFC_OPTIONS(Type, LIST) \
  IFC_FOR_EACH_FIELD(Type) { LIST(IFC_VISIT_OPTION, IFC_SKIP_LOCAL); }

namespace ifc {

IFC_OPTIONS(Ingredients, IFC_INGREDIENTS)
IFC_OPTIONS(TrainOptions, IFC_TRAIN_OPTIONS)
IFC_OPTIONS(ValidateOptions, IFC_VALIDATE_OPTIONS)
IFC_OPTIONS(LabelOptions, IFC_LABEL_OPTIONS)
IFC_OPTIONS(PredictOptions, IFC_PREDICT_OPTIONS)
IFC_OPTIONS(DrawOptions, IFC_DRAW_OPTIONS)
IFC_OPTIONS(PackOptions, IFC_PACK_OPTIONS)
IFC_OPTIONS(SensitivityOptions, IFC_SENSITIVITY_OPTIONS)
IFC_OPTIONS(PlanOptions, IFC_PLAN_OPTIONS)
IFC_OPTIONS(SuggestOptions, IFC_SUGGEST_OPTIONS)
IFC_OPTIONS(RunOptions, IFC_RUN_OPTIONS)

/// Throws an Error for an option outside its range.
void check_options(const Record auto& options) {
  if constexpr (requires { options.training; }) check_options(options.training);
  for_each_field(options, []<class Value>(const Field& field, const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      const auto number = static_cast<double>(value);
      if (number >= field.least && number <= field.most) return;
      fail("the option ", field.key, " is ", value, "; it must be from ", field.lowest<Value>(),
           " to ", field.highest<Value>());
    }
  });
}

/// Throws an Error for a key that `known` lacks, since a misspelt one would give the default.
void check_option_keys(const Json& settings, const Json& known);

/// Changes the options that the object `settings` names. The keys of any `training` options stand
/// beside the others. Throws an Error for an unknown key, a wrong type, or a value out of range.
void set_options(const Json& settings, Record auto& options) {
  read_json(settings, "options", options);
  Json known = as_json(options);
  if constexpr (requires { options.training; }) {
    read_json(settings, "options", options.training);
    known.update(as_json(options.training));
  }
  check_option_keys(settings, known);
  check_options(options);
}

/// The defaults, changed by the JSON object in `text`.
template <Record Options>
Options options_from(std::string_view text) {
  Options options;
  set_options(parse_json(text), options);
  return options;
}

}  // namespace ifc
