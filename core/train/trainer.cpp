#include <algorithm>
#include <utility>

#include "ifc/train.hpp"
#include "model/model_parts.hpp"
#include "train/departure.hpp"
#include "train/input_drift.hpp"
#include "train/paper/fits.hpp"
#include "train/staged/gpode_fit.hpp"
#include "train/study_info.hpp"
#include "train/training_errors.hpp"

namespace ifc {
namespace {

/// Null for the default model.
std::unique_ptr<Fit> make_paper_fit(const TrainingSet& data, const TrainOptions& options) {
  switch (options.model) {
    case ModelKind::gpode_plain:
      return make_plain_fit(data, options);
    case ModelKind::ode2:
      return make_ode2_fit(data, options);
    case ModelKind::gpode_svi:
      return make_svi_fit(data, options);
    case ModelKind::gpode:
      break;
  }
  return nullptr;
}

TrainingSet prepare_for(const Dataset& dataset, const TrainOptions& options) {
  TrainingSet data = prepare(dataset, options.executor, options.model);
  if (options.model == ModelKind::gpode && options.ingredients.aligned_inputs) align_inputs(data);
  return data;
}

TrainOptions options_for_default(TrainOptions options) {
  if (options.model != ModelKind::gpode) {
    options.iterations = 0;
    options.ingredients.neural_ode = false;
  }
  return options;
}

}  // namespace

/// Every kind fits the default model first, because its band is built on the default's.
class Trainer::State {
 public:
  State(const Dataset& dataset, const TrainOptions& options)
      : info_(describe_study(dataset, options)),
        data_(prepare_for(dataset, options)),
        default_(data_, options_for_default(options)),
        paper_(make_paper_fit(data_, options)) {
    for (std::size_t i = 0; i < data_.inputs; ++i) {
      info_.inputs[i].low = data_.input_ranges[i].low;
      info_.inputs[i].high = data_.input_ranges[i].high;
    }
    const std::vector<double>& power = data_.scaling.power;
    const bool settles = std::all_of(power.begin(), power.end(), [](double p) { return p == 0; });
    info_.has_limit = settles && data_.levels.size() > 1;
    if (!settles) {
      info_.training.warnings.emplace_back(
          "the size of the fields changes more than twofold with the mesh and does not settle, so "
          "the model has no converged limit");
    }
  }

  bool step() { return default_.step() || (paper_ && paper_->step()); }
  [[nodiscard]] Progress progress() const { return chosen().progress(); }

  Model model() {
    GpodeResult result = default_.result();
    auto parts = std::make_shared<ModelParts>(
        ModelParts{info_, data_.scaling, std::move(result.surrogate), std::move(result.band)});
    if (paper_) {
      std::shared_ptr<const Surrogate> own = paper_->surrogate();
      parts->band.spacings.push_back(measure_departure(*own, *parts->surrogate, data_));
      parts->surrogate = std::move(own);
    }
    ModelInfo& info = parts->info;
    info.grid = data_.grid;
    info.levels = training_errors(*parts->surrogate, data_);
    if (!paper_ && !result.has_network) info.rank = 0;
    if (info.has_limit) info.order = result.order;
    info.training.stop_reason = chosen().stop_reason();
    info.training.iterations = progress().iteration;
    info.training.loss = progress().loss;
    return Model(std::move(parts));
  }

 private:
  [[nodiscard]] const Fit& chosen() const {
    return paper_ ? *paper_ : static_cast<const Fit&>(default_);
  }

  ModelInfo info_;
  TrainingSet data_;
  GpodeFit default_;
  std::unique_ptr<Fit> paper_;
};

Trainer::Trainer(const Dataset& dataset, const TrainOptions& options)
    : state_(std::make_unique<State>(dataset, options)) {}
Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

bool Trainer::step() { return state_->step(); }
Progress Trainer::progress() const { return state_->progress(); }
Model Trainer::model() { return state_->model(); }

Model train(const Dataset& dataset, const TrainOptions& options) {
  Trainer trainer(dataset, options);
  while (trainer.step()) {
  }
  return trainer.model();
}

}  // namespace ifc
