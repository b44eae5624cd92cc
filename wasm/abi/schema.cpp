#include "base/describe.hpp"
#include "base/results.hpp"
#include "boundary.hpp"

namespace ifc::abi {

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
    return reply(json_text(schema.json()));
  });
}

}  // namespace ifc::abi
