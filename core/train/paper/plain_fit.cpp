#include "train/paper/plain_fit.hpp"

#include <utility>

#include "train/paper/fits.hpp"

namespace ifc {

PlainFit::PlainFit(const TrainingSet& data, const TrainOptions& options)
    : PlainFit(std::make_unique<CollapsedLoss>(data, options.rank), options) {}

PlainFit::PlainFit(std::unique_ptr<CollapsedLoss> loss, const TrainOptions& options)
    : LbfgsFit(loss->layout().count, iteration_limit(options, 100, 300)), loss_(std::move(loss)) {
  Random random(options.seed);
  optimiser_.start(loss_->initial_parameters(random));
}

bool PlainFit::step() {
  iterate(*loss_);
  return running();
}

std::shared_ptr<const Surrogate> PlainFit::surrogate() {
  return make_gp_basis(loss_->parts(optimiser_.parameters()));
}

std::shared_ptr<const Surrogate> PlainFit::surrogate_given(const TrainingSet& data) {
  CollapsedLoss loss(data, loss_->latent().rank());
  loss.refine(optimiser_.parameters());
  return make_gp_basis(loss.parts(optimiser_.parameters()));
}

std::unique_ptr<Fit> make_plain_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<PlainFit>(data, options);
}

}  // namespace ifc
