#include <atomic>
#include <catch2/catch.hpp>

#include "data/series.hpp"
#include "ifc/design.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "ifc/validate.hpp"
#include "study.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

using Instants = std::vector<double>;
using Point = std::span<const double>;
/// Of two inputs, a place and a time.
using Transient = std::function<double(Point x, double z, double t)>;

double warming(Point x, double z, double t) {
  return 300 + 100 * (1 - std::exp(-(1 + x[0]) * t)) * (1 + x[1] * std::sin(3 * z));
}

/// All places switch on at once, at a time that the inputs set.
double igniting(Point x, double z, double t) {
  return (1 + x[1] * z) * std::tanh(40 * (t - 0.25 - 0.5 * x[0]));
}

/// A spot that grows in its place, which the inputs set.
double spotting(Point x, double z, double t) {
  return (1 + x[1]) * t * std::exp(-std::pow((z - 0.2 - 0.6 * x[0]) / 0.03, 2));
}

Instants even_times(std::size_t steps, double end = 1) {
  Instants times(steps);
  for (std::size_t k = 0; k < steps; ++k) times[k] = end * along(k, steps);
  return times;
}

std::vector<double> steps_of(const Transient& field, Point x, const Instants& times,
                             std::size_t nodes, double error = 0) {
  std::vector<double> values;
  for (const double t : times) {
    for (std::size_t j = 0; j < nodes; ++j)
      values.push_back(field(x, along(j, nodes), t) + error * t * std::cos(2 * along(j, nodes)));
  }
  return values;
}

/// Three levels, with an error of second order in the mesh.
Dataset series_study(const Transient& field, const std::function<Instants(Point)>& times_of,
                     std::size_t coarsest = 9) {
  const std::vector<double> x = random_inputs(24, 2, 3);
  Dataset dataset{.channels = {"T"}};
  for (const std::size_t step : {0, 1, 2}) {
    const std::size_t nodes = ((coarsest - 1) << step) + 1, runs = 24 >> step;
    Level level{static_cast<double>(nodes), runs, {x.data(), x.data() + 2 * runs}, {}, {{nodes}}};
    for (std::size_t run = 0; run < runs; ++run) {
      const Point own = std::span(x).subspan(2 * run, 2);
      const Instants times = times_of(own);
      const auto values = steps_of(field, own, times, nodes, 10 / level.label / level.label);
      const double* middle = &values[times.size() / 2 * nodes];
      fields_of(level).insert(fields_of(level).end(), middle, middle + nodes);
      level.series.push_back(held_series(times, values));
    }
    dataset.levels.push_back(level);
  }
  return dataset;
}

Dataset series_study(const Transient& field, std::size_t steps, std::size_t coarsest = 9) {
  return series_study(
      field, [=](Point) { return even_times(steps); }, coarsest);
}

struct SeriesScore {
  double rms = 0, coverage = 0;
  std::size_t flagged = 0;
};

/// At new inputs, on the finest mesh.
SeriesScore score_at(const Model& model, const Transient& field, const Instants& times) {
  const std::vector<double> x = random_inputs(20, 2, 4);
  const double mesh = model.info().finest_label();
  Workspace workspace(model);
  workspace.set_times(times);
  std::vector<double> y(workspace.field_size()), deviation(y.size());
  SeriesScore score;
  for (std::size_t run = 0; run < 20; ++run) {
    const std::array own{0.1 + 0.8 * x[2 * run], 0.1 + 0.8 * x[2 * run + 1]};
    score.flagged += workspace.predict(own, mesh, std::span(y), std::span(deviation)).times_outside;
    const auto truth = steps_of(field, own, times, model.info().grid.nodes(), 10 / mesh / mesh);
    const double share = 1.0 / 20 / static_cast<double>(y.size());
    for (std::size_t j = 0; j < y.size(); ++j) {
      score.rms += share * std::pow(y[j] - truth[j], 2);
      score.coverage += std::abs(y[j] - truth[j]) <= 1.96 * deviation[j] + 1e-4 ? share : 0;
    }
  }
  score.rms = std::sqrt(score.rms);
  return score;
}

