#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "ifc/study.hpp"

namespace ifc::command {

/// Makes each run by starting a program, with no shell. While it exists, Ctrl-C and its like only
/// interrupt the study, and a second one ends the process.
class ProgramSolver final : public Solver {
 public:
  /// `program` has its arguments, with their placeholders. `own_name` is this command's.
  ProgramSolver(std::vector<std::string> program, double time_limit, std::string own_name);
  ProgramSolver(const ProgramSolver&) = delete;
  ProgramSolver& operator=(const ProgramSolver&) = delete;
  /// Waits until no process of any run is left.
  ~ProgramSolver() override;

  void start(const RunOrder& order) override;
  std::vector<RunOutcome> wait(double seconds) override;
  bool is_interrupted() override { return signal() != 0; }
  void stop() override;
  RunOutcome recall(const RunOrder& order) override;
  void forget(const RunOrder& order) override;

  /// The one that interrupted it, or 0.
  [[nodiscard]] static int signal();

 private:
  struct Process {
    RunOrder order;
    pid_t id;
    int lifeline;
  };

  std::vector<std::string> program_;
  double time_limit_;
  std::string own_name_;
  std::vector<Process> processes_;
  bool is_stopping_ = false;
};

}  // namespace ifc::command
