#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <span>
#include <string_view>
#include "base/json.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/sensitivity.hpp"
#include "ifc/validate.hpp"

/// One struct of arguments and one run() for each subcommand.
namespace ifc::command {

/// What train, validate and report share.
struct FitArguments {
  Json settings = Json::object();  ///< The options that were given, for set_options().
  std::size_t threads = 0;
  bool drop_nonfinite = false;
};

struct Train {
  std::string dataset;
  std::string output = "model.safetensors";
  FitArguments fit;
};

/// The inputs to predict or simulate at: a file, or runs typed on the command line.
struct QueryArguments {
  std::string file;
  std::vector<std::string> typed;
};

struct Predict {
  std::string model;
  QueryArguments query;
  Json label = Json::object();
  std::string shape;
  std::string coords;
  std::string output;
  std::string deviation;
  std::string positions;
  std::vector<std::string> quantities;
  std::string jacobian;
  std::string draws;
  Json settings = Json::object();  ///< DrawOptions, whose `derived` serves the fields too.
};

struct FindSensitivity {
  std::string model;
  Json label = Json::object();
  Json settings = Json::object();
  bool json = false;
};

/// What plan and suggest share.
struct DesignArguments {
  std::string output;
  Json settings = Json::object();
  bool json = false;
};

struct Plan : DesignArguments {};

struct Suggest : DesignArguments {
  std::string dataset;
  std::string model;  ///< Empty to train one.
  std::size_t threads = 0;
  bool drop_nonfinite = false;
};

struct Run {
  std::string table;
  std::vector<std::string> program;  ///< With its arguments.
  std::string time_limit;
  std::string output = "model.safetensors";
  Json settings = Json::object();
  bool json = false;
  std::string own_name;  ///< Of this command, as it was started.
};

struct Eval {
  std::string model;
  std::string dataset;
  bool drop_nonfinite = false;
  bool json = false;
};

struct Validate {
  std::string dataset;
  FitArguments fit;
  bool json = false;
};

struct Info {
  std::string model;
  bool json = false;
};

struct Report {
  std::string model;
  std::string test_set;
  Validate validation;  ///< Skipped without a dataset.
  std::vector<std::string> quantities;
  std::string output = "report.html";
};

struct Pack {
  std::string model;
  std::string output;
  Json settings = Json::object();
};

struct Simulate {
  std::string task;
  std::size_t mesh = 0;
  QueryArguments query;
  std::string output;
  std::size_t threads = 0;
};

struct MakeDataset {
  std::string task;
  std::string folder;
  std::vector<std::size_t> meshes;
  std::vector<std::size_t> runs;
  std::vector<std::size_t> test_meshes;
  std::size_t test_runs = 0;
  std::uint64_t seed = 0;
  std::size_t threads = 0;
  bool force = false;
};

void run(const Train& arguments);
void run(const Predict& arguments);
void run(const FindSensitivity& arguments);
void run(const Plan& arguments);
void run(const Suggest& arguments);
void run(const Run& arguments);
void run(const Eval& arguments);
void run(const Validate& arguments);
void run(const Info& arguments);
void run(const Report& arguments);
void run(const Pack& arguments);
void run(const Simulate& arguments);
void run(const MakeDataset& arguments);

// The steps that several subcommands share.

/// With a progress bar. Throws an Error if the memory would not suffice.
Model run_training(Dataset dataset, const TrainOptions& options);

/// Validates with a progress bar, and prints the notes.
Validation run_validation(const Dataset& dataset, ValidateOptions options, std::size_t threads);

/// Evaluates, and warns of columns that are taken in their order under other names.
std::vector<LevelErrors> run_evaluation(const Model& model, const Dataset& truth);

Sensitivity run_sensitivity(const Model& model, const SensitivityOptions& options = {},
                            std::optional<double> label = std::nullopt);

std::vector<std::byte> gzipped(std::span<const std::byte> bytes);

/// The report page as the npm build made it, or nothing. The build writes the definition.
std::string_view report_template();

}  // namespace ifc::command
