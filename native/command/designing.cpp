#include "base/results.hpp"
#include "commands.hpp"
#include "formats/storage.hpp"
#include "ifc/study.hpp"
#include "ifc/thread_pool.hpp"
#include "progress_bar.hpp"
#include "session.hpp"
#include "study/table_file.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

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

native::TableDraft with_runs(const formats::RunSheet& table, const Design& design) {
  native::TableDraft draft(table);
  for (const PlannedRun& run : design.runs) draft.append(run, design.ranges);
  return draft;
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
  hand_over(session, file, design, run_table_text(design), arguments.json);
}

void run(const Suggest& arguments) {
  SuggestOptions options;
  set_options(arguments.settings, options);
  const std::optional<formats::RunTableSource> source = native::find_run_table(arguments.dataset);
  std::optional<native::TableFile> own_table;
  if (std::error_code ignored;
      source && std::filesystem::equivalent(source->path, arguments.output, ignored))
    own_table.emplace(*source);
  Session session;
  const Dataset dataset = session.read_dataset(arguments.dataset, arguments.drop_nonfinite);
  std::optional<Model> model;
  if (!arguments.model.empty()) model = session.load_model(arguments.model);
  AtomicFile* file = own_table ? nullptr : open_run_table(session, arguments.output);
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
  if (!source) return hand_over(session, file, design, run_table_text(design), arguments.json);
  if (!own_table) {
    native::DiskStorage storage(nullptr);
    const formats::RunSheet table(storage, source->path, source->options);
    return hand_over(session, file, design, with_runs(table, design).appended_text(),
                     arguments.json);
  }
  own_table->refresh();
  native::TableDraft draft = with_runs(own_table->sheet(), design);
  const bool has_stated = draft.state_guesses(follow_runs(dataset));
  own_table->save(draft);
  if (has_stated) print_note(native::note_on_statements(source->path) + "\n");
  print(arguments.json ? as_json_text(design) + "\n"
                       : message("Added to ", source->path, ": ", summary(design)));
}

}  // namespace ifc::command
