#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "ifc/atomic_file.hpp"
#include "reproduce/cells.hpp"
#include "reproduce/runner.hpp"

namespace {

using ifc::reproduce::Request;

void add_selection(CLI::App& app, Request& request) {
  std::vector<std::string> tasks;
  for (const ifc::Task& task : ifc::tasks()) tasks.emplace_back(task.name);
  const auto list = [&app](const char* name, auto& values, const char* help) {
    return app.add_option(name, values, help)->delimiter(',');
  };
  list("--task", request.tasks, "Only these tasks")->check(CLI::IsMember(tasks));
  list("--method", request.methods, "Only these methods")
      ->check(CLI::IsMember(ifc::reproduce::method_names()));
  list("--protocol", request.protocols, "Only this protocol")
      ->check(CLI::IsMember({"paper", "honest"}));
  list("--rank", request.ranks, "Only these values of K");
  list("--fold", request.folds, "Only these folds, from 0");
  app.add_option_function<std::pair<std::size_t, std::size_t>>(
         "--shard",
         [&request](const auto& shard) {
           std::tie(request.shard, request.shards) = shard;
           if (request.shard < 1 || request.shard > request.shards || request.shards > 1'000'000) {
             throw CLI::ValidationError("--shard", "give I/N with I from 1 to N, such as 3/16");
           }
         },
         "Only part I of N of the selection, for a job array")
      ->delimiter('/')
      ->type_name("I/N");
}

int reproduce(int argc, char** argv) {
  CLI::App app(
      "Runs the paper's experiments. Simulations and finished cells are kept, so the same\n"
      "command goes on after an interruption.",
      "./run reproduce");
  app.footer(
      "./run reproduce then writes the tables and figures beside results.json. With --publish, it\n"
      "also puts a finished full run into docs/ and benchmarks/accuracy/results/.");
  Request request;
  CLI::Option* quick = app.add_flag_callback(
      "--quick", [&] { request.plan = "quick"; },
      "One fold, two ranks and smaller costly tasks: a few minutes");
  app.add_flag_callback(
         "--smoke", [&] { request.plan = "smoke"; }, "Toy sizes, to test the machinery")
      ->excludes(quick);
  add_selection(app, request);
  app.add_flag("--redo", request.redo, "Fit the selected cells again, even if they are finished");
  app.add_flag("--simulate-only", request.simulate_only, "Fill the cache of simulations, and stop");
  app.add_option("--write-datasets", request.datasets,
                 "Write the selected folds for `ifc train`, and stop")
      ->type_name("DIR");
  app.add_option("--threads", request.threads, "By default, one for each core")
      ->check(CLI::Range(1, 4096));
  app.add_option("--cache", request.cache, "By default, build/reproduce/cache")->type_name("DIR");
  app.add_option("--output", request.output, "By default, build/reproduce/full, quick or smoke")
      ->type_name("DIR");
  app.add_option("--commit", request.commit)->group("");
  CLI11_PARSE(app, argc, argv);

  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int caught) {
      ifc::remove_unfinished_files();
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
  }
  const std::size_t failures = ifc::reproduce::run(request);
  if (failures > 0)
    std::fprintf(stderr, "%zu jobs failed; see the lines marked FAILED.\n", failures);
  return failures > 0 ? 1 : 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return reproduce(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
