#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "fit/paper/neural_fit.hpp"

namespace ifc {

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
