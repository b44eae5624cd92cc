#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "ifc/atomic_file.hpp"

namespace ifc::command {
namespace {

std::atomic<bool> bar_is_drawn = false;

void wipe_bar() {
  constexpr std::string_view kWipeLine = "\r\x1b[K";
  if (!bar_is_drawn.exchange(false)) return;
  [[maybe_unused]] const auto count = write(STDERR_FILENO, kWipeLine.data(), kWipeLine.size());
}

void print_notice(const char* kind, std::string_view text) {
  wipe_bar();
  // Messages quote users' files, whose control characters must not reach the terminal.
  std::fprintf(stderr, "ifc: %s: %s\n", kind, printable(text).c_str());
}

void stop_for_signal(int signal) {
  remove_unfinished_files();
  wipe_bar();
  // Dying of the signal tells a calling script that it should stop too.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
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

void print_note(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_warning(std::string_view text) { print_notice("warning", text); }
void print_error(std::string_view text) { print_notice("error", text); }

void stop_cleanly_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) {
    // What nohup has us ignore stays ignored.
    if (std::signal(signal, stop_for_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past a quota then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

ProgressBar::ProgressBar(std::string activity)
    : activity_(std::move(activity)), visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { wipe_bar(); }

void ProgressBar::show(double fraction) {
  constexpr int kWidth = 30;
  if (!visible_ || Clock::now() - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = Clock::now();
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string done(static_cast<std::size_t>(fraction * kWidth), '#');
  bar_is_drawn = true;
  std::fprintf(stderr, "\r%s [%-*s] %3.0f%%  %.1f s\x1b[K", activity_.c_str(), kWidth, done.c_str(),
               100 * fraction, std::chrono::duration<double>(drawn_ - start_).count());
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
