#include <algorithm>
#include <utility>

#include "ifc/train.hpp"
#include "model/model_parts.hpp"
#include "train/paper/paper_fit.hpp"
#include "train/staged/blend_fit.hpp"
#include "train/study_info.hpp"
#include "train/training_errors.hpp"

namespace ifc {
namespace {

std::unique_ptr<Fit> make_fit(const TrainingSet& data, const TrainOptions& options) {
  if (options.model != ModelKind::gpode) return make_paper_fit(data, options);
  return std::make_unique<BlendFit>(data, options);
}

}  // namespace

class Trainer::State {
 public:
  State(const Dataset& dataset, const TrainOptions& options)
      : info_(describe_study(dataset, options)),
        data_(prepare(dataset, options)),
        fit_(make_fit(data_, options)) {
    for (std::size_t i = 0; i < data_.inputs; ++i) {
      info_.inputs[i].low = data_.input_ranges[i].low;
      info_.inputs[i].high = data_.input_ranges[i].high;
    }
    const std::vector<double>& power = data_.field_scale.power;
    const bool settles = std::all_of(power.begin(), power.end(), [](double p) { return p == 0; });
    info_.has_limit = settles && data_.levels.size() > 1;
    if (!settles) {
      info_.training.warnings.emplace_back(
          "the size of the fields changes more than twofold with the mesh and does not settle, so "
          "the model has no converged limit");
    }
  }

  bool step() { return fit_->step(); }
  [[nodiscard]] Progress progress() const { return fit_->progress(); }

  Model model() {
    FitResult result = fit_->result();
    ModelInfo info = info_;
    info.grid = data_.grid;
    info.levels = training_errors(result, data_);
    info.rank = result.rank;
    info.made_of = std::move(result.made_of);
    if (info.has_limit) info.order = result.order;
    info.training.stop_reason = fit_->stop_reason();
    info.training.iterations = progress().iteration;
    info.training.loss = progress().loss;
    return Model(std::make_shared<ModelParts>(ModelParts{
        std::move(info), data_.encoding, std::move(result.posterior), std::move(result.decoding)}));
  }

 private:
  ModelInfo info_;
  TrainingSet data_;
  std::unique_ptr<Fit> fit_;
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
