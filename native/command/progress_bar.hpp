#pragma once

#include <condition_variable>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include "base/stopwatch.hpp"
#include "ifc/job.hpp"

namespace ifc::command {

/// Drawn on standard error when that is a terminal, and wiped at the end. Its clock runs on through
/// work that cannot say how far it is. Where several exist, the last that was made is drawn.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view activity);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// From any thread.
  void show(double fraction);
  void show(std::size_t done, std::size_t total) {
    show(static_cast<double>(done) / static_cast<double>(total));
  }

 private:
  void draw();

  std::string activity_;
  std::optional<double> fraction_;
  Stopwatch stopwatch_;
  ProgressBar* outer_ = nullptr;
  bool has_ended_ = false;
  std::condition_variable ending_;
  std::thread clock_;  ///< Only if it is visible.
};

/// Runs a job to its end, under a bar.
template <class Result>
Result finish(std::string_view activity, const JobOf<Result>& job) {
  ProgressBar bar(activity);
  do {
    bar.show(job->fraction());
  } while (job->step());
  return job->finish();
}

/// Clears the line of any bar, and keeps it clear while `write` runs.
void without_bar(const std::function<void()>& write);
/// Only clears it, and is safe in a signal handler.
void wipe_bar();

}  // namespace ifc::command
