#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "disk_storage.hpp"
#include "study/file_lock.hpp"
#include "study/table_draft.hpp"

namespace ifc::native {

/// The run table of a dataset, if it has one.
std::optional<formats::RunTableSource> find_run_table(const std::filesystem::path& dataset);

/// A run table that this process may change. Its user may still edit it meanwhile.
class TableFile {
 public:
  explicit TableFile(formats::RunTableSource source);

  [[nodiscard]] const std::string& path() const { return source_.path; }
  /// It holds until the next refresh() or save().
  [[nodiscard]] const formats::RunSheet& sheet() const { return *sheet_; }

  /// Reads it again, and returns true, if it has changed on disk.
  bool refresh();
  /// Replaces it whole or not at all, and only by a table with the same inputs.
  void save(const TableDraft& draft);

  /// The result of one run alone, from that file. Throws an Error unless it can be trained on.
  [[nodiscard]] Dataset read_result(std::size_t run, const std::filesystem::path& file) const;
  /// A file as a cell names it: from the table's folder.
  [[nodiscard]] std::string cell_of(const std::filesystem::path& file) const;

 private:
  [[nodiscard]] std::unique_ptr<formats::RunSheet> parsed(std::string text) const;

  formats::RunTableSource source_;
  FileLock lock_;
  std::unique_ptr<formats::RunSheet> sheet_;
  std::string mark_;  ///< A byte-order mark, if it starts with one.
};

}  // namespace ifc::native
