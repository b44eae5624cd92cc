#include <Eigen/Core>

#include "base/results.hpp"
#include "commands.hpp"
#include "data/runs.hpp"
#include "model/evaluation.hpp"
#include "model/warnings.hpp"
#include "progress_bar.hpp"
#include "query.hpp"
#include "session.hpp"
#include "space/transfer.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

std::vector<double> relative_gap(const Level& coarse, const Level& fine, const Dataset& dataset) {
  const auto flat = [](auto&& array) { return std::span(array.data(), array.size()); };
  const Transfer transfer(coarse.grid, fine.grid, dataset.centering);
  std::vector<double> scratch(transfer.scratch_size());
  Eigen::ArrayXXd given(coarse.grid.nodes(), dataset.channel_count());
  Eigen::ArrayXXd truth(fine.grid.nodes(), dataset.channel_count());
  Eigen::ArrayXXd carried(truth.rows(), truth.cols());
  Eigen::ArrayXd gap = Eigen::ArrayXd::Zero(truth.cols());
  Eigen::ArrayXd size = gap;
  for (std::size_t run = 0; run < fine.runs; ++run) {
    coarse.read_field(run, flat(given));
    fine.read_field(run, flat(truth));
    for (Eigen::Index c = 0; c < truth.cols(); ++c) {
      transfer.apply(flat(given.col(c)), flat(carried.col(c)), scratch);
    }
    gap += (carried - truth).square().colwise().sum().transpose();
    size += truth.square().colwise().sum().transpose();
  }
  gap = (gap / size).sqrt();
  return {gap.begin(), gap.end()};
}

/// For each level that ran the same inputs as the finest, how far its fields lie from that one's.
/// This is the yardstick for a model's error at the finest level.
std::string solver_errors(const Dataset& dataset) {
  if (dataset.has_series()) return "";
  const ProgressBar bar("Comparing the levels");
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  const Level& finest = dataset.levels[order.back()];
  const std::string kind(name(dataset.fidelity_kind));
  std::vector<std::string> row = {kind};
  for (const std::string& channel : dataset.channels) row.push_back("relative " + channel);
  if (dataset.channels.empty()) row.emplace_back("relative");
  TextTable table;
  table.add(row);
  bool has_levels = false;
  for (const std::size_t index : order) {
    const Level& level = dataset.levels[index];
    if (level.label == finest.label || level.x != finest.x) continue;
    row = {message(level.label)};
    for (const double gap : relative_gap(level, finest, dataset)) row.push_back(percentage(gap));
    table.add(row);
    has_levels = true;
  }
  if (!has_levels) return "";
  return message("\nFor comparison, the solver's own error against its runs at ", kind, " ",
                 finest.label, "\n", table.text(2));
}

}  // namespace

std::vector<LevelErrors> run_evaluation(const Model& model, const Dataset& truth) {
  for (const std::string& warning : find_columns(model.info(), truth).warnings) {
    print_warning(warning);
  }
  return finish("Evaluating", start_evaluation(model, truth));
}

Sensitivity run_sensitivity(const Model& model, const SensitivityOptions& options,
                            std::optional<double> label) {
  return finish(options.quantity.empty() ? "Sensitivity" : "Sensitivity of " + options.quantity,
                start_sensitivity(model, options, label));
}

void run(const Eval& arguments) {
  Session session;
  const Model model = session.load_model(arguments.model);
  const Dataset truth =
      session.read_test_set(arguments.dataset, arguments.drop_nonfinite, model.info());
  const std::vector<LevelErrors> errors = run_evaluation(model, truth);
  print(arguments.json ? to_json(errors, model.info()) + "\n"
                       : summary(errors, model.info()) + solver_errors(truth));
}

void run(const FindSensitivity& arguments) {
  SensitivityOptions options;
  set_options(arguments.settings, options);
  const Model model = Session().load_model(arguments.model);
  const Sensitivity result =
      run_sensitivity(model, options, chosen_label(arguments.label, model.info()));
  print(arguments.json ? as_json_text(result) + "\n" : summary(result, model.info()));
  for (const std::string& line :
       warnings_of(model.info(), result.extrapolation, {}, result.samples, result.label))
    print_warning(line);
}

void run(const Info& arguments) {
  const Model model = Session().load_model(arguments.model);
  print(arguments.json ? to_json(model.info()) + "\n"
                       : summary(model.info()) + outlier_table(model.info()));
  if (arguments.json) return;
  for (const std::string& warning : model.info().training.warnings) print_warning(warning);
}

}  // namespace ifc::command
