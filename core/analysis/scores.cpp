#include "analysis/scores.hpp"

namespace ifc {

Scores::Scores(const ModelParts& model, std::size_t batch)
    : model_(model), x_(batch, model.info.inputs.size()) {
  for (const OutputPart& part : model.outputs) parts_.push_back({{part.posterior, batch}});
}

void Scores::ask(std::span<const double> x, double spacing) {
  spacing_ = spacing;
  asked_ = x_.view().row_range(0, x.size() / x_.cols());
  model_.encoding.scale_inputs(x, asked_);
  model_.encoding.drift.align(spacing, asked_);
  for (Part& part : parts_) part.means = part.variances = {};
}

ConstView Scores::means(std::size_t part) {
  Part& own = parts_[part];
  if (own.means.rows == 0) own.means = own.evaluator.mean(asked_, spacing_);
  return own.means;
}

ConstView Scores::variances(std::size_t part) {
  Part& own = parts_[part];
  if (own.variances.rows == 0)
    own.variances = own.evaluator.variances(asked_, spacing_, means(part));
  return own.variances;
}

Matrix<double> Scores::slopes(std::size_t part) {
  PosteriorEvaluator& evaluator = parts_[part].evaluator;
  Matrix<double> result(x_.cols(), evaluator.scores());
  evaluator.jacobian(asked_.row_range(0, 1), spacing_, result);
  for (std::size_t i = 0; i < result.rows(); ++i)
    kernels::scale(model_.encoding.slope(i, spacing_), result.row(i), result.row(i));
  return result;
}

std::vector<ChannelStretch> stretches_of(const ModelParts& model, std::size_t learned_channel) {
  const std::size_t nodes = model.info.grid.nodes();
  std::vector<ChannelStretch> stretches;
  for (std::size_t part = 0, first = 0; part < model.outputs.size(); ++part) {
    const FieldScale& scale = model.outputs[part].decoding.scale;
    for (std::size_t c = 0; c < scale.channels(); ++c, first += scale.nodes()) {
      if (first / nodes == learned_channel)
        stretches.push_back({part, c, first % nodes, scale.nodes()});
    }
  }
  return stretches;
}

}  // namespace ifc
