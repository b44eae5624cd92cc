#include "fit/paper/component_predictor.hpp"

#include "numerics/dense.hpp"

namespace ifc {

ComponentPredictor::ComponentPredictor(const TrainingSet& data, const NeuralModel& model)
    : data_(data),
      member_(make_neural_member(model.parts)),
      basis_(model.basis),
      moves_(model.basis.motion) {}

const Matrix<double>& ComponentPredictor::directions(double spacing) {
  const ConstFloatView rows = basis_.at(spacing);
  if (spacing_ && (spacing_ == spacing || !moves_)) return directions_;
  spacing_ = spacing;
  const double share = 1 / static_cast<double>(data_.outputs);
  return directions_ = Matrix<double>(
             product(rows, data_.basis_view(), {.transpose_b = true, .alpha = share}).view());
}

Matrix<double> ComponentPredictor::operator()(ConstView x, double spacing) {
  Matrix<double> scores(x.rows, directions(spacing).rows());
  member_->evaluator(x.rows)->add_mean(x, spacing, 1, scores);
  return product(scores, directions_);
}

}  // namespace ifc