const Model& warming_model() {
  static const Model model = train(series_study(warming, 11));
  return model;
}

constexpr std::array kMiddle{0.5, 0.5};

std::vector<double> values_of(const std::string& text, const Instants& times = {}) {
  Quantities quantities(warming_model(), {text});
  if (!times.empty()) quantities.set_times(times);
  std::vector<double> values(std::max<std::size_t>(quantities.times().size(), 1));
  quantities.predict(kMiddle, 33, values);
  return values;
}

}  // namespace

TEST_CASE("A series is predicted at its steps and between them, within its band") {
  const Model& model = warming_model();
  CHECK(model.info().times == even_times(11));
  CHECK(model.info().aligned_in_time.empty());
  CHECK(model.info().aligned.empty());
  for (const Instants& times : {even_times(11), Instants{0.05, 0.37, 0.96}}) {
    const SeriesScore score = score_at(model, warming, times);
    CHECK(score.rms < 0.05);
    CHECK(score.coverage > 0.85);
    CHECK(score.flagged == 0);
  }
}

TEST_CASE("The band takes in the doubt between steps that are too far apart") {
  const Transient swinging = [](Point x, double z, double t) {
    return (1 + x[0] + z * x[1]) * std::sin(9 * t);
  };
  const Model model = train(series_study(swinging, 7));
  const SeriesScore between = score_at(model, swinging, {0.25, 0.42, 0.58, 0.75});
  CHECK(between.rms > 5 * score_at(model, swinging, even_times(7)).rms);
  CHECK(between.coverage > 0.85);
}

TEST_CASE("A time past the end is flagged, and the band widens") {
  const SeriesScore past = score_at(warming_model(), warming, {1.3});
  CHECK(past.flagged == 20);
  CHECK(past.coverage > 0.85);
  CHECK(score_at(warming_model(), warming, {1 + 1e-12}).flagged == 0);
  CHECK_THROWS_WITH(Workspace(warming_model()).set_times(Instants{NAN}), Catch::Contains("finite"));
  CHECK_THROWS_WITH(Workspace(train(heat_study().train, {.fast = true})).set_times(Instants{1}),
                    Catch::Contains("has no time"));
}

TEST_CASE("Runs may have their own steps and their own ends") {
  const Model model = train(series_study(warming, [](Point x) {
    return even_times(9 + static_cast<std::size_t>(8 * x[1]), 1.5 - x[0]);
  }));
  const SeriesScore score = score_at(model, warming, {0.1, 0.3, 0.5});
  CHECK(score.rms < 0.1);
  CHECK(score.coverage > 0.85);
  CHECK(score.flagged == 0);

  Workspace workspace(model);
  workspace.set_times(Instants{1.2});
  std::vector<double> y(workspace.field_size());
  CHECK(workspace.predict(std::array{0.1, 0.5}, 33, std::span(y)).times_outside == 0);
  CHECK(y[0] == Approx(warming(std::array{0.1, 0.5}, 0, 1.2)).margin(0.5));
  CHECK(workspace.predict(std::array{0.9, 0.5}, 33, std::span(y)).times_outside == 1);
}

TEST_CASE("The warp acts in time, and in space") {
  const bool in_time = GENERATE(true, false);
  const Transient field = in_time ? igniting : spotting;
  const Dataset study = in_time ? series_study(field, 81) : series_study(field, 9, 49);
  const Model model = Model::load(pack(train(study)));
  CHECK((in_time ? model.info().aligned_in_time : model.info().aligned).size() == 1);
  const SeriesScore score = score_at(model, field, even_times(31));
  const Model unaligned = train(study, {.ingredients = {.alignment = false}});
  CHECK(3 * score.rms < score_at(unaligned, field, even_times(31)).rms);
  CHECK(score.coverage > 0.85);
}

