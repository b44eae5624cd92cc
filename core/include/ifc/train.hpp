#pragma once

#include <cstddef>
#include <memory>

#include "ifc/dataset.hpp"
#include "ifc/model.hpp"
#include "ifc/options.hpp"

namespace ifc {

struct SeriesModes;

struct Progress {
  std::size_t iteration = 0;
  double fraction = 0;  ///< Of the most work that the fit may take, from 0 to 1.
  double loss = 0;
};

/// A resumable fit. Stop calling step() to cancel it.
class Trainer {
 public:
  /// Checks the dataset and the options; all long work is left to step(). Move the dataset in, or
  /// share it, to save a copy. It is let go once the runs are prepared, unless they are series.
  explicit Trainer(Dataset dataset, const TrainOptions& options = {});
  explicit Trainer(std::shared_ptr<const Dataset> dataset, const TrainOptions& options = {});
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// One iteration of an optimiser, which makes no heap allocation, or one piece of the work around
  /// those. Returns false once the fit has ended. Throws an Error for shapes that do not
  /// correspond.
  bool step();
  [[nodiscard]] Progress progress() const;

  /// The model as it stands. Training may go on afterwards, and is not affected.
  [[nodiscard]] Model model();

 private:
  friend class Validator;
  Trainer(std::shared_ptr<const Dataset> dataset, const TrainOptions& options,
          const std::shared_ptr<const SeriesModes>& known);

  class State;
  std::unique_ptr<State> state_;
};

/// Shares a dataset that will outlive the Trainer.
inline std::shared_ptr<const Dataset> borrowed(const Dataset& dataset) {
  return {std::shared_ptr<void>(), &dataset};
}

/// Steps a Trainer to its end.
Model train(const Dataset& dataset, const TrainOptions& options = {});

/// About the most bytes that a fit will hold at once, the dataset included.
std::size_t estimate_training_memory(const Dataset& dataset, const TrainOptions& options = {});

}  // namespace ifc
