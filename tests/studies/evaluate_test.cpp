#include <catch2/catch.hpp>

#include "base/json.hpp"
#include "model/evaluation.hpp"
#include "studies/study.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

TEST_CASE("the metrics agree with a calculation by hand") {
  // Two channels of two nodes. Only the first node of the first channel varies, by 1 about 2.
  const Grid grid{{2}};
  ErrorTally tally(2);
  tally.add({&grid, {1, 5, 0, 0}, {1.5, 5, 0, 0}, {0.3, 0, 0, 0}});
  tally.add({&grid, {3, 5, 0, 0}, {2, 7, 0, 0}, {0.3, 0, 0, 0}});
  const ErrorMetrics all = tally.overall();
  CHECK(all.relative == Approx(std::sqrt(5.25 / 60)));
  CHECK(all.rms == Approx(std::sqrt(5.25 / 8)));
  CHECK(all.largest == 2);
  CHECK(all.nrmse == Approx(std::sqrt(1.25 / 2)));
  CHECK(all.coverage == 0.5);
  CHECK(all.of_variation == Approx(std::sqrt(5.25 / 2)));
  const auto channels = tally.by_channel();
  CHECK(channels[0].rms == Approx(std::sqrt(5.25 / 4)));
  CHECK(channels[1].relative == 0);
  CHECK(std::isnan(channels[1].nrmse));
  CHECK(std::isnan(channels[1].of_variation));
}

TEST_CASE("the error over the variation ignores an offset, and a node that barely varies") {
  const Grid grid{{2}};
  const double offset = GENERATE(0.0, 1e5);
  ErrorTally tally(1);
  for (const double sign : {-1, 1}) {
    const double loud = offset + sign, quiet = offset + 1e-4 * sign;
    tally.add({&grid, {loud, quiet}, {loud + 0.03, quiet + 0.04}, {0, 0}});
  }
  CHECK(tally.overall().of_variation == Approx(0.05));
  CHECK(tally.overall().nrmse > 100);
}

TEST_CASE("evaluation matches inputs and channels by name, and pools equal labels") {
  Dataset dataset{
      {profile_level(4, random_inputs(12, 2, 1), 8), profile_level(8, random_inputs(5, 2, 1), 8)}};
  for (Level& level : dataset.levels) level.grid.shape = {4};
  dataset.inputs = {"phase", "slope"};
  dataset.channels = {"left", "right"};
  const Model model = train(dataset, {.iterations = 10});
  const auto plain = evaluate(model, dataset);

  Dataset swapped = dataset;
  swapped.inputs = {"Slope [1/m]", "PHASE"};
  swapped.channels = {"Right", "Left"};
  Level fine = dataset.levels[1];
  for (std::size_t run = 0; run < fine.runs; ++run) {
    std::swap(fine.x[2 * run], fine.x[2 * run + 1]);
    double* field = &fields_of(fine)[8 * run];
    std::swap_ranges(field, field + 4, field + 4);
  }
  swapped.levels = {with_rows(fine, {0, 1}), with_rows(fine, {2, 3, 4})};
  const auto pooled = evaluate(model, swapped);
  REQUIRE(pooled.size() == 1);
  CHECK(pooled[0].runs == 5);
  CHECK(pooled[0].channels[1].rms == Approx(plain[1].channels[1].rms));

  const Json json = parse_json(to_json(plain, model.info()));
  CHECK(json["levels"][1]["channels"][1]["name"] == "right");
  CHECK(json["levels"][1]["overall"]["rms"] == plain[1].overall.rms);

  swapped.inputs[0] = "gradient";
  CHECK_THROWS_WITH(evaluate(model, swapped), Contains(R"(where "phase", "slope" are expected)"));
  dataset.fidelity_kind = FidelityKind::spacing;
  CHECK_THROWS_WITH(evaluate(model, dataset), Contains("labelled by spacing"));
}

TEST_CASE("a model knows its options and its training runs") {
  struct InTurn final : Executor {
    void run(std::size_t count, Task task, const void* context) override {
      for (std::size_t i = 0; i < count; ++i) task(context, i);
    }
  } executor;
  Dataset dataset{
      {profile_level(4, random_inputs(12, 2, 1), 8), profile_level(8, random_inputs(5, 2, 1), 8)}};
  const Model model = train(dataset, {.iterations = 10, .executor = &executor});
  const TrainOptions recorded = model.info().options.value_or(TrainOptions());
  CHECK(recorded.iterations == 10);
  CHECK(recorded.executor == nullptr);

  dataset.levels[1] = with_rows(dataset.levels[1], {4, 2, 0, 1, 3});
  CHECK_NOTHROW(require_training_runs(model, dataset));
  fields_of(dataset.levels[0])[3] += 1e-12;
  CHECK_THROWS_WITH(require_training_runs(model, dataset), Contains("other values"));
  dataset.levels.pop_back();
  CHECK_THROWS_WITH(require_training_runs(model, dataset), Contains("5 runs at mesh 8, not 0"));
}

}  // namespace
}  // namespace ifc::testing
