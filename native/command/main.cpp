#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "base/message.hpp"
#include "base/options.hpp"
#include "base/record_json.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "ifc/simulators.hpp"
#include "option_flags.hpp"
#include "supervisor.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;
constexpr const char* kDatasetHelp = "A dataset.json, a run table (CSV) or a folder that holds one";

/// A subcommand, and the arguments that it will run with.
template <class Arguments>
std::pair<CLI::App&, Arguments&> add_command(CLI::App& app, const char* name, const char* summary,
                                             const std::string& examples) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand(name, summary);
  command.footer("Examples:\n" + examples)->callback([arguments] { run(*arguments); });
  return {command, *arguments};
}

template <class Count>
CLI::Option* add_count(CLI::App& command, const char* name, Count& count, const char* help,
                       std::size_t least = 1, std::size_t most = 1'000'000'000) {
  return command.add_option(name, count, help)->type_name("N")->check(whole_number(least, most));
}

CLI::Option* add_path(CLI::App& command, const char* name, std::string& path, const char* help) {
  return command.add_option(name, path, help)
      ->type_name(name[0] == '-' ? "FILE" : "")
      ->check([](const std::string& text) { return text.empty() ? "the name is empty" : ""; });
}

void add_threads(CLI::App& command, std::size_t& threads) {
  add_count(command, "--threads", threads, "Threads to use (default: one for each core)", 0, 1024);
}

void add_drop_nonfinite(CLI::App& command, bool& drop) {
  command.add_flag("--drop-nonfinite", drop, "Leave out runs that hold NaN or Inf");
}

void add_fit(CLI::App& command, FitArguments& fit) {
  add_option_flags<TrainOptions>(command, fit.settings);
  add_threads(command, fit.threads);
  add_drop_nonfinite(command, fit.drop_nonfinite);
}

void add_query(CLI::App& command, QueryArguments& query) {
  CLI::Option* file =
      add_path(command, "--x", query.file, "Inputs, one row for each run")->option_text("FILE");
  command.add_option("--at", query.typed, "One run's inputs: 0.3,-0.6 or a=0.3,b=-0.6; repeatable")
      ->option_text("VALUES")
      ->allow_extra_args(false)
      ->excludes(file);
}

void add_label(CLI::App& command, Json& label) {
  const std::size_t first = command.get_options().size();
  add_option_flags<LabelOptions>(command, label);
  const std::vector<CLI::Option*> flags = command.get_options();
  for (std::size_t i = first; i < flags.size(); ++i) {
    for (std::size_t j = first; j < i; ++j) flags[i]->excludes(flags[j]);
  }
}

CLI::Option* add_quantities(CLI::App& command, std::vector<std::string>& quantities,
                            const char* help) {
  return command.add_option("--quantity", quantities, help)
      ->option_text("Q")
      ->allow_extra_args(false);
}

void add_field_output(CLI::App& command, std::string& output) {
  add_path(command, "-o,--output", output,
           ".npy, .csv, .vtu or .vtk (default: CSV on standard output)");
}

std::string task_list() {
  TextTable table;
  for (const Task& task : tasks())
    table.add({std::string(task.name), std::string(task.description)});
  return "\n\nTasks:\n" + table.text(2);
}

void add_train(CLI::App& app) {
  auto [command, train] = add_command<Train>(app, "train", "Fit a model to runs at several meshes",
                                             R"(  ifc train heat -o heat.safetensors
  ifc train study/runs.csv --fast

A dataset.json lists each level's inputs, (runs, inputs), and fields, (runs, ...):
  {"levels": [{"mesh": 8,  "x": "x8.npy",  "y": "y8.npy"},
              {"mesh": 64, "x": "x64.csv", "y": "fine.mat:Y"}]}
A run table has one row for each run:
  load,radius,mesh,file
  1.5,0.2,8,fields/run1.vtu)");
  add_path(command, "DATASET", train.dataset, kDatasetHelp)->required();
  add_path(command, "-o,--output", train.output, "The model file")->capture_default_str();
  add_fit(command, train.fit);
}

