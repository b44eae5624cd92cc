#include "formats/exports/run_text.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/exports/node_table.hpp"
#include "formats/exports/openfoam.hpp"
#include "formats/sheet.hpp"
#include "formats/tecplot/tecplot_file.hpp"

namespace ifc::formats {
namespace {

std::string from_fluent_plot(std::string_view text) {
  constexpr std::string_view kLabels = "(labels";
  std::string plain;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with(kLabels)) {
      std::string names(trimmed(line.substr(kLabels.size(), line.rfind(')') - kLabels.size())));
      if (const std::size_t gap = names.find("\" \""); gap != names.npos) names[gap + 1] = '\t';
      plain += names;
    } else if (!line.starts_with('(') && !line.starts_with(')')) {
      plain += line;
    }
    plain += '\n';
  }
  return plain;
}

/// Rewrites what OpenFOAM's probes and function objects, Fluent's XY plots and Abaqus's reports put
/// around their numbers as a plain header. Other text comes back as it is.
std::string to_plain_table(std::string text) {
  if (auto plain = from_openfoam(text)) return *std::move(plain);
  if (text.starts_with("(title")) return from_fluent_plot(text);
  if (std::string_view(text).substr(0, 400).find("Field Output Report") != text.npos) {
    text.erase(std::min(text.find("  Minimum  "), text.size()));
  }
  return text;
}

}  // namespace

RunArray read_run_text(std::string text, const std::string& source) {
  if (const auto file = tecplot::read_file(text, source)) return tecplot::join_zones(*file, source);
  const Sheet sheet(to_plain_table(std::move(text)), source);
  if (auto run = read_node_table(sheet)) return *std::move(run);
  return {read_table(sheet)};
}

}  // namespace ifc::formats
