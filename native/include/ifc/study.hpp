#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ifc/design.hpp"

namespace ifc {

/// The text of a new run table. Its header states whatever its rows do not show.
std::string run_table_text(const Design& design);

/// One run to make.
struct RunOrder {
  std::string id;
  std::vector<double> x;
  double label = 0;
  std::vector<InputInfo> inputs = {};  ///< The kind of each of x, and any words.
  /// The headings of its row, with its cells. Numbers have decimal points.
  std::vector<std::string> names = {}, cells = {};
  std::filesystem::path result = {};
  std::filesystem::path log = {};

  /// Replaces {NAME} of a column, {mesh}, {run} and {result}. A doubled brace stands for one.
  /// Throws an Error for a word in braces that is none of those.
  [[nodiscard]] std::string fill(const std::string& pattern) const;
};

struct RunOutcome {
  enum Kind { done, failed, interrupted };

  std::string id;
  Kind kind = interrupted;
  double seconds = 0;
  std::string reason = {};            ///< Of a failure.
  std::filesystem::path result = {};  ///< If it is not where it was ordered.
};

/// Makes runs, several at once. Only the thread of run_study() calls it.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Throws an Error if no run could start, which leaves this one pending.
  virtual void start(const RunOrder& order) = 0;
  /// Those that have ended since the last call. It waits at most that long for one.
  virtual std::vector<RunOutcome> wait(double seconds) = 0;
  /// Whether the user has asked to stop. Every run must then end soon, with an outcome.
  virtual bool is_interrupted() = 0;
  /// Asks the same of every run.
  virtual void stop() = 0;

  /// What became of a run that an earlier call started, and did not live to record.
  virtual RunOutcome recall(const RunOrder& order) { return {order.id}; }
  /// The table now holds its outcome.
  virtual void forget(const RunOrder& /*order*/) {}
};

enum class StudyEnd {
  finished,  ///< No run is pending, and there is no target.
  target_met,
  budget_spent,
  stalled,    ///< Without a budget, more runs have ceased to lower the error.
  exhausted,  ///< No new run is left to suggest.
  failing,    ///< Run after run fails, or every finest one has.
  interrupted,
};

/// The error to expect of a model of the runs so far.
struct StudyPoint {
  std::size_t runs = 0;
  double cost = 0;     ///< In finest runs.
  double seconds = 0;  ///< Of the solver, as far as they are recorded.
  std::optional<double> error = {};
};

struct StudySummary {
  StudyEnd end = StudyEnd::interrupted;
  std::string reason;  ///< As a sentence.
  std::size_t done = 0, failed = 0, pending = 0;
  std::vector<StudyPoint> history;
};

// Lines for people.
std::string to_text(const StudyPoint& point);
std::string note_on_failure(const RunOrder& order, const RunOutcome& outcome);

std::string to_json(const StudySummary& summary);

/// What a study tells as it goes. Any may be empty.
struct StudyWatch {
  std::function<void(const RunOrder&, const RunOutcome&)> run_ended = {};
  std::function<void(const Model&, const StudyPoint&)> fitted = {};
  std::function<void(const std::string&)> note = {};
  std::function<void(double fraction)> progress = {};
};

/// Makes the pending runs of a run table, or of a manifest's, and records each in it. With a target
/// it goes on fitting, validating and suggesting, while the solver works. Throws an Error if
/// another call has that table, or if it cannot be written; the next call then resumes.
StudySummary run_study(const std::filesystem::path& path, const RunOptions& options, Solver& solver,
                       const StudyWatch& watch = {});

}  // namespace ifc
