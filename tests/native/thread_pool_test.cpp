#include "ifc/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/allocations.hpp"

namespace ifc::testing {

TEST_CASE("The pool runs every index once, job after job") {
  ThreadPool pool(GENERATE(1, 2, 5));
  std::vector<int> calls(40);
  for (std::size_t job = 0; job < 2000; ++job) {
    parallel_for(&pool, job % 40 + 1, [&](std::size_t i) { ++calls[i]; });
  }
  for (int i = 0; i < 40; ++i) CHECK(calls[i] == 50 * (40 - i));
}

TEST_CASE("Sleeping workers wake, and tasks run side by side") {
  ThreadPool pool(3);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<int> started = 0;
  std::atomic<int> met = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  parallel_for(&pool, 3, [&](std::size_t) {
    ++started;
    while (started < 3 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    met += started == 3 ? 1 : 0;
  });
  CHECK(met == 3);
}

TEST_CASE("A task's exception reaches the caller, and the pool goes on working") {
  ThreadPool pool(2);
  const auto throwing = [](std::size_t i) {
    if (i % 7 == 3) throw std::runtime_error("from a task");
  };
  CHECK_THROWS_WITH(parallel_for(&pool, 100, throwing), "from a task");
  std::atomic<int> calls = 0;
  parallel_for(&pool, 10,
               [&](std::size_t) { parallel_for(&pool, 10, [&](std::size_t) { ++calls; }); });
  CHECK(calls == 100);
}

TEST_CASE("A job makes no allocation") {
  ThreadPool pool(2);
  std::atomic<int> calls = 0;
  const auto jobs = [&] {
    for (int job = 0; job < 100; ++job) parallel_for(&pool, 8, [&](std::size_t) { ++calls; });
  };
  CHECK(count_allocations(jobs) == 0);
  CHECK(calls == 800);
}

}  // namespace ifc::testing
