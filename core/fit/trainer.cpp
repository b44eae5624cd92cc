#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/match_names.hpp"
#include "fit/blend/blend_fit.hpp"
#include "fit/paper/paper_fit.hpp"
#include "fit/screen/failed_runs.hpp"
#include "fit/study/learned_study.hpp"
#include "fit/study_info.hpp"
#include "fit/training_errors.hpp"
#include "fit/wall_depths.hpp"
#include "ifc/train.hpp"
#include "model/model_parts.hpp"

namespace ifc {
namespace {

std::unique_ptr<Fit> make_fit(std::span<const TrainingSet> parts, const TrainOptions& options) {
  if (options.model != ModelKind::gpode) return make_paper_fit(parts.front(), options);
  return std::make_unique<BlendFit>(parts, options);
}

/// Such as "p", "p to T" or "outputs 3 to 5".
std::string part_name(const Names& channels, std::size_t nodes, const TrainingSet& part) {
  const std::size_t last = part.first_output + part.outputs - 1;
  if (part.outputs < nodes) {
    if (part.outputs == 1) return message("output ", last + 1);
    return message("outputs ", part.first_output + 1, " to ", last + 1);
  }
  const std::string& first = channels[part.first_output / nodes];
  return part.channels == 1 ? first : message(first, " to ", channels[last / nodes]);
}

/// The slowest part sets the order, and there is a limit only if every part has one.
void record_choices(std::span<const FitResult> results, std::span<const TrainingSet> parts,
                    const Names& learned, ModelInfo& info) {
  for (std::size_t k = 0; k < results.size(); ++k) {
    const FitResult& result = results[k];
    info.rank = std::max(info.rank, result.rank);
    const std::vector<double>& power = parts[k].field_scale.power;
    info.has_limit = info.has_limit && result.has_limit &&
                     std::all_of(power.begin(), power.end(), [](double p) { return p == 0; });
    if (result.order) info.order = std::min(*result.order, info.order.value_or(*result.order));
    const std::string prefix =
        parts.size() > 1 ? part_name(learned, info.grid.nodes(), parts[k]) + ": " : "";
    const std::vector<double>& units = parts[k].field_scale.unit;
    const bool is_fixed =
        std::all_of(units.begin(), units.end(), [](double unit) { return unit == 0; });
    for (const std::string& phrase :
         is_fixed&& parts.size() > 1 ? Names{"the same in every run"} : result.made_of) {
      info.made_of.push_back(prefix + phrase);
    }
  }
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel >= info.channels.size()) break;
    Names components;
    for (const std::size_t channel : derived.components)
      components.push_back(info.channels[channel]);
    const bool is_vector = derived.normals == components.size();
    info.made_of.push_back(message(derived.name, ": the ",
                                   is_vector ? "magnitude" : "von Mises value", " of ",
                                   listed(components)));
  }
  if (info.changes_shape()) info.made_of.emplace_back("a shape that follows the inputs");
  if (!info.has_limit) {
    info.order.reset();
    info.training.warnings.emplace_back(
        "the fields do not settle as the mesh is refined, so the model has no converged limit");
  }
  info.has_limit = info.has_limit && info.levels.size() > 1;
}

/// The fit of where a mesh's points lie.
class ShapeFit {
 public:
  ShapeFit(const Dataset& shapes, const TrainOptions& options)
      : options_(for_positions(options)),
        study_(prepare(shapes, options_)),
        fit_(study_.parts, options_) {}

  bool step() { return fit_.step(); }
  [[nodiscard]] double fraction() const { return fit_.progress().fraction; }
  [[nodiscard]] std::shared_ptr<const ShapeModel> model() {
    FitResult result = std::move(fit_.result().front());
    return std::make_shared<ShapeModel>(ShapeModel{
        study_.parts.front().encoding, {std::move(result.posterior), std::move(result.decoding)}});
  }

 private:
  /// Positions are smooth in the inputs, and have no size apart from their origin.
  static TrainOptions for_positions(const TrainOptions& options) {
    TrainOptions own{.seed = options.seed, .fast = options.fast, .executor = options.executor};
    own.ingredients.neural_ode = own.ingredients.size_and_shape = own.ingredients.aligned_inputs =
        false;
    return own;
  }

  TrainOptions options_;
  PreparedStudy study_;
  BlendFit fit_;
};

}  // namespace

class Trainer::State {
 public:
  State(const Dataset& given, const TrainOptions& options) : info_(describe_study(given, options)) {
    const LearnedStudy learned(given, options.executor);
    const Dataset& dataset = learned.fields();
    learned_channels_ = dataset.channels;
    info_.derived = learned.derived();
    info_.shape_extent = learned.shape_extent();
    if (const auto& shapes = learned.shapes()) shape_fit_.emplace(*shapes, options);
    auto [study, failed] = prepare_sound_runs(dataset, options);
    study_ = std::move(study);
    fit_ = make_fit(study_.parts, options);
    for (std::string& warning : warn_of_failed_runs(given, learned.given_runs(failed))) {
      info_.training.warnings.push_back(std::move(warning));
    }
    if (options.model == ModelKind::gpode && options.ingredients.matched_walls) {
      wall_inputs_ = wall_trial_inputs(dataset, study_);
    }
    if (study_.centering != dataset.centering) {
      info_.centering = study_.centering;
      info_.training.warnings.emplace_back(
          "the grids line up far better as cell centres, and are read so; set \"centering\" to say "
          "which they are");
    }
    info_.grid = std::move(study_.grid);
    for (std::size_t i = 0; i < info_.inputs.size(); ++i) {
      info_.inputs[i].low = study_.parts.front().input_ranges[i].low;
      info_.inputs[i].high = study_.parts.front().input_ranges[i].high;
    }
  }

  bool step() { return (shape_fit_ && shape_fit_->step()) || fit_->step(); }

  [[nodiscard]] Progress progress() const {
    Progress progress = fit_->progress();
    if (!shape_fit_) return progress;
    const auto parts = static_cast<double>(study_.parts.size());
    progress.fraction = (shape_fit_->fraction() + parts * progress.fraction) / (1 + parts);
    return progress;
  }

  Model model() {
    std::vector<FitResult> results = fit_->result();
    auto model = std::make_shared<ModelParts>(ModelParts{info_, study_.parts.front().encoding});
    ModelInfo& info = model->info;
    info.levels = training_errors(results, study_.parts, info);
    record_choices(results, study_.parts, learned_channels_, info);
    info.training.stop_reason = fit_->stop_reason();
    info.training.iterations = progress().iteration;
    info.training.loss = progress().loss;
    for (FitResult& result : results) {
      model->outputs.push_back({std::move(result.posterior), std::move(result.decoding)});
    }
    model->transforms = Transforms::stated_by(info);
    if (shape_fit_) model->shape = shape_fit_->model();
    if (!wall_inputs_.empty()) fit_wall_depths(wall_inputs_, model);
    return Model(std::move(model));
  }

 private:
  ModelInfo info_;
  PreparedStudy study_;
  Names learned_channels_;
  std::unique_ptr<Fit> fit_;
  std::optional<ShapeFit> shape_fit_;
  std::vector<double> wall_inputs_;  ///< Empty unless nodes may be matched by their index.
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
