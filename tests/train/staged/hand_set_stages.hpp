#pragma once

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "train/staged/stage_filter.hpp"
#include "train/wave_study.hpp"

namespace ifc::testing {

/// Three stages whose priors are set by hand, with enough noise for dense formulas to be exact.
struct HandSetStages {
  TrainingSet data =
      prepare(wave_study({{8, 12}, {16, 8}, {32, 5}}, {{20}}), {.model = ModelKind::gpode_plain});
  StagePlan plan{data, {}};
  StageFilter filter{plan, data.scores_view(), {}};
  Ingredients ingredients;
  std::vector<StageEvidence> stages;
  std::vector<double> parameters{0.7, 1.2, 0.8, -0.5, -0.5, -2, -4, -1, -1.5, -2, -1};
  std::vector<double> gradient = parameters;

  StageEvidence& begin_next() {
    const std::size_t t = stages.size();
    StageEvidence& stage = stages.emplace_back(
        StageSample(plan.stages[t].sample.size(), 2, data.components, t), plan.kernel, ingredients);
    filter.describe_next(stage.sample());
    stage.begin(plan.kernel, t > 0);
    return stage;
  }
  void end(StageEvidence& stage) {
    REQUIRE(std::isfinite(stage.evaluate(parameters, gradient)));
    filter.add_next(stage.prior());
  }

  /// Once every stage has ended.
  [[nodiscard]] StagedParts parts() const {
    StagedParts parts{plan.curve, filter.functions(), {1, 1, 1}};
    parts.curve.orders = {1, 1, 1};
    parts.curve.coarse_share = 1;
    for (std::size_t t = 0; t < stages.size(); ++t) {
      parts.processes.push_back(filter.process(t, stages[t].prior()));
      parts.processes.back().x = stages[t].sample().x;
    }
    return parts;
  }
};

}  // namespace ifc::testing
