#include "base/results.hpp"
#include "commands.hpp"
#include "field_writer.hpp"
#include "formats/storage.hpp"
#include "ifc/thread_pool.hpp"
#include "progress_bar.hpp"
#include "session.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

/// `blanks` are the headings of columns that are left for the user.
std::string run_table(const Design& design, const std::vector<std::string>& blanks) {
  std::string text;
  for (const std::string& input : design.inputs) text += csv_text(input) + ',';
  text += name(design.fidelity_kind);
  for (const std::string& heading : blanks) text += ',' + heading;
  text += '\n';
  for (const PlannedRun& run : design.runs) {
    for (const double value : run.x) append_cell(text, value);
    append_cell(text, run.label);
    text.append(blanks.size(), ',').back() = '\n';
  }
  return text;
}

AtomicFile* open_run_table(Session& session, const std::string& path) {
  if (path.empty()) return nullptr;
  if (!formats::has_extension(path, ".csv")) fail("end the name ", path, " in .csv");
  return &session.create(path);
}

void hand_over(Session& session, AtomicFile* file, const Design& design, const std::string& table,
               bool json) {
  if (file != nullptr) file->write(table);
  session.commit();
  if (json) return print(as_json_text(design) + "\n");
  if (file != nullptr) return print(summary(design));
  print(table);
  print_note(summary(design));
}

}  // namespace

void run(const Plan& arguments) {
  PlanOptions options;
  set_options(arguments.settings, options);
  if (std::error_code ignored; std::filesystem::is_regular_file(arguments.output, ignored)) {
    fail(arguments.output,
         " exists, and may have been filled in: choose another name, or delete it");
  }
  Session session;
  AtomicFile* file = open_run_table(session, arguments.output);
  const Design design = [&] {
    const ProgressBar bar("Planning");
    return plan(options);
  }();
  hand_over(session, file, design, run_table(design, {"file", "cost"}), arguments.json);
}

void run(const Suggest& arguments) {
  SuggestOptions options;
  set_options(arguments.settings, options);
  Session session;
  const Dataset dataset = session.read_dataset(arguments.dataset, arguments.drop_nonfinite);
  std::optional<Model> model;
  if (!arguments.model.empty()) model = session.load_model(arguments.model);
  AtomicFile* file = open_run_table(session, arguments.output);
  if (model) {
    const ProgressBar bar("Checking");
    formats::at_place(arguments.dataset + " is not the training set of " + arguments.model,
                      [&] { require_training_runs(*model, dataset); });
  } else {
    ThreadPool pool(arguments.threads);
    model = run_training(dataset, {.executor = &pool});
    for (const std::string& warning : model->info().training.warnings) print_warning(warning);
  }
  const Design design = finish("Suggesting", start_suggesting(*model, dataset, options));
  hand_over(session, file, design, run_table(design, {}), arguments.json);
}

}  // namespace ifc::command