void add_predict(CLI::App& app) {
  auto [command, predict] =
      add_command<Predict>(app, "predict", "Predict fields for new inputs, at any mesh",
                           R"(  ifc predict heat.safetensors --x x.npy -o y.npy --std s.npy
  ifc predict heat.safetensors --x x.csv --mesh 128 --shape 128x128 -o y.npy
  ifc predict heat.safetensors --at 0.3,-0.6,0.05 --mesh inf -o limit.vtu
  ifc predict heat.safetensors --x x.csv --quantity 'max(time=1)' --quantity 'mean()'
  ifc predict channel.safetensors --at 1,0.01 --time 0.5,1,1.5 -o flow.pvd)");
  add_path(command, "MODEL", predict.model, "A model file")->required();
  add_query(command, predict.query);
  add_label(command, predict.label);
  auto* shape = command.add_option("--shape", predict.shape, "Output grid (default: the finest)");
  auto* coords =
      add_path(command, "--coords", predict.coords, "Output nodes: a row for each, or a VTK file");
  coords->option_text("FILE")->excludes(shape->option_text("NxN"));
  add_field_output(command, predict.output);
  add_path(command, "--std", predict.deviation, "Also write the standard deviation of each value");
  add_path(command, "--positions", predict.positions,
           "Also write the nodes of each run's shape, as .npy");
  auto* quantities =
      add_quantities(command, predict.quantities,
                     "A number in place of the field, such as max(T), mean(T, x=0..2), probe(T, "
                     "0.3, 0.5), integral(p * n_x, on=wall) or when(max(T) > 350); repeatable");
  add_path(command, "--jacobian", predict.jacobian, "Also write the slopes in the inputs, as .npy");
  auto* draws = add_path(command, "--draws", predict.draws,
                         "Also write fields drawn from the posterior, as .npy");
  draws->excludes(shape, coords, quantities);
  add_option_flags<DrawOptions>(command, predict.settings);
  quantities->excludes(shape, coords, "--derived", "--positions");
  for (const char* flag : {"--count", "--seed"}) command.get_option(flag)->needs(draws);
}

void add_sensitivity(CLI::App& app) {
  auto [command, find] = add_command<FindSensitivity>(
      app, "sensitivity", "Say which inputs matter, and how far a quantity spreads",
      R"(  ifc sensitivity heat.safetensors
  ifc sensitivity part.safetensors --quantity 'max(stress_von_mises)' --ranges radius=6+-0.1,pull=5000+-10%)");
  add_path(command, "MODEL", find.model, "A model file")->required();
  add_option_flags<SensitivityOptions>(command, find.settings);
  add_label(command, find.label);
  command.add_flag("--json", find.json, "Print JSON");
}

void add_design_output(CLI::App& command, DesignArguments& design, const char* help) {
  add_path(command, "-o,--output", design.output, help);
  command.add_flag("--json", design.json, "Print JSON, with each run's cost");
}

void add_plan(CLI::App& app) {
  auto [command, plan] = add_command<Plan>(
      app, "plan", "Write a first run table",
      R"(  ifc plan --ranges load=1..5,radius=0.1..0.4 --mesh 16,32,64 --budget 12 -o runs.csv
  ifc plan --ranges 'rate=0.01..10 log' --spacing 4,1 --runs 20,4
  ifc plan --ranges 'fins=2..6 int,metal=steel|brass,a=0..1,b=0..1' --where 'a + b < 1' --mesh 8,32 --budget 9)");
  add_option_flags<PlanOptions>(command, plan.settings);
  add_design_output(command, plan, "A new run table, as .csv (default: standard output)");
}

void add_suggest(CLI::App& app) {
  auto [command, suggest] = add_command<Suggest>(
      app, "suggest", "Choose the next runs, for the most error removed per cost",
      R"(  ifc suggest runs.csv --count 8 -o runs.csv
  ifc suggest heat --count 3 --mesh 64
  ifc suggest runs.csv --budget 600 --costs 2,15,120)");
  add_path(command, "DATASET", suggest.dataset, kDatasetHelp)->required();
  add_option_flags<SuggestOptions>(command, suggest.settings);
  add_path(command, "--trained", suggest.model, "The dataset's model, which spares training one");
  add_design_output(
      command, suggest,
      "The dataset's run table, to add to it; or another .csv (default: standard output)");
  add_threads(command, suggest.threads);
  add_drop_nonfinite(command, suggest.drop_nonfinite);
}

