#include "commands.hpp"
#include "session.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {

void run(const Eval& arguments) {
  Session session;
  const Model model = session.load_model(arguments.model);
  const Dataset truth = session.read_dataset(arguments.dataset, arguments.drop_nonfinite);
  const std::vector<LevelErrors> errors = evaluate(model, truth);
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
