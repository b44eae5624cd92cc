#include "fit/wall_depths.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/run_sample.hpp"
#include "ifc/model.hpp"

namespace ifc {
namespace {

constexpr std::size_t kDeepest = 8;
/// Shares of the squared error: what all the walls must remove, and what any one must.
constexpr double kLeastGain = 0.5;
constexpr double kLeastWallGain = 0.05;

double cells_of(std::size_t length, Centering centering) {
  return static_cast<double>(length) - (centering == Centering::cell ? 0 : 1);
}

/// The model's last few levels, of which the last but one is held out.
class LevelTrial {
 public:
  LevelTrial(const Model& model, std::span<const double> x) : info_(model.info()) {
    const FidelityScale& scale = model.parts().encoding.fidelity;
    Workspace workspace(model, 1);
    for (const LevelInfo& level :
         std::span(info_.levels).last(std::min<std::size_t>(info_.levels.size(), 4))) {
      spacings_.push_back(scale.spacing(level.label) / scale.spacing(info_.finest_label()));
      Eigen::MatrixXd& fields = fields_.emplace_back(
          info_.grid.nodes(), x.size() / info_.inputs.size() * info_.channel_count());
      workspace.predict(x, level.label, std::span(fields.data(), fields.size()));
      // The trial is linear in the fields, so sums of a few runs serve as well as each of them.
      const auto channels = static_cast<Eigen::Index>(info_.channel_count());
      for (Eigen::Index runs = fields.cols() / channels; runs >= 8; runs /= 2) {
        const Eigen::Index half = runs / 2 * channels;
        fields = (fields.leftCols(half) + fields.rightCols(half)).eval();
      }
    }
    // Each channel counts alike, whatever its units.
    const auto channels = static_cast<Eigen::Index>(info_.channel_count());
    for (Eigen::Index c = 0; c < channels; ++c) {
      const auto own = Eigen::seq(c, Eigen::last, channels);
      const Eigen::MatrixXd steps = (fields_.back() - fields_[fields_.size() - 3])(Eigen::all, own);
      const double size = steps.stableNorm();
      for (Eigen::MatrixXd& fields : fields_) fields(Eigen::all, own) *= size > 0 ? 1 / size : 0;
    }
    held_spacing_ = spacings_[spacings_.size() - 2];
    held_ = std::move(fields_[fields_.size() - 2]);
    spacings_.erase(spacings_.end() - 2);
    fields_.erase(fields_.end() - 2);
    for (const std::size_t length : info_.grid.shape) {
      const double cells = cells_of(length, info_.centering);
      grid_.shape.push_back(static_cast<std::size_t>(
          std::lround(cells / held_spacing_ + static_cast<double>(length) - cells)));
    }
  }

  struct Gains {
    double total = 0;  ///< The squared error by position, with the best weight on each neighbour.
    /// For each wall and index, what matching by index takes off it.
    std::array<std::array<double, kDeepest + 1>, 6> saved = {};
  };

  [[nodiscard]] Gains gains() const {
    const WallMatching unmatched = matching({});
    Eigen::MatrixXd misses(held_.cols(), grid_.nodes()), steps = misses, truths = misses;
    for (Eigen::Index node = 0; node < misses.cols(); ++node) {
      const auto value = [&](const Eigen::MatrixXd& fields) {
        return values(unmatched, fields, 1, node);
      };
      const Eigen::VectorXd finest = value(fields_.back());
      truths.col(node) = value(held_);
      misses.col(node) = truths.col(node) - finest;
      steps.col(node) = value(fields_[fields_.size() - 2]) - finest;
    }
    misses -= steps * (misses.cwiseProduct(steps).sum() / steps.squaredNorm());

    Gains result{misses.squaredNorm()};
    for (std::size_t wall = 0; wall < 2 * grid_.shape.size(); ++wall) {
      WallMatching::Depths depths{};
      // The zone stays within its own half of the coarsest grid in the trial.
      depths[wall] = std::min<double>(
          kDeepest, std::floor(cells_of(info_.grid.shape[wall / 2], info_.centering) /
                               spacings_.front() / 2));
      const WallMatching matched = matching(depths);
      for (Eigen::Index node = 0; node < misses.cols(); ++node) {
        const double index = std::round(matched.index_from(wall, position(node), held_spacing_));
        if (!(index >= 0 && index <= depths[wall])) continue;
        Eigen::VectorXd miss = truths.col(node);
        for (std::size_t t = 0; t < fields_.size(); ++t) {
          miss -= lagrange_weight(spacings_, t, held_spacing_) *
                  values(matched, fields_[t], spacings_[t], node);
        }
        result.saved[wall][static_cast<std::size_t>(index)] +=
            misses.col(node).squaredNorm() - miss.squaredNorm();
      }
    }
    return result;
  }

