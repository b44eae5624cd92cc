#include "commands.hpp"

#include <cmath>

#include "base/message.hpp"
#include "base/options.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "ifc/thread_pool.hpp"
#include "progress_bar.hpp"
#include "session.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

double held_bytes(const Dataset& dataset) {
  std::size_t bytes = 0;
  for (const Level& level : dataset.levels) {
    bytes += std::visit([](const auto& y) { return std::span(y).size_bytes(); }, level.y);
  }
  return static_cast<double>(bytes);
}

/// `copies` counts the further copies of the dataset that the work makes.
void require_fit_memory(const Dataset& dataset, const TrainOptions& options, double copies) {
  const auto estimate = static_cast<double>(estimate_training_memory(dataset, options));
  require_memory("beside the data, the fit", estimate + (copies - 1) * held_bytes(dataset),
                 "use fewer runs, a lower --rank or a larger machine");
}

}  // namespace

Model run_training(Dataset dataset, const TrainOptions& options) {
  ProgressBar bar("Training");
  require_fit_memory(dataset, options, 0);
  Trainer trainer(std::move(dataset), options);
  while (trainer.step()) bar.show(trainer.progress().fraction);
  return trainer.model();
}

void run(const Train& arguments) {
  const Stopwatch stopwatch;
  ThreadPool pool(arguments.fit.threads);
  TrainOptions options{.executor = &pool};
  set_options(arguments.fit.settings, options);

  Session session;
  Dataset dataset = session.read_dataset(arguments.dataset, arguments.fit.drop_nonfinite);
  AtomicFile& file = session.create_model(arguments.output);
  const Model model = run_training(std::move(dataset), options);
  std::size_t size = 0;
  {
    const ProgressBar bar("Writing");
    model.save([&](std::span<const std::byte> bytes) {
      file.write(bytes);
      size += bytes.size();
    });
  }
  session.commit();

  const double seconds = stopwatch.seconds();
  constexpr std::size_t kMaxListedParts = 10;
  print(message(summary(model.info(), kMaxListedParts), "\nWrote ", arguments.output, " (",
                size_text(static_cast<double>(size)), ") in ", std::ceil(100 * seconds) / 100,
                " s. For the error on new inputs, run 'ifc validate' or 'ifc eval'.\n"));
  for (const std::string& warning : model.info().training.warnings) print_warning(warning);
}

Validation run_validation(const Dataset& dataset, ValidateOptions options, std::size_t threads) {
  ThreadPool pool(threads);
  options.training.executor = &pool;
  require_fit_memory(dataset, options.training, 1);

  ProgressBar bar("Validating");
  Validator validator(dataset, options);
  while (validator.step()) bar.show(validator.progress().fraction);
  Validation validation = validator.result();
  for (const std::string& note : validation.notes) print_warning(note);
  return validation;
}

void run(const Validate& arguments) {
  ValidateOptions options;
  set_options(arguments.fit.settings, options);
  const Dataset dataset = Session().read_dataset(arguments.dataset, arguments.fit.drop_nonfinite);
  const Validation validation = run_validation(dataset, options, arguments.fit.threads);
  print(arguments.json ? to_json(validation) + "\n" : account(dataset.notes) + summary(validation));
}

}  // namespace ifc::command
