#include "terminal.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "ifc/atomic_file.hpp"
#include "progress_bar.hpp"

namespace ifc::command {
namespace {

void print_notice(const char* kind, std::string_view text) {
  // Messages quote users' files, whose control characters must not reach the terminal.
  print_note(message("ifc: ", kind, ": ", printable(text), "\n"));
}

std::size_t display_width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write to standard output: ", std::strerror(errno));
  }
}

bool prints_to_terminal() { return isatty(STDOUT_FILENO) != 0; }

bool prints_to_file() {
  struct stat status {};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

void print_note(std::string_view text) {
  without_bar([&] { std::fwrite(text.data(), 1, text.size(), stderr); });
}

void print_warning(std::string_view text) { print_notice("warning", text); }
void print_error(std::string_view text) { print_notice("error", text); }

void stop_for_signal(int signal) {
  remove_unfinished_files();
  wipe_bar();
  // Dying of the signal tells a calling script that it should stop too.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void stop_cleanly_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) {
    // What nohup has us ignore stays ignored.
    if (std::signal(signal, stop_for_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past a quota then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void TextTable::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::text(std::size_t indent) const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(row[i]));
    }
  }
  std::string result;
  for (const auto& row : rows_) {
    std::string line(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(widths[i] - display_width(row[i]) + 2, ' ');
    }
    result += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return result;
}

}  // namespace ifc::command