TEST_CASE("An instant makes no allocation, and is that step of the history") {
  const Model model = GENERATE(true, false) ? warming_model() : train(series_study(igniting, 81));
  Workspace whole(model), instant(model, 1);
  std::vector<float> history(whole.field_size()), y(33), deviation(33);
  whole.predict(kMiddle, 33, std::span(history));
  instant.set_times(std::array{0.9});
  CHECK(count_allocations([&] {
          instant.set_times(std::span(model.info().times).subspan(4, 1));
          instant.predict(kMiddle, 33, std::span(y), std::span(deviation));
        }) == 0);
  for (std::size_t j = 0; j < 33; ++j) CHECK(y[j] == Approx(history[4 * 33 + j]).margin(1e-5));
}

TEST_CASE("Training reads each step once") {
  Dataset study = series_study(warming, 101);
  const Model held = train(study);
  std::atomic<std::size_t> reads = 0;
  for (Level& level : study.levels) {
    for (auto& series : level.series) {
      const auto open = [&reads, series]() -> Series::Reader {
        return [&reads, read = series->open()](std::size_t step, std::span<double> field) {
          ++reads;
          read(step, field);
        };
      };
      series = std::make_shared<Series>(Series{series->times, open});
    }
  }
  CHECK(train(study).save() == held.save());
  // A few are read again, for the errors on the training runs.
  CHECK(reads <= 42 * 111);
}

TEST_CASE("A series stays one run in validation and in suggestions") {
  const Dataset study = series_study(warming, 11);
  const Validation validation = validate(study);
  CHECK(validation.runs.size() == 6);
  const Design design = suggest(warming_model(), study, {.count = 3});
  CHECK(design.runs.size() == 3);
  CHECK(design.runs[0].x.size() == 2);
}

TEST_CASE("Quantities follow a series in time") {
  const auto truth = [](double z, double t) { return warming(kMiddle, z, t); };
  CHECK(values_of("probe(T, 0)").size() == 11);
  CHECK(values_of("probe(T, 0)", {0.25, 0.5})[1] == Approx(truth(0, 0.5)).margin(0.05));
  CHECK(values_of("probe(T, 0, t=0.5)") == values_of("probe(T, 0)", {0.5}));
  CHECK(values_of("when(probe(T, 0) > 350)")[0] == Approx(std::log(2) / 1.5).margin(1e-3));
  CHECK(values_of("when(probe(T, 0) > 350, t=0.6..1)")[0] == 0.6);
  CHECK(std::isinf(values_of("when(max(T) > 1000)")[0]));
  CHECK(values_of("max(T, x=0..0.25, t=0..0.5)")[0] == Approx(truth(0.25, 0.5)).margin(0.05));
  CHECK(values_of("mean(probe(T, 0))")[0] ==
        Approx(400 - (1 - std::exp(-1.5)) / 0.015).margin(0.05));
  CHECK(values_of("argmax(probe(T, 0) - 75 * t, t)")[0] == Approx(std::log(2) / 1.5).margin(5e-3));
}

TEST_CASE("A series has slopes and draws at any time") {
  Workspace workspace(warming_model(), 1);
  const Instants times{0.3, 0.8};
  workspace.set_times(times);
  std::vector<double> slopes(2 * workspace.field_size()), y(workspace.field_size());
  workspace.jacobian(kMiddle, 33, slopes);
  CHECK(slopes[2 * 33] == Approx(80 * std::exp(-1.2)).epsilon(0.01));

  constexpr std::size_t kDraws = 400;
  std::vector<double> deviation(y.size());
  workspace.predict(kMiddle, 33, std::span(y), std::span(deviation));
  const auto draws =
      draw_fields(warming_model(), kMiddle, 33, kDraws, 1, Derived::as_trained, times);
  double square = 0;
  for (std::size_t n = 0; n < kDraws; ++n)
    square += std::pow(draws[(kDraws + n) * 33 + 16] - y[33 + 16], 2) / kDraws;
  CHECK(std::sqrt(square) == Approx(deviation[33 + 16]).epsilon(0.2));
}

}  // namespace ifc::testing
