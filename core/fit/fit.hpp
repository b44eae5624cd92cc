#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ifc/train.hpp"
#include "model/output_part.hpp"

namespace ifc {

inline bool trusts(const TrainOptions& options, Trust check) {
  return std::count(options.trust.begin(), options.trust.end(), check) > 0;
}

/// The options, with what the dataset itself is to be trusted on.
inline TrainOptions with_trust(TrainOptions options, const Dataset& dataset) {
  for (const Trust check : dataset.trust) {
    if (!trusts(options, check)) options.trust.push_back(check);
  }
  return options;
}

/// Work that is done in order, a piece at a time. A piece may add more.
class Steps {
 public:
  /// Calls `more` once a step, until it returns false.
  void repeat(std::function<bool()> more) { list_.push_back(std::move(more)); }
  void once(std::function<void()> work) {
    repeat([work = std::move(work)] { return work(), false; });
  }
  /// Calls work(first, count) for stretches of `total` items, a step for each.
  void in_batches(std::size_t total, std::size_t batch,
                  const std::function<void(std::size_t, std::size_t)>& work) {
    for (std::size_t first = 0; first < total; first += batch)
      once([=] { work(first, std::min(batch, total - first)); });
  }

  /// Returns false once all is done.
  bool step() {
    if (!done() && !list_[next_]()) ++next_;
    return !done();
  }
  [[nodiscard]] bool done() const { return next_ == list_.size(); }
  [[nodiscard]] double fraction() const {
    return done() ? 1 : static_cast<double>(next_) / static_cast<double>(list_.size());
  }

 private:
  std::deque<std::function<bool()>> list_;
  std::size_t next_ = 0;
};

/// What a fit has learned of one part. It refers to neither the fit nor the training set.
struct FitResult : OutputPart {
  /// These are ModelInfo's.
  std::optional<double> order = {};
  bool has_limit = true;
  std::size_t rank = 0;
  std::vector<std::string> made_of = {};
  /// For the default model: some runs, and its errors on them when they were left out, in the
  /// training set's components. Their squared norm is the mean square to expect at the finest
  /// level.
  std::vector<std::size_t> held_out = {};
  Matrix<double> errors = {};
  bool is_sweep = false;  ///< Whether whole values of an input were left out at once.

  void describe_as(const FitResult& other) {
    order = other.order;
    has_limit = other.has_limit;
    rank = other.rank;
    made_of = other.made_of;
  }
};

/// The training of one model kind. It is built from a study's parts, which outlive it, and the
/// TrainOptions.
class Fit {
 public:
  virtual ~Fit() = default;

  /// As Trainer::step(). Returns false once the fit has ended.
  virtual bool step() = 0;

  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual StopReason stop_reason() const = 0;

  /// As it stands, even before the first step. Making it does not change the steps that follow.
  [[nodiscard]] virtual std::vector<FitResult> result() = 0;
};

}  // namespace ifc
