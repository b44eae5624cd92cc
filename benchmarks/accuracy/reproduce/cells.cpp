#include "reproduce/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <iterator>
#include <optional>

#include "base/message.hpp"
#include "baselines/algebra.hpp"
#include "baselines/baselines.hpp"
#include "ifc/train.hpp"
#include "reproduce/unseen.hpp"

namespace ifc::reproduce {
namespace {

using baselines::Predictor;
using baselines::Settings;

struct Method {
  std::string_view name;
  bool has_rank = true;
  /// Null for an IFC model.
  Predictor (*fit)(const Dataset&, const Settings&) = nullptr;
};

constexpr std::array<Method, 10> kMethods{{
    {"fine-gp", false,
     [](const Dataset& runs, const Settings&) { return baselines::fit_fine_gp(runs); }},
    {"cokriging", false,
     [](const Dataset& runs, const Settings&) { return baselines::fit_cokriging(runs); }},
    {"sf", true, baselines::fit_sf},
    {"drc", true, baselines::fit_drc},
    {"mfhogp", true, baselines::fit_mfhogp},
    {"dmf", true, baselines::fit_dmf},
    {"ode2"},
    {"gpode-svi"},
    {"gpode-plain"},
    {"gpode"},
}};

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

void add_cells(const TaskPlan& part, const Method& method, const Plan& plan,
               std::vector<Cell>& cells) {
  for (const Protocol protocol : {Protocol::paper, Protocol::honest}) {
    for (const std::size_t rank : method.has_rank ? plan.ranks : std::vector<std::size_t>{0}) {
      const bool headline =
          protocol == Protocol::honest && (rank == 0 || rank == plan.ranks.back());
      const bool unseen = headline && method.fit == nullptr && !part.unseen_meshes.empty();
      for (std::size_t fold = 0; fold < part.folds && (part.tabulated || unseen); ++fold) {
        cells.push_back({&part, std::string(method.name), protocol, rank, fold, unseen,
                         headline && part.error_fields && fold == 0});
      }
    }
  }
}

/// The last channel of the first test run, over the truth's largest magnitude there.
std::vector<double> shown_field(std::span<const double> fields, const TaskData& data) {
  const std::size_t nodes = data.test().grid.nodes();
  const std::size_t first = (data.plan().task.channel_count() - 1) * nodes;
  const auto truth = std::span(fields_of(data.test())).subspan(first, nodes);
  const auto [low, high] = std::minmax_element(truth.begin(), truth.end());
  std::vector<double> shown(nodes);
  kernels::axpy(1 / std::max(-*low, *high), fields.subspan(first, nodes), shown);
  return shown;
}

/// The least nRMSE of any model with a mean field and `rank` basis fields, and the solver's own
/// distance from its finest mesh.
Outcome run_reference(const Cell& cell, const TaskData& data) {
  const std::vector<double> standard = fields_of(data.testing(Protocol::paper).levels[0]);
  Matrix<> fields(ConstView{standard.data(), data.test().runs, standard.size() / data.test().runs});
  const std::vector<double> mean = baselines::centre_rows(fields);
  const auto [scores, basis] = baselines::principal_components(fields, cell.rank);
  fields = product(scores, basis);
  baselines::add_to_rows(fields, mean);
  data.statistics().restore(fields.values());

  Outcome outcome{.test = data.statistics().errors(fields.values(), fields_of(data.test()))};
  if (cell.unseen) outcome.curves = {solver_curve(data)};
  if (cell.error_field) outcome.field = shown_field(fields_of(data.test()), data);
  return outcome;
}

TrainOptions training_options(const Cell& cell, double effort) {
  const bool long_svi = cell.method == kLongSvi;
  TrainOptions options{.model = long_svi ? ModelKind::gpode_svi : parse_model_kind(cell.method),
                       .rank = cell.rank,
                       .seed = cell.fold};
  if (long_svi) options.iterations = 24'000;
  if (effort < 1) options.iterations = static_cast<std::size_t>(std::ceil(500 * effort));
  return options;
}

/// nRMSE on the test runs that need no extrapolation from the finest training runs, input by input.
std::optional<double> inside_nrmse(const std::vector<double>& predicted, const Level& finest,
                                   const TaskData& data) {
  const Level& test = data.test();
  const std::size_t inputs = test.input_count();
  const std::size_t size = predicted.size() / test.runs;
  std::vector<double> kept_predictions;
  std::vector<double> kept_truths;
  for (std::size_t run = 0; run < test.runs; ++run) {
    bool inside = true;
    for (std::size_t i = 0; i < inputs; ++i) {
      std::size_t below = 0;
      for (std::size_t n = 0; n < finest.runs; ++n)
        below += finest.x[n * inputs + i] < test.x[run * inputs + i] ? 1 : 0;
      inside = inside && below > 0 && below < finest.runs;
    }
    if (!inside) continue;
    std::copy_n(&predicted[run * size], size, std::back_inserter(kept_predictions));
    std::copy_n(&fields_of(test)[run * size], size, std::back_inserter(kept_truths));
  }
  if (kept_truths.empty()) return std::nullopt;
  return data.statistics().errors(kept_predictions, kept_truths).nrmse;
}

}  // namespace

std::vector<std::string> method_names() {
  std::vector<std::string> names{std::string(kReference)};
  for (const Method& method : kMethods) names.emplace_back(method.name);
  names.emplace_back(kLongSvi);
  return names;
}

std::string_view name(Protocol protocol) {
  return protocol == Protocol::paper ? "paper" : "honest";
}

std::string Cell::name() const {
  return message(plan->task.name, "_", method, "_", reproduce::name(protocol), "_k", rank, "_f",
                 fold);
}

std::vector<Cell> all_cells(const Plan& plan) {
  std::vector<Cell> cells;
  for (const TaskPlan& part : plan.tasks) {
    for (const std::size_t rank : plan.ranks) {
      const bool last = rank == plan.ranks.back();
      cells.push_back({&part, std::string(kReference), Protocol::paper, rank, 0,
                       last && !part.unseen_meshes.empty(), last && part.error_fields});
    }
    for (const Method& method : kMethods) add_cells(part, method, plan, cells);
    for (std::size_t fold = 0; part.task.name == "burgers" && fold < part.folds; ++fold) {
      cells.push_back({&part, std::string(kLongSvi), Protocol::paper, plan.ranks.back(), fold});
    }
  }
  return cells;
}

Outcome run_cell(const Cell& cell, const TaskData& data, double effort) {
  if (cell.method == kReference) return run_reference(cell, data);
  const auto* method = std::find_if(kMethods.begin(), kMethods.end(),
                                    [&](const Method& m) { return m.name == cell.method; });
  const Dataset training = data.training(cell.fold, cell.protocol);

  Outcome outcome;
  const double start = thread_seconds();
  std::optional<Model> model;
  Predictor predictor;
  if (method != kMethods.end() && method->fit != nullptr) {
    predictor = method->fit(training, {cell.rank, cell.fold, effort});
  } else {
    model = train(training, training_options(cell, effort));
    predictor = [&](std::span<const double> x) { return predict(*model, x); };
  }
  outcome.fit_seconds = thread_seconds() - start;

  const auto physical = [&](std::vector<double> fields) {
    if (cell.protocol == Protocol::paper) data.statistics().restore(fields);
    return fields;
  };
  const Level& finest = training.levels.back();
  outcome.training_nrmse =
      data.statistics().errors(physical(predictor(finest.x)), physical(fields_of(finest))).nrmse;
  std::vector<double> predicted = physical(predictor(data.test().x));
  outcome.test = data.statistics().errors(predicted, fields_of(data.test()));
  if (!std::isfinite(outcome.test.nrmse)) fail("the predictions are not finite");

  if (model) outcome.inside_nrmse = inside_nrmse(predicted, finest, data);
  if (cell.unseen && model) outcome.curves = model_curves(*model, data);
  if (cell.error_field) {
    kernels::axpy(-1, fields_of(data.test()), predicted);
    outcome.field = shown_field(predicted, data);
    for (double& value : outcome.field) value = std::abs(value);
  }
  return outcome;
}

}  // namespace ifc::reproduce
