#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "formats/sheet.hpp"
#include "formats/study_roles.hpp"

namespace ifc::formats {

/// Whether a column of this name may label the rows, like "run" or "notes", rather than hold data.
bool may_be_label(std::string_view name);

/// Whether the name ends in a unit, which no label has.
bool has_physical_unit(std::string_view name);

/// Whether the column has the name of a label, and words or nothing under it.
bool holds_label_words(const Rows& rows, std::size_t column, std::string_view name);

/// Throws an Error if the first column, headed `name`, labels a row as a total or a mean.
void refuse_totals(const Sheet& sheet, const Rows& rows, std::string_view name);

/// Gaps do not count.
bool are_whole(std::span<const double> values);
/// Whether they are whole numbers that follow each other, in any order.
bool are_consecutive(std::vector<double> values);

/// Of a table with a row for each run.
struct RunLabels {
  Shape columns;   ///< Those that label the runs.
  Shape doubtful;  ///< Those that might have, and are taken for data.
};

/// Judges by names and values together. `levels` has each run's mesh, or is empty if they share
/// one. The `stated` names are of data.
RunLabels find_run_labels(const Array& table, std::span<const double> levels, const Names& stated);

/// Moves the columns that label the runs to the table's `left_out`. Among the tables of a `study`
/// the longest decides, unless a shorter one has fractions there.
void leave_out_labels(Array& table, const Names& stated, StudyRoles* study = nullptr);

/// For a dataset's notes. `key` is the manifest's that would keep them.
std::string note_on_labels(const Names& left_out, std::string_view key);

}  // namespace ifc::formats
