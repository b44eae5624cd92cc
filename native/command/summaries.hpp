#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "ifc/design.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/sensitivity.hpp"
#include "ifc/validate.hpp"

/// Results as text for people.
namespace ifc::command {

/// A line for each note on how a study was understood, under a heading; or nothing.
std::string account(const std::vector<std::string>& notes);
std::string summary(const ModelInfo& info, std::size_t max_parts = SIZE_MAX);
std::string outlier_table(const ModelInfo& info);
std::string summary(const std::vector<LevelErrors>& errors, const ModelInfo& info);
std::string summary(const Validation& validation);
/// Quantities with their 95% bands, run by run.
std::string summary(const std::vector<Caption>& quantities, const Caption& time,
                    std::span<const double> times, std::span<const double> values,
                    std::span<const double> deviations);
std::string summary(const Sensitivity& sensitivity, const ModelInfo& info);
std::string summary(const Design& design);

/// Three significant digits, or a dash for what is not known.
std::string figure(double value, const char* unit = "");
std::string percentage(double share);
/// "1.5 MB"
std::string size_text(double bytes);

}  // namespace ifc::command
