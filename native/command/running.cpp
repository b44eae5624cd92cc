#include <cmath>

#include "base/options.hpp"
#include "commands.hpp"
#include "ifc/study.hpp"
#include "program_solver.hpp"
#include "progress_bar.hpp"
#include "session.hpp"
#include "study/budget.hpp"
#include "terminal.hpp"

namespace ifc::command {

void run(const Run& arguments) {
  RunOptions options;
  set_options(arguments.settings, options);
  const double limit = arguments.time_limit.empty()
                           ? HUGE_VAL
                           : native::parse_seconds(arguments.time_limit, "time limit");
  // A name that cannot be written is found before the runs, and not after them.
  Session().create_model(arguments.output);

  std::optional<Model> model;
  StudySummary summary;
  {
    ProgressBar bar("Running");
    const auto warn_of_failure = [](const RunOrder& order, const RunOutcome& outcome) {
      if (outcome.kind == RunOutcome::failed) print_warning(note_on_failure(order, outcome));
    };
    const auto keep = [&](const Model& fitted, const StudyPoint& point) {
      save_model(model.emplace(fitted), arguments.output);
      arguments.json ? print_note(to_text(point) + "\n")
                     : without_bar([&] { print(to_text(point) + "\n"); });
    };
    ProgramSolver solver(arguments.program, limit, arguments.own_name);
    summary =
        run_study(arguments.table, options, solver,
                  {warn_of_failure, keep, [](const std::string& text) { print_note(text + "\n"); },
                   [&](double fraction) { bar.show(fraction); }});
  }
  if (model) {
    for (const std::string& warning : model->info().training.warnings) print_warning(warning);
  }
  const std::string text =
      message(summary.reason, model ? message(" Wrote ", arguments.output, ".") : "");
  if (arguments.json) print(to_json(summary) + "\n");
  if (summary.end == StudyEnd::failing) fail(text);
  arguments.json || !model ? print_note(text + "\n") : print(text + "\n");
  if (summary.end == StudyEnd::interrupted) stop_for_signal(ProgramSolver::signal());
  if (!model) fail("there is no model yet");
}

}  // namespace ifc::command
