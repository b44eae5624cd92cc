#include "ifc/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace ifc {
namespace {

/// Lets threads wait for a condition on atomics. Waking a sleeper takes as long as a short task,
/// so a waiter polls first, offering its core to any other thread that wants it.
class WaitingRoom {
 public:
  template <class Condition>
  void wait(const Condition& ready) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    while (!ready()) {
      if (std::chrono::steady_clock::now() < deadline) {
        std::this_thread::yield();
        continue;
      }
      std::unique_lock lock(mutex_);
      ++sleepers_;
      bell_.wait(lock, ready);
      --sleepers_;
      return;
    }
  }

  /// Call after making the condition true.
  void wake(std::size_t most) {
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < std::min(most, sleepers_.load()); ++i) bell_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable bell_;
  std::atomic<std::size_t> sleepers_ = 0;
};

}  // namespace

/// The caller works too, and waits only for tasks that were claimed: a worker that is asleep or
/// descheduled delays nothing.
class ThreadPool::State {
 public:
  ~State() {
    stopping_ = true;
    idle_workers_.wake(workers_.size());
    for (std::thread& worker : workers_) worker.join();
  }

  void add_worker() {
    workers_.emplace_back([this] {
      while (!stopping_) {
        idle_workers_.wait([this] { return unclaimed_ > 0 || stopping_; });
        work();
      }
    });
  }

  [[nodiscard]] std::size_t size() const { return workers_.size() + 1; }

  void run(std::size_t count, Task task, const void* context) {
    if (count < 2 || workers_.empty() || busy_.exchange(true)) {
      for (std::size_t i = 0; i < count; ++i) task(context, i);
      return;
    }
    task_ = task;
    context_ = context;
    count_ = count;
    failed_ = false;
    unfinished_ = count;
    unclaimed_ = count;
    idle_workers_.wake(count - 1);
    work();
    caller_.wait([this] { return unfinished_ == 0; });
    const std::exception_ptr error = std::exchange(error_, nullptr);
    busy_ = false;
    if (error) std::rethrow_exception(error);
  }

 private:
  // The job is read only after a claim, which keeps it from ending and being replaced.
  void work() {
    std::size_t left = unclaimed_;
    while (left > 0) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      try {
        if (!failed_) task_(context_, count_ - left);
      } catch (...) {
        if (!failed_.exchange(true)) error_ = std::current_exception();
      }
      if (--unfinished_ == 0) caller_.wake(1);
      left = unclaimed_;
    }
  }

  Task task_ = nullptr;
  const void* context_ = nullptr;
  std::size_t count_ = 0;
  std::exception_ptr error_;
  std::atomic<std::size_t> unclaimed_ = 0;
  std::atomic<std::size_t> unfinished_ = 0;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> stopping_ = false;
  WaitingRoom idle_workers_;
  WaitingRoom caller_;
  std::vector<std::thread> workers_;
};

std::size_t available_cores() {
#ifdef __linux__
  // A cluster job or a container may own only some of the machine's cores.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

ThreadPool::ThreadPool(std::size_t threads) : state_(std::make_unique<State>()) {
  const std::size_t count = threads == 0 ? available_cores() : threads;
  while (state_->size() < count) state_->add_worker();
}

ThreadPool::~ThreadPool() = default;

std::size_t ThreadPool::size() const { return state_->size(); }

void ThreadPool::run(std::size_t count, Task task, const void* context) {
  state_->run(count, task, context);
}

}  // namespace ifc
