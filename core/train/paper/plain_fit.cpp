#include <utility>

#include "train/paper/collapsed_loss.hpp"
#include "train/paper/fits.hpp"
#include "train/paper/lbfgs_fit.hpp"

namespace ifc {
namespace {

class PlainFit : public LbfgsFit {
 public:
  PlainFit(std::unique_ptr<CollapsedLoss> loss, const TrainOptions& options)
      : LbfgsFit(loss->layout().count, iteration_limit(options, 100, 300)), loss_(std::move(loss)) {
    Random random(options.seed);
    optimiser_.start(loss_->initial_parameters(random));
  }

  bool step() override {
    iterate(*loss_);
    return running();
  }

  [[nodiscard]] std::shared_ptr<const Surrogate> surrogate() override {
    return make_gp_basis(loss_->parts(optimiser_.parameters()));
  }

 private:
  std::unique_ptr<CollapsedLoss> loss_;
};

}  // namespace

std::unique_ptr<Fit> make_plain_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<PlainFit>(std::make_unique<CollapsedLoss>(data, options.rank), options);
}

}  // namespace ifc
