#include "formats/restated_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

/// These differ a little between the runs of one level, when each is meshed anew.
bool names_size_or_cost(std::string_view name) {
  const std::string word = keyword(name);
  constexpr std::array kParts{"cell", "node",    "elem",     "dof", "vertices",
                              "cpu",  "runtime", "walltime", "cost"};
  return std::any_of(kParts.begin(), kParts.end(),
                     [&](const char* part) { return word.find(part) != word.npos; });
}

/// Whether no two labels share a value of this input, and it rises or falls with them.
bool restates_labels(const Dataset& dataset, std::size_t input) {
  struct Range {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::size_t runs = 0;
  };
  std::map<double, Range> ranges;
  for (const Level& level : dataset.levels) {
    Range& range = ranges[level.label];
    range.runs += level.runs;
    for (std::size_t i = input; i < level.x.size(); i += dataset.inputs.size()) {
      range.low = std::min(range.low, level.x[i]);
      range.high = std::max(range.high, level.x[i]);
    }
  }
  bool rises = true, falls = true, is_fixed = true;
  std::size_t most_runs = 0;
  const Range* last = nullptr;
  for (const auto& [label, range] : ranges) {
    rises = rises && (last == nullptr || range.low > last->high);
    falls = falls && (last == nullptr || range.high < last->low);
    is_fixed = is_fixed && range.low == range.high;
    most_runs = std::max(most_runs, range.runs);
    last = &range;
  }
  const bool is_named = names_size_or_cost(dataset.inputs[input]);
  return rises != falls &&
         ((is_fixed && most_runs > 2) || (is_named && most_runs + ranges.size() > 4));
}

}  // namespace

void leave_out_mesh_restatements(Dataset& dataset) {
  for (std::size_t input = dataset.inputs.size(); input-- > 0 && dataset.inputs.size() > 1;) {
    if (!restates_labels(dataset, input)) continue;
    dataset.notes.push_back(message("left out the column ", in_quotes(dataset.inputs[input]),
                                    ", which only restates the ", name(dataset.fidelity_kind)));
    for (Level& level : dataset.levels) {
      std::size_t place = 0;
      std::erase_if(level.x, [&](double) { return place++ % dataset.inputs.size() == input; });
    }
    dataset.inputs.erase(dataset.inputs.begin() + static_cast<std::ptrdiff_t>(input));
  }
}

}  // namespace ifc::formats
