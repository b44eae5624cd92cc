#pragma once

#include "ifc/options.hpp"
#include "schema/choices.hpp"
#include "support/json.hpp"

#define IFC_VISIT_OPTION(Type, name, initial, ...) visit(Field{#name, __VA_ARGS__}, self.name);
#define IFC_SKIP_LOCAL(member)
#define IFC_OPTIONS(Type, LIST) \
  IFC_FOR_EACH_FIELD(Type) { LIST(IFC_VISIT_OPTION, IFC_SKIP_LOCAL); }

namespace ifc {

IFC_OPTIONS(Ingredients, IFC_INGREDIENTS)
IFC_OPTIONS(TrainOptions, IFC_TRAIN_OPTIONS)
IFC_OPTIONS(ValidateOptions, IFC_VALIDATE_OPTIONS)

/// Throws an Error for an option outside its range.
void check_options(const TrainOptions& options);
void check_options(const ValidateOptions& options);

/// Changes the options that the object `settings` names. Throws an Error for an unknown key, a
/// wrong type, or a value outside its range.
void set_options(const Json& settings, TrainOptions& options);
/// The keys of the training options stand beside the validation's own.
void set_options(const Json& settings, ValidateOptions& options);

}  // namespace ifc
