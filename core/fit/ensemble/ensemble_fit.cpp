#include "fit/ensemble/ensemble_fit.hpp"

#include <algorithm>
#include <set>

#include "fit/constants.hpp"
#include "fit/ensemble/ensemble.hpp"
#include "fit/ensemble/wordwise_fit.hpp"
#include "ifc/parallel.hpp"

namespace ifc {
namespace {

/// Each part in turn gets its regressions. Where they leave a sizeable error, it gets ridge kernels
/// too, and then a trial of the neural ODE. Several parts are also fitted together.
class EnsembleFit final : public Fit {
 public:
  EnsembleFit(std::span<const TrainingSet> parts, const TrainOptions& options)
      : parts_(parts),
        options_(options),
        plan_(parts.front(), joint_scores(parts), options.fast),
        networks_(parts.size()) {
    // A product kernel costs an exponential for each input, and with one it is the RBF kernel.
    constexpr std::size_t kMaxProductInputs = 16;
    if (options.ingredients.product_kernel && !options.fast && plan_.x.cols() > 1 &&
        plan_.x.cols() <= kMaxProductInputs)
      first_forms_.push_back(KernelForm::product);
    for (const TrainingSet& part : parts) sets_.emplace_back(std::span(&part, 1), plan_, options);
    if (parts.size() > 1) sets_.emplace_back(parts, plan_, options);
    for (std::size_t k = 0; k < sets_.size(); ++k) {
      add_round(k, 0, [this] { return first_forms_; });
      add_round(k, 1, [this, k] {
        return wants_ridges(k) ? std::vector{KernelForm::ridge} : std::vector<KernelForm>();
      });
      if (k < parts.size()) add_network(k);
    }
    if (plan_.exceeds(StagePlan::kTrial)) steps_.once([this] { add_conditioning(); });
  }

  bool step() override { return steps_.step(); }

  [[nodiscard]] Progress progress() const override {
    const Progress own = trial_ ? trial_->fit().progress() : sets_[current_].progress();
    const bool is_first = current_ == 0 && sets_[0].regressions.empty();
    const double rounds = static_cast<double>(kRounds * current_ + round_) + own.fraction;
    return {iterations_ + own.iteration,
            steps_.done() ? 1 : rounds / static_cast<double>(kRounds * sets_.size()),
            is_first ? own.loss : loss_};
  }

  [[nodiscard]] StopReason stop_reason() const override {
    return steps_.done() ? stop_ : StopReason::running;
  }

  [[nodiscard]] std::vector<FitResult> result() override {
    std::vector<RegressionSet> hurried;
    if (!steps_.done()) hurried = sets_;
    for (RegressionSet& set : hurried) {
      set.end_round();
      if (set.regressions.empty()) set.begin_round(first_forms_, 0);
      set.end_round();
    }
    std::vector<FitResult> results(parts_.size());
    parallel_for(options_.executor, results.size(), [&](std::size_t k) {
      results[k] = ensemble(hurried.empty() ? sets_ : hurried, k).assemble(options_.ingredients);
    });
    return results;
  }

 private:
  static constexpr std::size_t kRounds = 3;

  /// With the regressions of all the parts together, once there are any.
  [[nodiscard]] Ensemble ensemble(const std::vector<RegressionSet>& sets, std::size_t k) const {
    std::size_t column = 0;
    for (const TrainingSet& before : parts_.first(k)) column += before.components;
    const bool has_joint = sets.size() > 1 && !sets.back().regressions.empty();
    return {parts_[k], sets[k], has_joint ? &sets.back() : nullptr, column, networks_[k]};
  }

  [[nodiscard]] bool is_hard(std::size_t k, double share) const {
    if (k < parts_.size()) return ensemble(sets_, k).coarsest_square() > share;
    for (k = 0; k < parts_.size(); ++k) {
      if (is_hard(k, share)) return true;
    }
    return false;
  }

