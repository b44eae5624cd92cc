#pragma once

#include <cstddef>
#include <memory>

#include "ifc/dataset.hpp"
#include "ifc/model.hpp"
#include "ifc/options.hpp"

namespace ifc {

struct Progress {
  std::size_t iteration = 0;
  double fraction = 0;  ///< Of the most work that the fit may take, from 0 to 1.
  double loss = 0;
};

/// A resumable fit. Stop calling step() to cancel it.
class Trainer {
 public:
  /// Checks the dataset and the options, and sets up the memory. Keeps no reference to `dataset`.
  explicit Trainer(const Dataset& dataset, const TrainOptions& options = {});
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// One iteration. Returns false once the fit has ended. It makes no heap allocation, except once
  /// in a default fit that goes on to train its neural ODE, to set that up.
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
