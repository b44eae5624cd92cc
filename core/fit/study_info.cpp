#include "fit/study_info.hpp"

#include "base/message.hpp"
#include "base/options.hpp"
#include "data/digest.hpp"
#include "data/spaces.hpp"

namespace ifc {

ModelInfo describe_study(const Dataset& dataset, const TrainOptions& options) {
  check_options(options);
  ModelInfo info{.kind = options.model,
                 .channels = dataset.channels,
                 .fidelity_kind = dataset.fidelity_kind,
                 .centering = dataset.centering,
                 .training = {.seed = options.seed, .warnings = check(dataset)}};
  info.options.emplace(options).executor = nullptr;
  info.bounds = checked_bounds(dataset);
  info.data_digest = data_digest(dataset);
  for (std::size_t i = 0; i < dataset.levels.front().input_count(); ++i) {
    info.inputs.push_back({dataset.inputs.empty() ? message("x", i + 1) : dataset.inputs[i]});
  }
  return info;
}

}  // namespace ifc
