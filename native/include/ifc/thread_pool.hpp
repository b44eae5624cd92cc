#pragma once

#include <cstddef>
#include <memory>

#include "ifc/parallel.hpp"

namespace ifc {

/// The number of cores that this process may run on.
std::size_t available_cores();

/// An Executor for tasks as short as some microseconds. run() makes no heap allocation. A call
/// that finds the pool busy, from a task or from another thread, runs on the calling thread.
class ThreadPool final : public Executor {
 public:
  /// `threads` counts the calling thread; zero means one for each available core.
  explicit ThreadPool(std::size_t threads = 0);
  ~ThreadPool() override;

  [[nodiscard]] std::size_t size() const;
  void run(std::size_t count, Task task, const void* context) override;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ifc
