#include <algorithm>

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/results.hpp"
#include "commands.hpp"
#include "formats/base64.hpp"
#include "formats/storage.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "progress_bar.hpp"
#include "session.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

constexpr std::string_view kPayloadMark = "__IFC_REPORT__";
/// In base64 this is near the longest string that browsers hold.
constexpr std::size_t kMaxReportModel = 300'000'000;

/// Reports get passed on, so they tell nothing of the writer's folders.
std::string base_name(const std::string& path) {
  return std::filesystem::canonical(path).filename().string();
}

/// A file of format 1 records only these three.
TrainOptions recorded_options(const ModelInfo& info) {
  if (info.options) return *info.options;
  TrainOptions options{.model = info.kind, .seed = info.training.seed};
  if (info.rank > 0) options.rank = info.rank;
  return options;
}

Validation validate_as_trained(const Model& model, const Dataset& dataset,
                               const Report& arguments) {
  const ModelInfo& info = model.info();
  const FitArguments& fit = arguments.validation.fit;
  ValidateOptions options{recorded_options(info)};
  set_options(fit.settings, options);
  check(dataset);
  try {
    const ProgressBar bar("Checking");
    require_training_runs(model, dataset);
  } catch (const Error& difference) {
    fail(arguments.validation.dataset, " is not the training set of ", arguments.model, ": ",
         difference.what(), ". A test set goes after the model, without --validate");
  }

  Validation validation = run_validation(dataset, options, fit.threads);
  // Without a record, the flags are how the user says what the fit was.
  const bool as_trained = info.options ? as_json(options.training) == as_json(*info.options)
                                       : options.training.model == info.kind;
  if (!as_trained) {
    print_warning(validation.notes.emplace_back(
        "these fits have other options than the model was trained with, so their errors are not "
        "this model's"));
  }
  return validation;
}

/// Of the whole field, and of each quantity that is one finite number for every run.
std::vector<Sensitivity> sensitivities(const Model& model,
                                       const std::vector<std::string>& quantities) {
  std::vector<Sensitivity> results;
  if (model.info().inputs.size() > 1) results.push_back(run_sensitivity(model));
  const Names names = Quantities(model, quantities).names();
  std::string definitions;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const std::string whole = definitions + quantities[k];
    if (names[k] != quantities[k]) definitions = whole + "; ";
    if (!Quantities(model, {whole}).times().empty()) continue;
    try {
      results.emplace_back(run_sensitivity(model, {whole})).quantity = names[k];
    } catch (const Error& cause) {
      print_warning(message("one quantity has no sensitivities, since ", cause.what()));
    }
  }
  return results;
}

}  // namespace

void run(const Report& arguments) {
  const std::string_view page = report_template();
  const std::size_t mark = page.find(kPayloadMark);
  if (mark == page.npos) {
    fail("this ifc was built without the report page, which needs Emscripten and npm. In the ",
         "source folder, run './run demo', or 'npm ci && npm run build' and then build again");
  }

  Session session;
  const Model model = session.load_model(arguments.model);
  const std::vector<std::byte> model_file = gzipped(finish("Packing", start_packing(model)));
  if (model_file.size() > kMaxReportModel) {
    fail(arguments.model, " is past the limit of ", size_text(kMaxReportModel),
         " for a model in a report");
  }
  const Validate& validation = arguments.validation;
  const bool drops = validation.fit.drop_nonfinite;
  const Dataset test_set = arguments.test_set.empty()
                               ? Dataset()
                               : session.read_test_set(arguments.test_set, drops, model.info());
  const Dataset training_set =
      validation.dataset.empty() ? Dataset() : session.read_dataset(validation.dataset, drops);
  AtomicFile& file = session.create(arguments.output);
  if (!formats::has_extension(arguments.output, ".html")) {
    fail("end the name ", arguments.output, " in .html, so that a browser opens it");
  }

  Json payload = {{"title", base_name(arguments.model)},
                  {"version", IFC_VERSION},
                  {"model", formats::to_base64(model_file)}};
  payload["quantities"] = as_json(arguments.quantities);
  payload["sensitivities"] = as_json(sensitivities(model, arguments.quantities));
  if (!arguments.test_set.empty()) {
    payload["dataset"] = base_name(arguments.test_set);
    payload["evaluation"] = parse_json(to_json(run_evaluation(model, test_set), model.info()));
  }
  if (!validation.dataset.empty()) {
    payload["validationDataset"] = base_name(validation.dataset);
    payload["validation"] = as_json(validate_as_trained(model, training_set, arguments));
  }

  file.write(page.substr(0, mark));
  // Without a "<", no name can end the script element that holds the payload.
  const std::string json = json_text(payload);
  for (std::string_view rest = json; !rest.empty();) {
    const std::size_t bracket = rest.find('<');
    file.write(rest.substr(0, bracket));
    if (bracket == rest.npos) break;
    file.write("\\u003c");
    rest.remove_prefix(bracket + 1);
  }
  file.write(page.substr(mark + kPayloadMark.size()));
  session.commit();
  print(message("Wrote ", std::filesystem::absolute(arguments.output).lexically_normal().string(),
                "\n"));
}

}  // namespace ifc::command
