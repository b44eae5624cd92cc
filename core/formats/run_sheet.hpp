#pragma once

#include <string>
#include <vector>

#include "formats/run_columns.hpp"
#include "formats/sheet.hpp"

namespace ifc::formats {

/// Starts the note on the runs that are pending or have failed.
inline constexpr std::string_view kTookOnlyDone = "took only the runs that are done";

enum class RunState { pending, done, failed };

/// Whether the text has the header of one.
bool is_run_table(std::string text);

/// What a run table says, before any of its runs' files is read.
class RunSheet {
 public:
  /// Any `text` stands for that of the file.
  RunSheet(Storage& storage, const std::string& path, const RunTableOptions& options,
           const ModelColumns& model = {}, std::optional<std::string> text = {});

  struct Run : UnfinishedRun {
    const Row* row = nullptr;
    RunState state = RunState::done;
    double cost = 0;  ///< NaN if it is not known.
  };

  /// The study without its results: its names and statements, and the runs that are not done. With
  /// `as_planned`, those that are done count as pending.
  [[nodiscard]] Dataset outline(bool as_planned = false) const;

  Sheet sheet;
  const Row& header;
  Rows rows;
  RunColumns columns;
  std::vector<Run> runs;  ///< One for each row.

 private:
  void read_inputs(const RunTableOptions& options, const ModelColumns& model);
  void read_captions();
  void read_state(Storage& storage, Run& run) const;

  Dataset study_;
};

/// Reads the results of those that are done.
Dataset read_runs(Storage& storage, const RunSheet& table, const RunTableOptions& options,
                  StudyRoles& roles);

/// Reads a file as the result of one of the runs, whatever its row says.
Dataset read_one_run(Storage& storage, const RunSheet& table, std::size_t run,
                     const std::string& path, const RunTableOptions& options, StudyRoles& roles);

}  // namespace ifc::formats
