#pragma once

#include <cstddef>
#include <thread>

#include "ifc/parallel.hpp"

namespace ifc::testing {

/// One thread takes the even tasks, and the other the odd ones from last to first.
struct OpposedThreads : Executor {
  void run(std::size_t count, Task task, const void* context) override {
    std::thread other([&] {
      for (std::size_t i = count; i-- > 0;) {
        if (i % 2 == 1) task(context, i);
      }
    });
    for (std::size_t i = 0; i < count; i += 2) task(context, i);
    other.join();
  }
};

}  // namespace ifc::testing
