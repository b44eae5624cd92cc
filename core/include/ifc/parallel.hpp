#pragma once

#include <algorithm>
#include <cstddef>

namespace ifc {

/// A parallel-for that the caller lends to the core, which starts no threads of its own.
class Executor {
 public:
  using Task = void (*)(const void* context, std::size_t index);

  virtual ~Executor() = default;

  /// Calls task(context, i) once for each i below count, in any order, and waits for them all.
  /// The core never nests calls. An exception from a task must reach the caller.
  virtual void run(std::size_t count, Task task, const void* context) = 0;
};

/// Runs body(i) for each i below count, on this thread when there is no executor.
template <class Body>
void parallel_for(Executor* executor, std::size_t count, const Body& body) {
  if (executor == nullptr || count < 2) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  executor->run(
      count, [](const void* context, std::size_t i) { (*static_cast<const Body*>(context))(i); },
      &body);
}

/// Likewise runs body(first, count) for stretches of `total` items, each of at most `block`.
template <class Body>
void parallel_blocks(Executor* executor, std::size_t total, std::size_t block, const Body& body) {
  parallel_for(executor, (total + block - 1) / block,
               [&](std::size_t k) { body(k * block, std::min(block, total - k * block)); });
}

}  // namespace ifc
