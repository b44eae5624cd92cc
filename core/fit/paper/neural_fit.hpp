#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fit/training_set.hpp"
#include "ifc/train.hpp"
#include "numerics/lbfgs.hpp"
#include "posterior/neural_member.hpp"
#include "transform/decoding.hpp"

namespace ifc {

/// A mean and a prior, with the basis of their scores. The variance is not yet conditioned.
struct NeuralModel {
  NeuralParts parts;
  Basis basis;
};

/// The optimisation of one of the paper's models. Its methods are as Fit's. It takes at most
/// TrainOptions::iterations, which must not be zero, and only its constructor and model() allocate.
class NeuralFit {
 public:
  virtual ~NeuralFit() = default;

  virtual bool step() = 0;
  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual StopReason stop_reason() const = 0;
  [[nodiscard]] virtual NeuralModel model() = 0;
};

/// IFC-GPODE with network features, and its bases integrated out exactly.
std::unique_ptr<NeuralFit> make_plain_fit(const TrainingSet& data, const TrainOptions& options);
/// IFC-ODE2, with a tabulated basis flow.
std::unique_ptr<NeuralFit> make_ode2_fit(const TrainingSet& data, const TrainOptions& options);
/// IFC-GPODE by the paper's stochastic variational inference.
std::unique_ptr<NeuralFit> make_svi_fit(const TrainingSet& data, const TrainOptions& options);

/// A fit by L-BFGS of an objective that integrates numerically, and must be checked as it goes.
template <class Loss>
class LbfgsFit : public NeuralFit {
 public:
  bool step() override {
    constexpr std::size_t kCheckInterval = 25;
    if (!running()) return false;
    const bool is_due = !optimiser_.step(loss_) || optimiser_.iterations() % kCheckInterval == 0;
    if (is_due && loss_.refine(optimiser_.parameters())) optimiser_.objective_changed();
    return running();
  }

  [[nodiscard]] Progress progress() const override {
    const std::size_t done = optimiser_.iterations();
    return {done, running() ? static_cast<double>(done) / static_cast<double>(limit_) : 1,
            optimiser_.loss()};
  }
  [[nodiscard]] StopReason stop_reason() const override { return optimiser_.stop(); }

 protected:
  /// The `arguments` are those of the loss.
  explicit LbfgsFit(const TrainOptions& options, const auto&... arguments)
      : loss_(arguments...),
        limit_(options.iterations),
        optimiser_(
            loss_.parameter_count(),
            {.history = 30, .max_iterations = limit_, .loss_tolerance = 1e-4, .window = 20}) {
    Random random(options.seed);
    optimiser_.start(loss_.initial_parameters(random));
  }

  [[nodiscard]] bool running() const { return optimiser_.stop() == StopReason::running; }

  Loss loss_;
  std::size_t limit_;
  Lbfgs optimiser_;
};

/// How many of the first `most` components hold all but a billionth of their variance.
std::size_t significant_components(const TrainingSet& data, std::size_t most);

/// The components of the fields that a basis of rank K is built from, and what they leave out.
struct LeadingScores {
  LeadingScores(const TrainingSet& data, std::size_t rank);

  ConstView scores;
  ConstFloatView basis;
  /// The mean square, over its nodes, of the rest of each run's field.
  std::vector<double> remainder;
};

/// A value for each of the leading tiers, at its spacing.
SpacingTable tier_table(const TrainingSet& data, std::span<const double> values);

/// The same parts, with the variance of the exact posterior given these runs.
NeuralParts conditioned(NeuralParts parts, const TrainingSet& data);

/// A model's mean in the components of its training set, even where its basis moves.
class ComponentPredictor {
 public:
  /// Both must outlive it.
  ComponentPredictor(const TrainingSet& data, const NeuralModel& model);

  /// The model's basis in the training set's, (scores, components), until the next call.
  const Matrix<double>& directions(double spacing);
  /// (runs, components)
  Matrix<double> operator()(ConstView x, double spacing);

 private:
  const TrainingSet& data_;
  std::shared_ptr<const Member> member_;
  BasisEvaluator basis_;
  bool moves_;
  Matrix<double> directions_;
  std::optional<double> spacing_;  ///< Of those.
};

}  // namespace ifc
