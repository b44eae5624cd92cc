#include "fit/series/modal_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/dense.hpp"

namespace ifc {

ModalRuns::ModalRuns(std::vector<std::shared_ptr<const Series>> runs, Places sizes, bool of_floats,
                     Executor* executor)
    : runs_(std::move(runs)),
      sizes_(std::move(sizes)),
      step_size_(std::reduce(sizes_.begin(), sizes_.end())),
      of_floats_(of_floats),
      executor_(executor) {
  constexpr std::size_t kBlockValues = std::size_t{1} << 23U;
  const std::size_t most = std::clamp<std::size_t>(kBlockValues / step_size_, 4, 64);
  block_ = {most, step_size_};
  for (std::size_t run = 0, start = 0; run < runs_.size(); ++run) {
    const std::size_t count = times_.emplace_back(runs_[run]->times).size();
    starts_.push_back(std::exchange(start, start + count));
    steps.once([this, run] { begin_run(run); });
    const std::size_t blocks = (count + most - 1) / most;
    steps.in_batches(count, (count + blocks - 1) / blocks,
                     [this](std::size_t first, std::size_t own) { add_block(first, own); });
  }
  steps.once([this] {
    runs_.clear();
    read_ = nullptr;
    block_ = {};
    for (SnapshotBasis& basis : bases) basis.finish(executor_);
  });
}

void ModalRuns::begin_run(std::size_t run) {
  // A float's rounding has about this RMS, as a share of its value.
  constexpr double kRounding = 3e-8;
  read_ = runs_[run]->open();
  scales_.assign(sizes_.size(), 0);
  if (run > 0) return;
  std::vector<double> step(step_size_);
  read_(0, step);
  const double* first = step.data();
  for (const std::size_t size : sizes_) {
    const double rms = norm<double>({first, size}) / std::sqrt(static_cast<double>(size));
    bases.emplace_back(std::vector(first, first + size), (of_floats_ ? kRounding : 1e-15) * rms);
    first += size;
  }
}

void ModalRuns::add_block(std::size_t first, std::size_t count) {
  constexpr std::size_t kTasks = 16;
  Matrix<double> sizes(bases.size(), count);
  parallel_blocks(
      executor_, count, (count + kTasks - 1) / kTasks, [&](std::size_t from, std::size_t own) {
        std::vector<double> step(step_size_);
        for (std::size_t n = from; n < from + own; ++n) {
          read_(first + n, step);
          for (std::size_t k = 0, start = 0; k < bases.size(); start += sizes_[k++])
            sizes(k, n) =
                bases[k].normalise({&step[start], sizes_[k]}, {&block_(n, start), sizes_[k]});
        }
      });
  for (std::size_t k = 0, start = 0; k < bases.size(); start += sizes_[k++]) {
    scales_[k] = std::max(scales_[k], *std::max_element(sizes.row(k).begin(), sizes.row(k).end()));
    bases[k].add(block_.view().block(0, start, count, sizes_[k]), sizes.row(k), scales_[k],
                 executor_);
  }
}

}  // namespace ifc
