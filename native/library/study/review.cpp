#include "study/review.hpp"

#include <chrono>

#include "ifc/error.hpp"
#include "ifc/files.hpp"
#include "ifc/thread_pool.hpp"
#include "ifc/validate.hpp"

namespace ifc::native {

void Reviewer::start() {
  fraction_ = 0;
  work_ = std::async(std::launch::async, [this] { return review(); });
}

std::optional<Review> Reviewer::take(double seconds) {
  if (!is_busy() ||
      work_.wait_for(std::chrono::duration<double>(seconds)) != std::future_status::ready)
    return {};
  return work_.get();
}

Review Reviewer::review() {
  const auto finish = [&](auto& job) {
    while (job.step()) {
      if (is_cancelled_) throw Error("cancelled");
      fraction_ = job.progress().fraction;
    }
  };
  Review result;
  try {
    std::vector<std::filesystem::path> sources;
    result.dataset = read_dataset(dataset_, &sources, {}, [&](std::size_t, std::size_t) {
      if (is_cancelled_) throw Error("cancelled");
    });
    drop_folders_from_sources(result.dataset, sources[0].string());
    ThreadPool pool(options_.threads);
    TrainOptions training = options_.training;
    training.executor = &pool;
    Trainer trainer(borrowed(result.dataset), training);
    finish(trainer);
    result.model = trainer.model();
    if (!options_.target) return result;
    Validator validator(result.dataset, {.training = training, .compares = false});
    finish(validator);
    result.error = validator.result().expected.relative;
  } catch (const Error& fault) {
    result.fault = fault.what();
  }
  return result;
}

}  // namespace ifc::native
