#include "reproduce/results.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/message.hpp"
#include "ifc/atomic_file.hpp"
#include "kernels/kernels.hpp"

namespace ifc::reproduce {
namespace {

using Json = nlohmann::ordered_json;

double four_digits(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.4g", value);
  return std::strtod(text.data(), nullptr);
}

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  utsname system{};
  uname(&system);
  return system.machine;
}

Json describe(const TaskPlan& part) {
  return {{"name", part.task.name},           {"meshes", part.task.meshes},
          {"runs", part.task.runs},           {"pool", part.pool},
          {"test_runs", part.task.test_runs}, {"folds", part.folds},
          {"tabulated", part.tabulated},      {"unseen_meshes", part.unseen_meshes}};
}

/// Whole numbers keep the file small: thousandths for a truth, decibels for an error.
Json describe_field(const Cell& cell, const std::vector<double>& field) {
  const bool truth = cell.method == kReference;
  std::vector<long> values(field.size());
  std::transform(field.begin(), field.end(), values.begin(), [truth](double value) {
    return std::lround(truth ? 1000 * value : -20 * std::log10(std::max(value, 1e-9)));
  });
  return {{"task", cell.plan->task.name},
          {"method", cell.method},
          {truth ? "thousandths" : "decibels_below", values}};
}

/// One entry of each list to a line, which keeps both the file and its changes readable.
void write_json(const std::filesystem::path& path, const Json& document) {
  std::string text;
  for (const auto& item : document.items()) {
    text += message(text.empty() ? "{\n" : ",\n", Json(item.key()).dump(), ": ");
    const Json& value = item.value();
    if (!value.is_array() || value.empty() || !value[0].is_object()) {
      text += value.dump();
      continue;
    }
    for (const Json& entry : value) text += (&entry == &value[0] ? "[\n" : ",\n") + entry.dump();
    text += "\n]";
  }
  std::filesystem::create_directories(path.parent_path());
  AtomicFile file(path);
  file.write(text + "\n}\n");
  file.commit();
}

}  // namespace

ResultStore::ResultStore(std::filesystem::path folder, std::string commit)
    : folder_(std::move(folder)), commit_(std::move(commit)) {}

std::filesystem::path ResultStore::file(const Cell& cell) const {
  return folder_ / (cell.name() + ".json");
}

bool ResultStore::holds(const Cell& cell) const { return Json::accept(std::ifstream(file(cell))); }

void ResultStore::remove(const Cell& cell) const { std::filesystem::remove(file(cell)); }

void ResultStore::add(const Cell& cell, const Outcome& outcome) const {
  Json entry{{"task", cell.plan->task.name},
             {"method", cell.method},
             {"protocol", name(cell.protocol)},
             {"rank", cell.rank},
             {"seed", cell.fold},
             {"nrmse", four_digits(outcome.test.nrmse)},
             {"nrmse_active", four_digits(outcome.test.nrmse_active)},
             {"nrmse_training", four_digits(outcome.training_nrmse)},
             {"relative", four_digits(outcome.test.relative)},
             {"seconds", four_digits(outcome.fit_seconds)},
             {"origin",
              {{"commit", commit_},
               {"processor", processor_name()},
               {"instruction_set", kernels::instruction_set_name()},
               {"compiler", IFC_COMPILER}}}};
  if (outcome.inside_nrmse) entry["nrmse_inside"] = four_digits(*outcome.inside_nrmse);
  for (const Curve& curve : outcome.curves) {
    for (const Errors& errors : curve.errors) {
      entry["unseen"][curve.name]["relative"].push_back(four_digits(errors.relative));
      entry["unseen"][curve.name]["nrmse"].push_back(four_digits(errors.nrmse));
    }
  }
  if (!outcome.field.empty()) entry["field"] = describe_field(cell, outcome.field);
  write_json(file(cell), entry);
}

std::size_t ResultStore::write_results(const Plan& plan,
                                       const std::filesystem::path& folder) const {
  const std::vector<Cell> planned = all_cells(plan);
  Json tasks = Json::array();
  for (const TaskPlan& part : plan.tasks) tasks.push_back(describe(part));
  Json origins = Json::array();
  Json cells = Json::array();
  Json fields = Json::array();
  for (const Cell& cell : planned) {
    if (!holds(cell)) continue;
    Json entry = Json::parse(std::ifstream(file(cell)));
    const auto origin =
        std::find(origins.begin(), origins.end(), entry["origin"]) - origins.begin();
    if (static_cast<std::size_t>(origin) == origins.size()) origins.push_back(entry["origin"]);
    entry["origin"] = origin;
    if (entry.contains("field")) fields.push_back(entry["field"]);
    entry.erase("field");
    cells.push_back(std::move(entry));
  }
  write_json(folder / "error-fields.json", {{"fields", fields}});
  write_json(folder / "results.json", {{"plan", plan.name},
                                       {"design_seed", kDesignSeed},
                                       {"ranks", plan.ranks},
                                       {"planned_cells", planned.size()},
                                       {"tasks", tasks},
                                       {"origins", origins},
                                       {"cells", cells}});
  return cells.size();
}

}  // namespace ifc::reproduce
