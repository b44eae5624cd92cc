#include "train/study_info.hpp"

#include "support/message.hpp"

namespace ifc {
namespace {

void check_options(const TrainOptions& options) {
  constexpr std::size_t kMostRank = 512;
  if (options.rank < 1 || options.rank > kMostRank) {
    fail("the rank is ", options.rank, "; it must be from 1 to ", kMostRank);
  }
}

}  // namespace

ModelInfo describe_study(const Dataset& dataset, const TrainOptions& options) {
  check_options(options);
  ModelInfo info{.kind = options.model,
                 .rank = options.rank,
                 .channels = dataset.channels,
                 .fidelity_kind = dataset.fidelity_kind,
                 .centering = dataset.centering,
                 .training = {.seed = options.seed, .warnings = check(dataset)}};
  for (std::size_t i = 0; i < dataset.levels.front().input_count(); ++i) {
    info.inputs.push_back({dataset.inputs.empty() ? message("x", i + 1) : dataset.inputs[i]});
  }
  return info;
}

}  // namespace ifc
