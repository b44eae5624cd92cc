#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ifc/study.hpp"
#include "study/table_file.hpp"

namespace ifc::native {

/// Keeps a study's record in its run table: each run's number, file, status and seconds.
class Ledger {
 public:
  /// `result` is a pattern for each run's file. If it is empty, the rows name them.
  Ledger(TableFile& table, std::string result);

  /// The places of the pending runs, in an order that makes any first part like the whole plan.
  [[nodiscard]] std::vector<std::size_t> waiting(const std::vector<RunOrder>& running) const;
  /// Those that the table has as running.
  [[nodiscard]] std::vector<RunOrder> left_running() const;

  /// Marks a run of a draft as running, and saves it. Throws an Error, and changes nothing, if
  /// its result would replace a file that is not its own.
  RunOrder begin(TableDraft& draft, std::size_t run);
  /// A run that is said to be done has failed unless its result can be read.
  void record(const std::vector<RunOrder>& orders, std::vector<RunOutcome>& outcomes);
  /// Makes the failed runs pending.
  void retry();

  /// Of a unit of the cost column.
  [[nodiscard]] double seconds_in_cost() const;

 private:
  [[nodiscard]] std::optional<std::size_t> id_column() const;
  [[nodiscard]] std::string id_of(std::size_t run) const;
  [[nodiscard]] RunOrder order_of(const TableDraft& draft, std::size_t run, std::string id) const;
  [[nodiscard]] bool is_taken(const RunOrder& order) const;
  void take_result(TableDraft& draft, std::size_t run, const std::filesystem::path& file) const;

  TableFile& table_;
  std::string result_;
  std::string id_heading_;
};

}  // namespace ifc::native
