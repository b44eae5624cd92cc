#pragma once

#include <atomic>
#include <filesystem>
#include <future>
#include <optional>
#include <string>

#include "ifc/dataset.hpp"
#include "ifc/model.hpp"
#include "ifc/study.hpp"

namespace ifc::native {

/// A model of the runs that were done at one moment.
struct Review {
  Dataset dataset = {};
  std::optional<Model> model = {};
  std::optional<double> error = {};  ///< The relative one that validate() expects.
  std::string fault = {};            ///< Why there is no model, or no error.
};

/// Reads, fits and validates on a thread of its own.
class Reviewer {
 public:
  Reviewer(std::filesystem::path dataset, const RunOptions& options)
      : dataset_(std::move(dataset)), options_(options) {}
  Reviewer(const Reviewer&) = delete;
  Reviewer& operator=(const Reviewer&) = delete;
  /// Cancels any work.
  ~Reviewer() { is_cancelled_ = true; }

  void start();
  [[nodiscard]] bool is_busy() const { return work_.valid(); }
  [[nodiscard]] double fraction() const { return fraction_; }
  /// Waits at most that long for it.
  std::optional<Review> take(double seconds);

 private:
  Review review();

  std::filesystem::path dataset_;
  const RunOptions& options_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<double> fraction_ = 0;
  std::future<Review> work_;
};

}  // namespace ifc::native
