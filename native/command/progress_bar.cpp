#include "progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <utility>

#include "base/text.hpp"

namespace ifc::command {
namespace {

std::mutex screen;
ProgressBar* innermost = nullptr;
std::atomic<bool> bar_is_drawn = false;

/// A line that wraps cannot be drawn over, and this fits in 80 columns.
std::string fitted_to_line(std::string text) {
  constexpr std::size_t kMaxBytes = 36;
  if (text.size() <= kMaxBytes) return text;
  std::size_t end = kMaxBytes - 3;
  while ((text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

}  // namespace

void wipe_bar() {
  constexpr std::string_view kWipeLine = "\r\x1b[K";
  if (!bar_is_drawn.exchange(false)) return;
  [[maybe_unused]] const auto count = write(STDERR_FILENO, kWipeLine.data(), kWipeLine.size());
}

void without_bar(const std::function<void()>& write) {
  const std::lock_guard lock(screen);
  wipe_bar();
  write();
}

ProgressBar::ProgressBar(std::string_view activity)
    : activity_(fitted_to_line(printable(activity))) {
  if (isatty(STDERR_FILENO) == 0) return;
  const std::lock_guard made(screen);
  clock_ = std::thread([this] {
    std::unique_lock lock(screen);
    while (!ending_.wait_for(lock, std::chrono::milliseconds(200), [this] { return has_ended_; }))
      draw();
  });
  outer_ = std::exchange(innermost, this);
}

ProgressBar::~ProgressBar() {
  if (!clock_.joinable()) return;
  without_bar([this] {
    has_ended_ = true;
    innermost = outer_;
  });
  ending_.notify_one();
  clock_.join();
}

void ProgressBar::show(double fraction) {
  if (!clock_.joinable()) return;
  const std::lock_guard lock(screen);
  const bool is_first = !fraction_;
  fraction_ = fraction > 0 ? std::min(fraction, 1.0) : 0;
  if (is_first) draw();
}

void ProgressBar::draw() {
  constexpr int kWidth = 24;
  if (innermost != this) return;
  const double seconds = stopwatch_.seconds();
  bar_is_drawn = true;
  if (!fraction_) {
    std::fprintf(stderr, "\r%s  %.1f s\x1b[K", activity_.c_str(), seconds);
    return;
  }
  const std::string done(static_cast<std::size_t>(*fraction_ * kWidth), '#');
  std::fprintf(stderr, "\r%s [%-*s] %3.0f%%  %.1f s\x1b[K", activity_.c_str(), kWidth, done.c_str(),
               100 * *fraction_, seconds);
}

}  // namespace ifc::command
