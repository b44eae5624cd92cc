#include "ifc/train.hpp"

#include <cstddef>
#include <string>
#include <vector>

#include "boundary.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/validate.hpp"
#include "support/json.hpp"
#include "support/message.hpp"

namespace ifc::abi {
namespace {

using FileBytes = std::vector<std::byte>;

// What a step returns, since zero is failure.
constexpr int kStepAgain = 1;
constexpr int kStepEnded = 2;

/// Whatever `settings` leaves out keeps the core's default.
TrainOptions fit_options(const Json& settings, const Dataset& dataset) {
  TrainOptions options;
  options.model = parse_model_kind(settings.value("model", std::string(name(options.model))));
  options.rank = settings.value("rank", options.rank);
  options.seed = settings.value("seed", options.seed);
  options.fast = settings.value("fast", options.fast);
  options.iterations = settings.value("iterations", options.iterations);

  constexpr double gigabyte = 1e9;
  constexpr double most_gigabytes = 4;
  const double needed = static_cast<double>(estimate_training_memory(dataset, options)) / gigabyte;
  if (needed > most_gigabytes) {
    fail("this fit needs more than the ", most_gigabytes,
         " GB that WebAssembly can have; use the ifc command");
  }
  return options;
}

}  // namespace

/// `settings` is a JSON object with any of TrainOptions' keys.
IFC_EXPORT Handle* ifc_trainer(Handle* handle, const char* settings) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    return box(Trainer(dataset, fit_options(parse_json(settings), dataset)));
  });
}

IFC_EXPORT int ifc_trainer_step(Handle* trainer) {
  return guarded([&] { return unbox<Trainer>(trainer).step() ? kStepAgain : kStepEnded; });
}

IFC_EXPORT const char* ifc_trainer_progress(Handle* trainer) {
  return guarded([&] {
    const Progress now = unbox<Trainer>(trainer).progress();
    return reply(
        json_text({{"iteration", now.iteration}, {"fraction", now.fraction}, {"loss", now.loss}}));
  });
}

/// The file of the model as it stands.
IFC_EXPORT Handle* ifc_trainer_file(Handle* trainer) {
  return guarded([&] { return box<FileBytes>(unbox<Trainer>(trainer).model().save()); });
}

IFC_EXPORT const std::byte* ifc_file_data(Handle* file) { return unbox<FileBytes>(file).data(); }
IFC_EXPORT std::size_t ifc_file_size(Handle* file) { return unbox<FileBytes>(file).size(); }

IFC_EXPORT const char* ifc_evaluate(const std::byte* file, std::size_t size, Handle* dataset) {
  return guarded([&] {
    const Model model = Model::load({file, size});
    return reply(to_json(evaluate(model, unbox<Dataset>(dataset)), model.info()));
  });
}

/// `settings` may also hold "folds". The dataset must outlive the validator.
IFC_EXPORT Handle* ifc_validator(Handle* handle, const char* settings) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    const Json json = parse_json(settings);
    ValidateOptions options{fit_options(json, dataset)};
    options.folds = json.value("folds", options.folds);
    return box(Validator(dataset, options));
  });
}

IFC_EXPORT int ifc_validator_step(Handle* validator) {
  return guarded([&] { return unbox<Validator>(validator).step() ? kStepAgain : kStepEnded; });
}

IFC_EXPORT const char* ifc_validator_progress(Handle* validator) {
  return guarded([&] {
    const ValidationProgress now = unbox<Validator>(validator).progress();
    return reply(
        json_text({{"fits_done", now.fits_done}, {"fits", now.fits}, {"fraction", now.fraction}}));
  });
}

IFC_EXPORT const char* ifc_validator_result(Handle* validator) {
  return guarded([&] { return reply(to_json(unbox<Validator>(validator).result())); });
}

}  // namespace ifc::abi