 private:
  [[nodiscard]] WallMatching matching(const WallMatching::Depths& depths) const {
    return {info_.grid.shape, info_.centering, depths};
  }
  [[nodiscard]] Position position(Eigen::Index node) const {
    return node_position(grid_, static_cast<std::size_t>(node), info_.centering);
  }
  [[nodiscard]] Eigen::VectorXd values(const WallMatching& matching, const Eigen::MatrixXd& fields,
                                       double spacing, Eigen::Index node) const {
    const WallMatching::Stencil stencil = matching.stencil(spacing, position(node), held_spacing_);
    return Eigen::VectorXd::NullaryExpr(
        fields.cols(), [&](Eigen::Index k) { return stencil.apply(&fields(0, k)); });
  }

  const ModelInfo& info_;
  std::vector<double> spacings_;
  std::vector<Eigen::MatrixXd> fields_;  ///< (nodes, runs times channels)
  double held_spacing_ = 1;
  Eigen::MatrixXd held_;
  Grid grid_;  ///< Of the held-out level.
};

void shrink_doubt_between_levels(double share, ModelParts& model) {
  const double finest = model.encoding.fidelity.spacing(model.info.finest_label());
  for (OutputPart& part : model.outputs) {
    for (Posterior::Term& term : part.posterior.terms) {
      Matrix<double>& knots = term.gain.knots;
      for (std::size_t k = 0; !term.member && k < knots.rows(); ++k) {
        if (knots(k, 0) > finest && knots(k, 0) < 1) knots(k, 1) *= share;
      }
    }
  }
}

bool refines_evenly(const Dataset& dataset, const PreparedStudy& study) {
  const FidelityScale& scale = study.parts.front().encoding.fidelity;
  const Grid& finest = study.grid;
  const double finest_spacing = study.parts.front().finest_spacing();
  const auto is_even = [&](const Level& level) {
    if (level.grid.unstructured() || level.grid.shape.size() != finest.shape.size()) return false;
    for (std::size_t axis = 0; axis < finest.shape.size(); ++axis) {
      const double expected = cells_of(finest.shape[axis], study.centering) * finest_spacing /
                              scale.spacing(level.label);
      if (expected < 2 ||
          std::abs(cells_of(level.grid.shape[axis], study.centering) - expected) > 1)
        return false;
    }
    return true;
  };
  return !finest.shape.empty() &&
         std::all_of(dataset.levels.begin(), dataset.levels.end(), is_even);
}

}  // namespace

std::vector<double> wall_trial_inputs(const Dataset& dataset, const PreparedStudy& study) {
  constexpr std::size_t kMostValues = std::size_t{1} << 20U;
  const TrainingSet& design = study.parts.front();
  const std::size_t levels = design.levels.size();
  if (levels < 3 || levels != design.tiers.size() || !refines_evenly(dataset, study)) return {};
  std::vector<std::size_t> rows = design_runs(design);
  const std::size_t outputs = dataset.channel_count() * study.grid.nodes();
  rows.resize(std::min(rows.size(), std::clamp<std::size_t>(kMostValues / outputs, 2, 16)));
  std::vector<double> x;
  for (const std::size_t row : rows) {
    const std::span<const double> own = inputs_of(dataset, study.runs[row]);
    x.insert(x.end(), own.begin(), own.end());
  }
  return x;
}

void fit_wall_depths(std::span<const double> x, const std::shared_ptr<ModelParts>& model) {
  const Model so_far(model);
  const LevelTrial::Gains gains = LevelTrial(so_far, x).gains();
  WallMatching::Depths depths{};
  double saved = 0;
  for (std::size_t wall = 0; wall < depths.size(); ++wall) {
    std::array<double, kDeepest + 1> sums{};
    std::partial_sum(gains.saved[wall].begin(), gains.saved[wall].end(), sums.begin());
    const auto best = std::max_element(sums.begin() + 1, sums.end());
    if (!(*best > kLeastWallGain * gains.total)) continue;
    depths[wall] = static_cast<double>(best - sums.begin());
    saved += *best;
  }
  if (!(saved > kLeastGain * gains.total)) return;
  auto& transforms = model->transforms.list;
  transforms.insert(transforms.begin(), make_walls(model->info, model->encoding, depths));
  model->info.made_of.insert(model->info.made_of.end() - 1,
                             "between the levels, nodes near a wall matched by their index");
  // The depths were chosen on the level that measured their gain.
  shrink_doubt_between_levels(std::sqrt(std::max(1 - saved / gains.total, 0.1)), *model);
}

}  // namespace ifc