void add_run(CLI::App& app, const char* own_name) {
  auto [command, run] = add_command<Run>(
      app, "run", "Make a table's pending runs with your solver, and more until a target is met",
      R"(  ifc run runs.csv --result 'runs/{run}.vtu' --jobs 4 -- ./solve {load} {radius} {mesh} {result}
  ifc run runs.csv --result 'runs/{run}.vtu' --target 0.01 --budget 8h -- srun solve.sh {load} {mesh} {result}

An argument may hold {NAME} of any column, {mesh}, {run} and {result}. The same call resumes a study.)");
  run.own_name = own_name;
  add_path(command, "TABLE", run.table, "A run table, or a manifest that names one")->required();
  command
      .add_option("PROGRAM", run.program,
                  "After --, the solver and its arguments. No shell reads them")
      ->type_name("")
      ->required();
  add_path(command, "-o,--output", run.output, "The model file")->capture_default_str();
  add_option_flags<RunOptions>(command, run.settings);
  command
      .add_option("--time-limit", run.time_limit,
                  "A run that takes longer has failed: such as 90s or 2h")
      ->type_name("TIME");
  add_option_flags<TrainOptions>(command, run.settings);
  command.add_flag("--json", run.json, "Print JSON, with the error against the cost");
}

void add_eval(CLI::App& app) {
  auto [command, eval] = add_command<Eval>(app, "eval", "Measure a model's error on a test set",
                                           "  ifc eval heat.safetensors heat/test.json");
  add_path(command, "MODEL", eval.model, "A model file")->required();
  add_path(command, "DATASET", eval.dataset, kDatasetHelp)->required();
  add_drop_nonfinite(command, eval.drop_nonfinite);
  command.add_flag("--json", eval.json, "Print JSON");
}

void add_validate(CLI::App& app) {
  auto [command, validate] = add_command<Validate>(
      app, "validate", "Estimate the error without a test set, by leaving fine runs out",
      "  ifc validate study/runs.csv\n  ifc validate heat --fast --json");
  add_path(command, "DATASET", validate.dataset, kDatasetHelp)->required();
  add_option_flags<ValidateOptions>(command, validate.fit.settings);
  add_fit(command, validate.fit);
  command.add_flag("--json", validate.json, "Print JSON");
}

void add_info(CLI::App& app) {
  auto [command, info] =
      add_command<Info>(app, "info", "Describe a model", "  ifc info heat.safetensors --json");
  add_path(command, "MODEL", info.model, "A model file")->required();
  command.add_flag("--json", info.json, "Print JSON");
}

void add_report(CLI::App& app) {
  auto [command, report] =
      add_command<Report>(app, "report", "Write one HTML file with the live model and its errors",
                          R"(  ifc report heat.safetensors heat/test.json -o heat.html
  ifc report study.safetensors --validate study/runs.csv -o study.html)");
  add_path(command, "MODEL", report.model, "A model file")->required();
  add_path(command, "DATASET", report.test_set, "A test set, whose errors are included");
  add_path(command, "-o,--output", report.output, "The page")->capture_default_str();
  add_quantities(command, report.quantities,
                 "A quantity to show live, with its sensitivity; repeatable");
  add_path(command, "--validate", report.validation.dataset,
           "The model's training set: validate on it, and include the result. The options below "
           "then default to the model's own");
  add_option_flags<ValidateOptions>(command, report.validation.fit.settings);
  add_fit(command, report.validation.fit);
}

