#include "fit/paper/plain_fit.hpp"

#include <utility>

#include "fit/paper/leading_scores.hpp"
#include "fit/paper/neural_variance.hpp"

namespace ifc {

PlainFit::PlainFit(const TrainingSet& data, const TrainOptions& options)
    : PlainFit(data, std::make_unique<CollapsedLoss>(data, options.rank), options) {}

PlainFit::PlainFit(const TrainingSet& data, std::unique_ptr<CollapsedLoss> loss,
                   const TrainOptions& options)
    : LbfgsFit(loss->layout().count, options.iterations), data_(data), loss_(std::move(loss)) {
  Random random(options.seed);
  optimiser_.start(loss_->initial_parameters(random));
}

bool PlainFit::step() {
  iterate(*loss_);
  return running();
}

NeuralModel PlainFit::model() {
  NeuralParts parts = loss_->parts(optimiser_.parameters());
  const std::size_t kept = significant_components(data_, data_.components);
  parts.mean = Matrix<double>(parts.mean.view().col_range(0, kept));
  return {std::move(parts), {Matrix<float>(data_.basis_view().row_range(0, kept))}};
}

NeuralParts PlainFit::given(const TrainingSet& runs) {
  CollapsedLoss loss(runs, loss_->latent().rank());
  loss.refine(optimiser_.parameters());
  return conditioned(loss.parts(optimiser_.parameters()), runs);
}

std::unique_ptr<NeuralFit> make_plain_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<PlainFit>(data, options);
}

}  // namespace ifc
