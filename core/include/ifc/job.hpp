#pragma once

#include <memory>

namespace ifc {

/// Long work that is done a piece at a time. Stop calling step() to cancel it.
template <class Result>
class Job {
 public:
  virtual ~Job() = default;

  /// Returns false once the work has ended.
  virtual bool step() = 0;
  /// Of the work that is done, from 0 to 1.
  [[nodiscard]] virtual double fraction() const = 0;
  /// Does any steps that are left. Call it once.
  Result finish() {
    while (step()) {
    }
    return take_result();
  }

 private:
  virtual Result take_result() = 0;
};

template <class Result>
using JobOf = std::unique_ptr<Job<Result>>;

}  // namespace ifc