void add_pack(CLI::App& app) {
  auto [command, pack] = add_command<Pack>(app, "pack", "Write a smaller model file, for the web",
                                           R"(  ifc pack heat.safetensors -o small.safetensors
  ifc pack part.safetensors --surface --channels stress_von_mises -o skin.safetensors)");
  add_path(command, "MODEL", pack.model, "A model file")->required();
  add_path(command, "-o,--output", pack.output, "The packed model file")->required();
  add_option_flags<PackOptions>(command, pack.settings);
}

void add_simulate(CLI::App& app) {
  auto [command, simulate] =
      add_command<Simulate>(app, "simulate", "Run the solver of a built-in task",
                            "  ifc simulate heat --mesh 64 --x x.npy -o y.npy\n"
                            "  ifc simulate burgers --mesh 128 --at 0.5 -o u.vtk" +
                                task_list());
  command.add_option("TASK", simulate.task, "One of the tasks below")->type_name("")->required();
  add_count(command, "--mesh", simulate.mesh, "Nodes or cells along each axis")->required();
  add_query(command, simulate.query);
  add_field_output(command, simulate.output);
  add_threads(command, simulate.threads);
}

void add_dataset(CLI::App& app) {
  auto [command, dataset] = add_command<MakeDataset>(
      app, "dataset", "Write a training set and a test set for a built-in task",
      "  ifc dataset heat -o heat\n"
      "  ifc dataset poisson -o small --meshes 8,32 --runs 40,4 --test-meshes 32,64" +
          task_list());
  command.add_option("TASK", dataset.task, "One of the tasks below")->type_name("")->required();
  add_path(command, "-o,--output", dataset.folder, "For dataset.json, test.json and their arrays")
      ->type_name("FOLDER")
      ->required();
  const auto add_list = [&app = command](const char* name, auto& list, const char* help) {
    add_count(app, name, list, help)->delimiter(',')->allow_extra_args(false)->type_name("N,N");
  };
  add_list("--meshes", dataset.meshes, "Training meshes (default: the task's own)");
  add_list("--runs", dataset.runs, "Runs at each of them");
  add_list("--test-meshes", dataset.test_meshes, "Test meshes (default: the finest for training)");
  add_count(command, "--test-runs", dataset.test_runs, "Runs at each of them");
  add_count(command, "--seed", dataset.seed, "Chooses the inputs", 0, SIZE_MAX);
  add_threads(command, dataset.threads);
  command.add_flag("--force", dataset.force, "Write into a folder that is not empty");
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Learns simulation fields from many coarse runs and a few fine ones.", "ifc");
  app.set_version_flag("--version", "ifc " IFC_VERSION);
  app.require_subcommand(0, 1);
  add_plan(app);
  add_run(app, argv[0]);
  for (const auto add :
       {add_train, add_predict, add_eval, add_validate, add_suggest, add_sensitivity, add_info,
        add_report, add_pack, add_simulate, add_dataset}) {
    add(app);
  }
  app.footer(R"(To try it:
  ifc dataset heat -o heat
  ifc train heat -o heat.safetensors
  ifc eval heat.safetensors heat/test.json

'ifc SUBCOMMAND --help' gives each one's options and examples.)");
  if (argc > 1 && argv[1][0] != '-') {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    if (std::find(names.begin(), names.end(), argv[1]) == names.end()) {
      print_error(message("there is no subcommand \"", argv[1], "\", only ", listed(names)));
      return kWrongUsage;
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    print_error(message(error.what(), ". See 'ifc ",
                        chosen.empty() ? "" : chosen[0]->get_name() + " ", "--help'"));
    return kWrongUsage;
  }
  if (!app.get_subcommands().empty()) return 0;
  print(app.help());
  return kWrongUsage;
}

}  // namespace
}  // namespace ifc::command

int main(int argc, char** argv) {
  if (argc > 4 && argv[1] == ifc::command::kSupervise) return ifc::command::supervise(argv + 2);
  ifc::command::stop_cleanly_on_signals();
  try {
    return ifc::command::parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    ifc::command::print_error("out of memory: use fewer runs, a smaller grid or a larger machine");
  } catch (const std::exception& error) {
    ifc::command::print_error(error.what());
  }
  return ifc::command::kFailed;
}
