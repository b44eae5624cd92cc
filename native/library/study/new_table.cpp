#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/follow_runs.hpp"
#include "disk_storage.hpp"
#include "formats/numbers.hpp"
#include "formats/ranges.hpp"
#include "formats/run_sheet.hpp"
#include "ifc/study.hpp"

namespace ifc {
namespace {

std::string with_empty_columns(const Design& design, const Names& headings) {
  std::string text;
  for (const std::string& input : design.inputs) text += formats::text_cell(printable(input)) + ',';
  text += name(design.fidelity_kind);
  for (const std::string& heading : headings) text += ',' + formats::text_cell(printable(heading));
  text += '\n';
  for (const PlannedRun& run : design.runs) {
    for (std::size_t i = 0; i < run.x.size(); ++i) {
      const std::string word = value_text(design.ranges[i], run.x[i]);
      text += (formats::is_number(word) ? exact_text(run.x[i]) : formats::text_cell(word)) + ',';
    }
    text += exact_text(run.label) + std::string(headings.size(), ',') + '\n';
  }
  return text;
}

/// Empty if a reader would not even find the same inputs.
std::vector<InputInfo> as_read(const std::string& text, const Names& inputs) {
  try {
    native::DiskStorage storage(nullptr);
    const Dataset outline = formats::RunSheet(storage, "the plan", {}, {}, text).outline();
    if (outline.inputs == inputs) return follow_runs(outline).space.inputs;
  } catch (const Error&) {
    return {};
  }
  return {};
}

bool shows(const InputInfo& read, const InputInfo& range) {
  // Planned values have only a few digits.
  const double slack = (range.high - range.low) / 500;
  if (read.kind != range.kind || read.logarithmic != range.logarithmic) return false;
  if (range.kind == InputKind::category) {
    return std::is_permutation(read.categories.begin(), read.categories.end(),
                               range.categories.begin(), range.categories.end());
  }
  return read.low - range.low <= slack && range.high - read.high <= slack;
}

}  // namespace

std::string run_table_text(const Design& design) {
  // Suggestions are no whole study, and are for one that has its statements.
  if (design.error_label) return with_empty_columns(design, {});
  Names headings{"file", "cost"};
  const std::vector<InputInfo> read = as_read(with_empty_columns(design, headings), design.inputs);
  for (std::size_t i = 0; i < design.ranges.size(); ++i) {
    if (read.empty() || !shows(read[i], design.ranges[i]))
      headings.push_back(message(formats::kRangeHeading, range_text(design.ranges[i])));
  }
  for (const std::string& text : design.where)
    headings.push_back(message(formats::kWhereHeading, text));
  return with_empty_columns(design, headings);
}

}  // namespace ifc
