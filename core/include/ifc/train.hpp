#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "ifc/dataset.hpp"
#include "ifc/model.hpp"
#include "ifc/parallel.hpp"

namespace ifc {

/// The default model's additions to the paper's, each of which can be left out to see what it buys.
struct Ingredients {
  bool neural_ode = true;        ///< The latent neural ODE is blended in where it helps.
  bool learned_features = true;  ///< The coarser stage's field and step serve as features.
  bool regression = true;        ///< Multiples of them are the prior mean of the next step.
  bool carried_error = true;     ///< A stage corrects the coarser one where that was unsure.
  bool warped_inputs = true;     ///< Each input bends towards a logarithmic scale.
  bool fine_scale = true;        ///< The kernel has a second, shorter length scale.
  bool aligned_inputs = true;    ///< An input whose meaning drifts with the mesh is corrected.
  bool fitted_order = true;      ///< The order of convergence is fitted, and not taken to be 2.
};

struct TrainOptions {
  ModelKind model = ModelKind::gpode;
  /// K, the number of latent functions.
  std::size_t rank = 20;
  /// A seed gives the same model at any thread count.
  std::uint64_t seed = 0;
  /// Gives up some accuracy for a much quicker fit.
  bool fast = false;
  /// The most optimiser iterations; zero lets the model choose.
  std::size_t iterations = 0;
  /// Lends threads to the fit. It must outlive the Trainer.
  Executor* executor = nullptr;
  Ingredients ingredients = {};
};

struct Progress {
  std::size_t iteration = 0;
  double fraction = 0;  ///< Of the most work that the fit may take, from 0 to 1.
  double loss = 0;
};

/// A resumable fit. Stop calling step() to cancel it.
class Trainer {
 public:
  /// Checks the dataset and the options, and sets up all memory. Keeps no reference to `dataset`.
  explicit Trainer(const Dataset& dataset, const TrainOptions& options = {});
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// One iteration, without heap allocation. Returns false once the fit has ended.
  bool step();
  [[nodiscard]] Progress progress() const;

  /// The model as it stands. Training may go on afterwards, and is not affected.
  [[nodiscard]] Model model();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Steps a Trainer to its end.
Model train(const Dataset& dataset, const TrainOptions& options = {});

/// About the most bytes that a fit will hold at once, the dataset included.
std::size_t estimate_training_memory(const Dataset& dataset, const TrainOptions& options = {});

}  // namespace ifc
