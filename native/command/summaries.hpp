#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ifc/design.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/sensitivity.hpp"
#include "ifc/validate.hpp"

/// Results as text for people.
namespace ifc::command {

/// A line for each note on how a study was understood, under a heading; or nothing.
std::string account(const std::vector<std::string>& notes);
std::string summary(const ModelInfo& info, std::size_t max_parts = SIZE_MAX);
/// Those that were stated, and those that follow the runs.
std::vector<std::string> constraints_of(const ModelInfo& info);

std::string outlier_table(const ModelInfo& info);
std::string summary(const std::vector<LevelErrors>& errors, const ModelInfo& info);
std::string summary(const Validation& validation);
/// Quantities with their 95% bands, run by run.
std::string summary(const std::vector<std::string>& quantities, std::span<const double> times,
                    std::span<const double> values, std::span<const double> deviations);
std::string summary(const Sensitivity& sensitivity);
std::string summary(const Design& design);

/// Warns if any of the queries, `all` such as "5 runs", lie near an outlier.
void warn_of_outliers(std::size_t count, const std::string& all);
void warn_of_unseen_times(std::size_t count, const ModelInfo& info);

/// Three significant digits, or a dash for what is not known.
std::string figure(double value, const char* unit = "");
std::string percentage(double share);
/// "1.5 MB"
std::string size_text(double bytes);
/// "1 run", "5 runs"
std::string counted(std::size_t count, const std::string& noun);
/// "mesh 8 to 64"
std::string trained_fidelities(const ModelInfo& info);

}  // namespace ifc::command
