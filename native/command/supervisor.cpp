#include "supervisor.hpp"

#include <fcntl.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>

#include "base/json.hpp"
#include "base/message.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace ifc::command {
namespace {

/// In seconds: for a program that has written its result to end by itself, and for one that is
/// asked to end to do so, as srun must tell its cluster.
constexpr double kGrace = 1, kNotice = 2;
/// A scheduler or a terminal signals every process at once, and the program may be the first to go.
constexpr double kSameMoment = 0.2;

volatile std::sig_atomic_t is_signalled = 0;

/// Those that were left without a parent are this process's too.
std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1), " ");
    if (fields.size() > 2 && fields[2] == std::to_string(getpid()))
      children.push_back(static_cast<pid_t>(std::strtol(line.c_str(), nullptr, 10)));
  }
  return children;
}

class Supervisor {
 public:
  Supervisor() {
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
      sigaddset(&blocked, signal);
      std::signal(signal, [](int own) { is_signalled = own != SIGCHLD ? 1 : is_signalled; });
    }
    sigprocmask(SIG_BLOCK, &blocked, &unblocked_);
    for (const int handle : {kLifeline, kReceipt}) fcntl(handle, F_SETFD, FD_CLOEXEC);
  }

  /// Gives the cause if it cannot.
  std::optional<std::string> start(char** program) {
    std::array<int, 2> report{};
    if (pipe(report.data()) != 0 || (child_ = fork()) < 0) return std::strerror(errno);
    if (child_ == 0) {
#ifdef __linux__
      prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
      setpgid(0, 0);
      close(report[0]);
      fcntl(report[1], F_SETFD, FD_CLOEXEC);
      sigprocmask(SIG_SETMASK, &unblocked_, nullptr);
      execvp(program[0], program);
      const int cause = errno;
      _exit(write(report[1], &cause, sizeof cause) > 0 ? 127 : 126);
    }
    close(report[1]);
    int cause = 0;
    if (read(report[0], &cause, sizeof cause) <= 0) return {};
    return std::strerror(cause);
  }

  /// Until the test holds, or for at most that long. Returns the test.
  template <class Test>
  bool wait_until(double seconds, const Test& test) {
    const Stopwatch stopwatch;
    for (reap(); !test(); reap()) {
      const double left = seconds - stopwatch.seconds();
      if (left <= 0) return false;
      const timespec pause{0, static_cast<long>(1e9 * std::min(left, 0.5))};
      fd_set lines;
      FD_ZERO(&lines);
      if (!is_abandoned_) FD_SET(kLifeline, &lines);
      if (pselect(kLifeline + 1, &lines, nullptr, nullptr, &pause, &unblocked_) > 0)
        is_abandoned_ = true;
    }
    return true;
  }

  [[nodiscard]] bool is_stopped() const { return is_abandoned_ || is_signalled != 0; }
  [[nodiscard]] const std::optional<int>& status() const { return status_; }

  void end_all() {
    const auto signal_all = [&](int signal) {
      kill(-child_, signal);
      for (const pid_t other : own_children()) kill(other, signal);
    };
    const auto is_alone = [&] { return !has_children_; };
    if (wait_until(0, is_alone)) return static_cast<void>(kill(-child_, SIGKILL));
    signal_all(SIGTERM);
    wait_until(kNotice, is_alone);
    // Each round orphans the next generation.
    constexpr int kMaxRounds = 100;
    for (int round = 0; round < kMaxRounds && has_children_; ++round) {
      signal_all(SIGKILL);
      wait_until(0.02, is_alone);
    }
  }

 private:
  void reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == child_) status_ = status;
    }
    has_children_ = ended == 0;
  }

  pid_t child_ = 0;
  std::optional<int> status_;
  sigset_t unblocked_{};
  bool is_abandoned_ = false, has_children_ = true;
};

int leave_receipt(const RunOutcome& outcome) {
  const std::string reason = printable(outcome.reason.substr(0, kReceiptBytes / 2));
  const std::string text = json_text({outcome.kind, outcome.seconds, reason});
  const bool is_written = pwrite(kReceipt, text.data(), text.size(), 0) > 0;
  return is_written ? 0 : 1;
}

}  // namespace

RunOutcome read_receipt(const std::string& text, const std::string& id) {
  const Json json = parse_json(text);
  if (!json.is_array() || json.size() != 3 || !json[1].is_number() || !json[2].is_string())
    return {id};
  const auto kind = json[0] == RunOutcome::done     ? RunOutcome::done
                    : json[0] == RunOutcome::failed ? RunOutcome::failed
                                                    : RunOutcome::interrupted;
  return {id, kind, json[1].get<double>(), json[2].get<std::string>()};
}

int supervise(char** arguments) {
  const std::filesystem::path result = arguments[0];
  const double limit = std::strtod(arguments[1], nullptr);
  Supervisor supervisor;
  const Stopwatch stopwatch;
  RunOutcome outcome;
  if (const auto cause = supervisor.start(arguments + 2)) {
    outcome.reason = message("cannot start ", in_quotes(arguments[2]), ": ", *cause);
    return leave_receipt(outcome);
  }
  const auto has_ended = [&] { return supervisor.status().has_value(); };
  const bool is_in_time =
      supervisor.wait_until(limit, [&] { return has_ended() || supervisor.is_stopped(); });
  if (std::error_code ignored; is_in_time && std::filesystem::exists(result, ignored))
    supervisor.wait_until(kGrace, has_ended);
  outcome.seconds = stopwatch.seconds();

  const std::optional<int> status = supervisor.status();
  if (status && *status != 0)
    supervisor.wait_until(kSameMoment, [&] { return supervisor.is_stopped(); });
  // A program that was told to end may do so with success, and half a result.
  if (status == 0 && is_signalled == 0) {
    outcome.kind = RunOutcome::done;
  } else if (!is_in_time || (status && !supervisor.is_stopped())) {
    outcome.kind = RunOutcome::failed;
    outcome.reason = !status                ? message("past the time limit of ", limit, " s")
                     : WIFSIGNALED(*status) ? message("signal ", WTERMSIG(*status), " (",
                                                      strsignal(WTERMSIG(*status)), ")")
                                            : message("exit status ", WEXITSTATUS(*status));
  }
  const int code = leave_receipt(outcome);
  supervisor.end_all();
  fsync(kReceipt);
  return code;
}

}  // namespace ifc::command
