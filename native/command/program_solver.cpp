#include "program_solver.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "supervisor.hpp"
#include "terminal.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.

namespace ifc::command {
namespace {

constexpr std::array kInterruptions{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t interruption = 0;

void interrupt(int signal) {
  interruption = signal;
  std::signal(signal, stop_for_signal);
}

/// An open file that no program inherits, numbered past those that a supervisor is given.
class Handle {
 public:
  Handle(int opened, const std::filesystem::path& name)
      : number_(opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, kReceipt + 1)) {
    if (number_ < 0) fail("cannot write ", name.string(), ": ", std::strerror(errno));
    close(opened);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { close(number_); }

  [[nodiscard]] int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  void write(const std::string& text, const std::filesystem::path& name) const {
    errno = ENOSPC;
    if (::write(number_, text.data(), text.size()) != std::ssize(text))
      fail("cannot write ", name.string(), ": ", std::strerror(errno));
  }

 private:
  int number_;
};

std::filesystem::path receipt_of(const RunOrder& order) {
  return std::filesystem::path(order.log).replace_extension(".receipt");
}

/// As a shell would need it, for whoever repeats the run by hand.
std::string as_typed(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    const bool is_plain =
        !word.empty() && std::all_of(word.begin(), word.end(), [](unsigned char own) {
          return std::isalnum(own) != 0 || std::strchr("+-_=./,:", own) != nullptr;
        });
    std::string quoted;
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    text += (text.empty() ? "" : " ") + (is_plain ? word : "'" + quoted + "'");
  }
  return text;
}

}  // namespace

ProgramSolver::ProgramSolver(std::vector<std::string> program, double time_limit,
                             std::string own_name)
    : program_(std::move(program)), time_limit_(time_limit), own_name_(std::move(own_name)) {
  for (const int signal : kInterruptions) {
    if (std::signal(signal, interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

ProgramSolver::~ProgramSolver() {
  for (const Process& process : processes_) close(process.lifeline);
  for (const Process& process : processes_) waitpid(process.id, nullptr, 0);
  stop_cleanly_on_signals();
}

int ProgramSolver::signal() { return interruption; }

void ProgramSolver::start(const RunOrder& order) {
  std::vector<std::string> words;
  words.reserve(program_.size());
  for (const std::string& pattern : program_) words.push_back(order.fill(pattern));
  const Handle log(open(order.log.c_str(), O_WRONLY | O_APPEND), order.log);
  log.write(as_typed(words) + "\n", order.log);
  const std::filesystem::path name = receipt_of(order);
  const Handle receipt(open(name.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0666), name);
  receipt.write(std::string(kReceiptBytes, ' '), name);
  flock(receipt.number(), LOCK_EX);
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  Handle own_end(ends[0], "a pipe");
  const Handle other_end(ends[1], "a pipe");

  words.insert(words.begin(),
               {own_name_, std::string(kSupervise), order.result.string(), message(time_limit_)});
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, log.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log.number(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, other_end.number(), kLifeline);
  posix_spawn_file_actions_adddup2(&actions, receipt.number(), kReceipt);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // In a session of its own, it survives whatever is sent to this command's whole group.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const char* own_file = access("/proc/self/exe", X_OK) == 0 ? "/proc/self/exe" : own_name_.c_str();
  pid_t id = 0;
  const int cause = posix_spawnp(&id, own_file, &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (cause != 0) fail("cannot start a process: ", std::strerror(cause));
  processes_.push_back({order, id, own_end.release()});
}

std::vector<RunOutcome> ProgramSolver::wait(double seconds) {
  std::vector<pollfd> lines;
  lines.reserve(processes_.size());
  for (const Process& process : processes_) lines.push_back({process.lifeline, POLLIN, 0});
  poll(lines.data(), lines.size(), static_cast<int>(1000 * seconds));
  std::vector<RunOutcome> outcomes;
  for (std::size_t k = lines.size(); k-- > 0;) {
    if (lines[k].revents == 0) continue;
    close(lines[k].fd);
    waitpid(processes_[k].id, nullptr, 0);
    RunOutcome& outcome = outcomes.emplace_back(recall(processes_[k].order));
    if (outcome.kind == RunOutcome::interrupted && outcome.reason.empty() && !is_stopping_ &&
        !is_interrupted())
      outcome.reason = message("run ", outcome.id, " was stopped from outside");
    processes_.erase(processes_.begin() + static_cast<std::ptrdiff_t>(k));
  }
  return outcomes;
}

void ProgramSolver::stop() {
  is_stopping_ = true;
  for (const Process& process : processes_) shutdown(process.lifeline, SHUT_WR);
}

RunOutcome ProgramSolver::recall(const RunOrder& order) {
  const int receipt = open(receipt_of(order).c_str(), O_RDONLY | O_CLOEXEC);
  if (receipt < 0) return {order.id};
  // Its supervisor may still be ending the program.
  flock(receipt, LOCK_EX);
  std::string text(kReceiptBytes, ' ');
  const bool is_read = read(receipt, text.data(), text.size()) > 0;
  close(receipt);
  return read_receipt(is_read ? text : "", order.id);
}

void ProgramSolver::forget(const RunOrder& order) { unlink(receipt_of(order).c_str()); }

}  // namespace ifc::command
