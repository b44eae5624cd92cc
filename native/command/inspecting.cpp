
#include "base/results.hpp"
#include "commands.hpp"
#include "model/evaluation.hpp"
#include "query.hpp"
#include "session.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {

std::vector<LevelErrors> run_evaluation(const Model& model, const Dataset& truth) {
  for (const std::string& warning : find_columns(model.info(), truth).warnings) {
    print_warning(warning);
  }
  return evaluate(model, truth);
}

void run(const Eval& arguments) {
  Session session;
  const Model model = session.load_model(arguments.model);
  const Dataset truth = session.read_dataset(arguments.dataset, arguments.drop_nonfinite);
  const std::vector<LevelErrors> errors = run_evaluation(model, truth);
  print(arguments.json ? to_json(errors, model.info()) + "\n"
                       : summary(errors, model.info()) + summary(solver_errors(truth), truth));
}

void run(const FindSensitivity& arguments) {
  SensitivityOptions options;
  set_options(arguments.settings, options);
  const Model model = load_model(arguments.model);
  const Sensitivity result =
      sensitivity(model, options, chosen_label(arguments.label, model.info()));
  print(arguments.json ? as_json_text(result) + "\n" : summary(result));
  const auto [runs, beyond, points] = result.extrapolation;
  if (runs > 0)
    print_warning(message("extrapolating: ", runs, " of ", result.samples,
                          " samples outside the trained ranges"));
  if (beyond)
    print_warning("extrapolating: beyond the trained " + trained_fidelities(model.info()));
  if (points > 0) print_warning("extrapolating: a probe outside the domain");
}

void run(const Info& arguments) {
  const Model model = load_model(arguments.model);
  print(arguments.json ? to_json(model.info()) + "\n" : summary(model.info()));
  if (arguments.json) return;
  for (const std::string& warning : model.info().training.warnings) print_warning(warning);
}

}  // namespace ifc::command
