#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "fit/paper/neural_fit.hpp"
#include "fit/paper/svi_bound.hpp"
#include "kernels/kernels.hpp"
#include "numerics/adam.hpp"

namespace ifc {
namespace {

/// Adam on mini-batches, at a rate that falls geometrically.
class SviFit : public NeuralFit {
 public:
  SviFit(const TrainingSet& data, const TrainOptions& options)
      : data_(data),
        random_(options.seed),
        limit_(options.iterations),
        runs_(data.runs),
        batch_(std::min(data.runs, kBatchRuns)),
        bound_(data, options.rank, batch_),
        parameters_(bound_.initial_parameters(random_)),
        gradient_(parameters_.size()),
        adam_(parameters_.size()) {
    std::iota(runs_.begin(), runs_.end(), 0);
  }

  bool step() override {
    if (ended()) return false;
    if (iteration_ % kCheckInterval == 0 || iteration_ + 1 == limit_) check_integration();
    const auto runs = static_cast<double>(data_.runs);
    double loss = bound_.evaluate(parameters_, draw_batch(), gradient_);
    const std::size_t phi = bound_.latent().phi_index();
    loss += decay(kBetaDecay, 0, phi);
    loss += decay(kPhiDecay, phi, bound_.latent().order_index());
    const double norm = std::sqrt(kernels::dot(gradient_, gradient_));
    diverged_ = !std::isfinite(loss + norm);
    if (diverged_) return false;
    // Adam remembers one large gradient for a thousand steps, and crawls meanwhile.
    if (norm > 1) kernels::scale(1 / norm, gradient_, gradient_);
    adam_.step(parameters_, gradient_, kFirstRate * std::pow(kLastRate / kFirstRate, fraction()));
    ++iteration_;
    // A batch's estimate is noisy, so progress shows a running mean.
    loss_ += (loss / runs - loss_) / static_cast<double>(std::min<std::size_t>(iteration_, 50));
    return !ended();
  }

  [[nodiscard]] Progress progress() const override {
    return {iteration_, ended() ? 1 : fraction(), loss_};
  }
  [[nodiscard]] StopReason stop_reason() const override {
    if (diverged_) return StopReason::not_finite;
    return ended() ? StopReason::iteration_limit : StopReason::running;
  }

  [[nodiscard]] NeuralModel model() override {
    std::vector<double> finished = parameters_;
    bound_.solve_mean(finished);
    return {bound_.parts(finished), {Matrix<float>(bound_.basis())}};
  }

 private:
  static constexpr std::size_t kBatchRuns = 48;
  static constexpr std::size_t kCheckInterval = 100;
  static constexpr double kFirstRate = 1e-2;
  static constexpr double kLastRate = 1e-3;
  static constexpr double kBetaDecay = 1e-4;
  /// A few fine runs do not pin phi down between them, so it is held more firmly.
  static constexpr double kPhiDecay = 3e-3;

  [[nodiscard]] bool ended() const { return diverged_ || iteration_ == limit_; }
  [[nodiscard]] double fraction() const {
    return static_cast<double>(iteration_) / static_cast<double>(limit_);
  }

  /// Of the weights from `first` to `end`, with a strength per run.
  double decay(double strength, std::size_t first, std::size_t end) {
    return weight_decay(strength * static_cast<double>(data_.runs),
                        std::span(parameters_).subspan(first, end - first),
                        std::span(gradient_).subspan(first));
  }

  std::span<const std::size_t> draw_batch() {
    for (std::size_t i = 0; i < batch_; ++i) {
      std::swap(runs_[i], runs_[i + random_.below(runs_.size() - i)]);
    }
    const std::span<std::size_t> batch = std::span(runs_).first(batch_);
    std::sort(batch.begin(), batch.end());
    return batch;
  }

  /// On the finest runs, which are integrated furthest.
  void check_integration() {
    bound_.latent().refine_steps(parameters_,
                                 {data_.x_view().row_range(data_.runs - batch_, batch_),
                                  std::span(data_.spacing).last(batch_)});
  }

  const TrainingSet& data_;
  Random random_;
  std::size_t limit_;
  std::vector<std::size_t> runs_;
  std::size_t batch_;
  SviBound bound_;
  std::vector<double> parameters_;
  std::vector<double> gradient_;
  Adam adam_;
  std::size_t iteration_ = 0;
  double loss_ = 0;
  bool diverged_ = false;
};

}  // namespace

std::unique_ptr<NeuralFit> make_svi_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<SviFit>(data, options);
}

}  // namespace ifc
