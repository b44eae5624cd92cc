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
namespace {

/// Runs a task on each thread, which waits for all the others to begin theirs.
bool all_threads_meet(ThreadPool& pool) {
  const std::size_t count = pool.size();
  std::atomic<std::size_t> started = 0;
  std::atomic<std::size_t> met = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  parallel_for(&pool, count, [&](std::size_t) {
    ++started;
    while (started < count && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    met += started == count ? 1 : 0;
  });
  return met == count;
}

}  // namespace

TEST_CASE("The pool runs every index once, job after job", "[threads]") {
  ThreadPool pool(GENERATE(1, 2, 5));
  std::vector<int> calls(40);
  for (std::size_t job = 0; job < 2000; ++job) {
    parallel_for(&pool, job % 40 + 1, [&](std::size_t i) { ++calls[i]; });
  }
  for (int i = 0; i < 40; ++i) CHECK(calls[i] == 50 * (40 - i));
}

TEST_CASE("Sleeping workers wake, and tasks run side by side", "[threads]") {
  ThreadPool pool(3);
  REQUIRE(pool.size() == 3);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(all_threads_meet(pool));
}

TEST_CASE("A task's exception reaches the caller, and the pool goes on working", "[threads]") {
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

TEST_CASE("A job makes no allocation", "[threads]") {
  ThreadPool pool(2);
  // A thread may allocate as it starts, as it does under the sanitizers, and all threads count.
  REQUIRE(all_threads_meet(pool));
  std::atomic<int> calls = 0;
  const auto jobs = [&] {
    for (int job = 0; job < 100; ++job) parallel_for(&pool, 8, [&](std::size_t) { ++calls; });
  };
  CHECK(count_allocations(jobs) == 0);
  CHECK(calls == 800);
}

}  // namespace ifc::testing