  bool wants_ridges(std::size_t k) {
    return options_.ingredients.ridge_kernel && !options_.fast && plan_.x.cols() > 1 &&
           is_hard(k, kRidgeShare) && has_iterations();
  }

  /// Each set gets an equal share of the iterations that are left, or 0 for the usual number.
  [[nodiscard]] std::size_t iteration_share() const {
    if (options_.iterations == 0) return 0;
    const std::size_t sets = sets_.size() - current_;
    return (options_.iterations - iterations_ + sets - 1) / sets;
  }

  bool has_iterations() {
    if (options_.iterations == 0 || iterations_ < options_.iterations) return true;
    stop_ = StopReason::iteration_limit;
    return false;
  }

  void add_round(std::size_t k, std::size_t round,
                 const std::function<std::vector<KernelForm>()>& forms) {
    steps_.once([=, this] {
      current_ = k;
      round_ = round;
      sets_[k].begin_round(forms(), iteration_share());
      // A set that is left without iterations keeps its first guesses.
      if (round == 0 && !has_iterations()) sets_[k].end_round();
    });
    steps_.repeat([=, this] { return sets_[k].step(); });
    steps_.once([=, this] {
      if (k + round == 0) loss_ = sets_[k].progress().loss;
      end_round(sets_[k]);
      sets_[k].end_round();
    });
  }

  void add_network(std::size_t k) {
    steps_.once([=, this] {
      if (!options_.ingredients.neural_ode || options_.fast || !is_hard(k, kNetworkShare) ||
          !has_iterations())
        return;
      TrainOptions options = options_;
      options.iterations = iteration_share();
      trial_ = NetworkTrial::make(parts_[k], plan_, options);
    });
    steps_.repeat([this] { return trial_ && trial_->fit().step(); });
    steps_.once([=, this] {
      if (!trial_) return;
      networks_[k] = trial_->weigh(sets_[k]);
      end_round(trial_->fit());
      trial_.reset();
    });
  }

  void end_round(const auto& work) {
    iterations_ += work.progress().iteration;
    stop_ = std::max(stop_, work.stop_reason());
    ++round_;
  }

  /// Only the regressions that some ensemble keeps are worth conditioning on every run.
  void add_conditioning() {
    std::set<const Regression*> kept;
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      for (const Candidate& member : ensemble(sets_, k).members) {
        for (const auto* list : {&member.log_sizes, &member.fields}) {
          for (const Weighted& each : *list) kept.insert(each.regression);
        }
      }
    }
    std::vector<std::pair<RegressionSet*, Regression*>> jobs;
    for (RegressionSet& set : sets_) {
      for (Regression& regression : set.regressions) {
        if (kept.contains(&regression)) jobs.emplace_back(&set, &regression);
      }
    }
    steps_.in_batches(jobs.size(), 4, [this, jobs](std::size_t first, std::size_t count) {
      parallel_for(options_.executor, count, [&](std::size_t k) {
        jobs[first + k].first->condition_on_all_runs(*jobs[first + k].second);
      });
    });
  }

  std::span<const TrainingSet> parts_;
  TrainOptions options_;
  StagePlan plan_;
  std::vector<KernelForm> first_forms_{KernelForm::rbf};
  /// One for each part, and then that of all the parts if there are several.
  std::vector<RegressionSet> sets_;
  std::vector<NetworkShare> networks_;
  std::unique_ptr<NetworkTrial> trial_;  ///< Null unless a network is in training.
  Steps steps_;
  std::size_t current_ = 0, round_ = 0;
  std::size_t iterations_ = 0;  ///< Of the rounds that have ended.
  double loss_ = 0;             ///< Of the first regression.
  StopReason stop_ = StopReason::converged;
};

}  // namespace

std::unique_ptr<Fit> make_ensemble_fit(std::span<const TrainingSet> parts,
                                       const TrainOptions& options) {
  return make_wordwise_fit(parts, options, [](auto own_parts, const TrainOptions& own) {
    return std::make_unique<EnsembleFit>(own_parts, own);
  });
}

}  // namespace ifc
