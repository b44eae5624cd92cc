#include "inspecting.hpp"

#include "commands.hpp"
#include "model/dataset_columns.hpp"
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

void run(const Info& arguments) {
  const Model model = load_model(arguments.model);
  print(arguments.json ? to_json(model.info()) + "\n" : summary(model.info()));
  if (arguments.json) return;
  for (const std::string& warning : model.info().training.warnings) print_warning(warning);
}

}  // namespace ifc::command
