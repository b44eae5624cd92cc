#pragma once

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/prepare.hpp"
#include "fit/regression/staged_fit.hpp"
#include "fit/wave_study.hpp"

namespace ifc::testing {

/// Three stages whose priors are set by hand, with enough noise for dense formulas to be exact.
struct HandSetStages {
  explicit HandSetStages(KernelForm form = KernelForm::rbf) : kernel(kernel_of_form(plan, form)) {
    if (form != KernelForm::rbf) parameters.insert(parameters.begin() + 4, {0.3, -0.6, -0.4, 0.5});
    gradient = parameters;
  }

  TrainingSet data =
      prepare(wave_study({{8, 12}, {16, 8}, {32, 5}}, {{20}}), {.model = ModelKind::gpode_plain})
          .parts.front();
  StagePlan plan{data, data.scores_view(), false};
  InputKernel kernel;
  StageFilter filter{plan, StagePlan::kTrial, data.scores_view(), kernel, {}};
  Ingredients ingredients;
  std::vector<StageEvidence> stages;
  std::vector<double> parameters{0.7, 1.2, 0.8, -0.5, -0.5, -2, -4, -1, -1.5, -2, -1};
  std::vector<double> gradient;

  StageEvidence& begin_next() {
    const std::size_t t = stages.size();
    StageEvidence& stage =
        stages.emplace_back(StageSample(plan.stages[t].sample.size(), 2, data.components, t),
                            kernel, plan.stages[0].limits, ingredients);
    filter.describe_next(stage.sample());
    stage.begin(t > 0 ? parameters : std::span<const double>());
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
