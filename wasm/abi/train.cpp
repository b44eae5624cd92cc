#include "ifc/train.hpp"

#include <cstddef>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "base/results.hpp"
#include "boundary.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/pack.hpp"
#include "ifc/validate.hpp"
#include "model/evaluation.hpp"

namespace ifc::abi {
namespace {

using FileBytes = std::vector<std::byte>;

void require_wasm_memory(const Dataset& dataset, const TrainOptions& options) {
  constexpr double gigabyte = 1e9;
  constexpr double max_gigabytes = 4;
  const double needed = static_cast<double>(estimate_training_memory(dataset, options)) / gigabyte;
  if (needed > max_gigabytes) {
    fail("this fit needs more than the ", max_gigabytes,
         " GB that WebAssembly can have; use the ifc command");
  }
}

}  // namespace

/// `settings` is a JSON object with any of TrainOptions' keys. The dataset is left empty.
IFC_EXPORT Handle* ifc_trainer(Handle* handle, const char* settings) {
  return guarded([&] {
    Dataset& dataset = unbox<Dataset>(handle);
    const auto options = options_from<TrainOptions>(settings);
    require_wasm_memory(dataset, options);
    return box(Trainer(std::move(dataset), options));
  });
}

/// Gives true, in JSON, while there is more to do.
IFC_EXPORT const char* ifc_trainer_step(Handle* trainer) {
  return guarded([&] { return reply_json(unbox<Trainer>(trainer).step()); });
}

IFC_EXPORT const char* ifc_trainer_progress(Handle* trainer) {
  return guarded([&] { return reply_json(unbox<Trainer>(trainer).progress()); });
}

/// The file of the model as it stands.
IFC_EXPORT Handle* ifc_trainer_file(Handle* trainer) {
  return guarded([&] { return box<FileBytes>(unbox<Trainer>(trainer).model().save()); });
}

/// `settings` is a JSON object with any of PackOptions' keys. Gives a file.
IFC_EXPORT Handle* ifc_pack(const std::byte* file, std::size_t size, const char* settings) {
  return guarded([&] {
    return box<FileBytes>(pack(Model::load({file, size}), options_from<PackOptions>(settings)));
  });
}

// These take their options likewise, and answer in JSON.

IFC_EXPORT const char* ifc_sensitivity(const std::byte* file, std::size_t size,
                                       const char* settings, double label) {
  return guarded([&] {
    return reply_json(
        sensitivity(Model::load({file, size}), options_from<SensitivityOptions>(settings), label));
  });
}

IFC_EXPORT const char* ifc_plan(const char* settings) {
  return guarded([&] { return reply_json(plan(options_from<PlanOptions>(settings))); });
}

IFC_EXPORT const char* ifc_suggest(const std::byte* file, std::size_t size, const char* settings,
                                   Handle* dataset) {
  return guarded([&] {
    return reply_json(suggest(Model::load({file, size}), unbox<Dataset>(dataset),
                              options_from<SuggestOptions>(settings)));
  });
}

IFC_EXPORT const std::byte* ifc_file_data(Handle* file) { return unbox<FileBytes>(file).data(); }
IFC_EXPORT std::size_t ifc_file_size(Handle* file) { return unbox<FileBytes>(file).size(); }

/// Gives the "levels" of errors, and the "warnings" about names.
IFC_EXPORT const char* ifc_evaluate(const std::byte* file, std::size_t size, Handle* dataset) {
  return guarded([&] {
    const Model model = Model::load({file, size});
    const Dataset& truth = unbox<Dataset>(dataset);
    return reply(json_text({{"warnings", as_json(find_columns(model.info(), truth).warnings)},
                            {"levels", as_json(evaluate(model, truth))}}));
  });
}

/// Gives null if these are the runs that the model was trained on, or else what differs.
IFC_EXPORT const char* ifc_training_difference(const std::byte* file, std::size_t size,
                                               Handle* dataset) {
  return guarded([&] {
    const Model model = Model::load({file, size});
    try {
      require_training_runs(model, unbox<Dataset>(dataset));
    } catch (const Error& difference) {
      return reply_json(std::string(difference.what()));
    }
    return reply("null");
  });
}

/// `settings` may also hold those of ValidateOptions. The dataset must outlive the validator.
IFC_EXPORT Handle* ifc_validator(Handle* handle, const char* settings) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    const auto options = options_from<ValidateOptions>(settings);
    require_wasm_memory(dataset, options.training);
    return box(Validator(dataset, options));
  });
}

IFC_EXPORT const char* ifc_validator_step(Handle* validator) {
  return guarded([&] { return reply_json(unbox<Validator>(validator).step()); });
}

IFC_EXPORT const char* ifc_validator_progress(Handle* validator) {
  return guarded([&] { return reply_json(unbox<Validator>(validator).progress()); });
}

IFC_EXPORT const char* ifc_validator_result(Handle* validator) {
  return guarded([&] { return reply(to_json(unbox<Validator>(validator).result())); });
}

}  // namespace ifc::abi
