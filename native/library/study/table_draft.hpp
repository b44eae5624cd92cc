#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/follow_runs.hpp"
#include "formats/run_sheet.hpp"
#include "ifc/design.hpp"

namespace ifc::native {

/// Changes to a run table that keep its form: its other lines, delimiter, decimal mark and line
/// ends.
class TableDraft {
 public:
  /// The table must outlive it.
  explicit TableDraft(const formats::RunSheet& table);

  [[nodiscard]] std::size_t runs() const { return runs_.size(); }
  [[nodiscard]] char decimal_mark() const { return decimal_mark_; }

  /// The column of that heading, which is added if there is none.
  std::size_t column(const std::string& heading);
  /// A run, by its place among the table's and then the appended ones.
  [[nodiscard]] const std::string& cell(std::size_t run, std::size_t column) const;
  void set(std::size_t run, std::size_t column, const std::string& text);
  void set(std::size_t run, std::size_t column, double number);

  /// Returns its place. `inputs` are the table's own, in its order.
  std::size_t append(const PlannedRun& run, const std::vector<InputInfo>& inputs);
  /// In place of any earlier range of that input.
  void state_range(const InputInfo& range);
  void state_constraint(const std::string& text);
  /// States what only followed from the runs, so that suggested ones do not change it. Returns
  /// whether there was any.
  bool state_guesses(const StudyInputs& study);

  [[nodiscard]] std::string text() const;
  /// Only the header and the appended runs.
  [[nodiscard]] std::string appended_text() const;

 private:
  [[nodiscard]] std::string line(const Names& cells) const;
  [[nodiscard]] std::string like_others(std::size_t column, double label) const;

  const formats::RunSheet& table_;
  char decimal_mark_;
  std::string line_end_;
  Names header_;
  std::vector<Names> runs_;
};

/// What to tell once state_guesses() has stated some.
std::string note_on_statements(const std::string& table);

}  // namespace ifc::native
