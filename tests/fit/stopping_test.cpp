#include <catch2/catch.hpp>

#include "fit/ridge_study.hpp"
#include "fit/wave_study.hpp"
#include "ifc/train.hpp"

namespace ifc::testing {

TEST_CASE("No kind takes more iterations than it is given, and each says that they ran out") {
  const ModelKind kind =
      GENERATE(ModelKind::gpode, ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi);
  const std::size_t most = GENERATE(1, 2, 7);
  CAPTURE(name(kind), most);
  const Dataset dataset = wave_study({{8, 20}, {12, 12}, {16, 9}, {32, 4}}, {{9}});
  const TrainSummary summary =
      train(dataset, {.model = kind, .rank = 2, .iterations = most}).info().training;
  CHECK(summary.iterations == most);
  CHECK(summary.stop_reason == StopReason::iteration_limit);
}

TEST_CASE("The default's network shares the iterations, and is not called converged") {
  const TrainSummary stages =
      train(ridge_study(), {.ingredients = {.neural_ode = false, .ridge_kernel = false}})
          .info()
          .training;
  REQUIRE(stages.stop_reason == StopReason::converged);
  // Twice what the stages need lets each of the two end by itself.
  const std::size_t most = 2 * stages.iterations;
  const TrainSummary both =
      train(ridge_study(), {.iterations = most, .ingredients = kNoRidges}).info().training;
  CHECK(both.iterations == most);
  CHECK(both.stop_reason == StopReason::iteration_limit);
}

TEST_CASE("A model that is taken early says that its fit was still running") {
  const ModelKind kind = GENERATE(ModelKind::gpode, ModelKind::ode2);
  Trainer trainer(wave_study({{8, 20}, {16, 9}}, {{9}}), {.model = kind, .rank = 2});
  trainer.step();
  CHECK(trainer.model().info().training.stop_reason == StopReason::running);
}

}  // namespace ifc::testing
