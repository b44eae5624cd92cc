#include "fit/alignment/registration.hpp"

#include <algorithm>
#include <cmath>

#include "fit/alignment/map_stiffness.hpp"
#include "fit/alignment/stage_images.hpp"
#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

// Limits on the work, for one, two and three axes.
constexpr std::array<std::size_t, 3> kMaxRuns{160, 100, 80};
constexpr std::array<std::size_t, 3> kMaxImageIntervals{1024, 96, 32};
constexpr std::array<double, 3> kMaxMapIntervals{24, 6, 3};

/// From rows of (axes, coefficients) to columns of (coefficients, axes), and back.
Matrix<double> as_columns(ConstView maps, std::size_t axes) {
  const Matrix<double> columns = transposed(maps);
  const std::size_t count = maps.cols / axes;
  Runs order(maps.cols);
  for (std::size_t j = 0; j < order.size(); ++j) order[j] = j % axes * count + j / axes;
  return gather_rows(columns, order);
}

Matrix<double> as_rows(ConstView maps, std::size_t axes) {
  const std::size_t count = maps.rows / axes;
  Runs order(maps.rows);
  for (std::size_t j = 0; j < order.size(); ++j) order[j] = j % count * axes + j / count;
  return transposed(gather_rows(maps, order));
}

/// The posterior mean of the part of the prior that goes with the spacing alone.
Matrix<double> level_change(const RunPrior& prior, const TrainingSet& design, const Runs& runs) {
  const RunPrior of_levels{.step_offset = prior.step_offset,
                           .step_correlation = prior.step_correlation};
  return product(of_levels.between(design, {runs.data(), 1}, runs), prior.precision(design, runs));
}

}  // namespace

Lattice reference_box(const Raster& raster, const Lattice& map, ConstView maps) {
  // No run that is worth aligning shares less than this with the others.
  constexpr double kFurthest = 1, kMargin = 0.03;
  Lattice box{map.axes};
  InverseMap inverse(map, inverse_detail(map, 0));
  for (std::size_t n = 0; n < maps.rows; ++n) {
    Matrix<float> own(ConstView{maps.row(n), map.axes, map.coefficients()});
    inverse.solve(own);
    for (std::size_t k = 0; k < map.axes; ++k) {
      if (!raster.moves_along(k)) continue;
      const std::span<const float> solved = row_span(inverse.solved(), k);
      const auto [low, high] = std::minmax_element(solved.begin(), solved.end());
      box.low[k] = std::clamp(*low - kMargin, -kFurthest, box.low[k]);
      box.high[k] = std::clamp(*high + kMargin, box.high[k], 1 + kFurthest);
    }
  }
  return box;
}

struct Registration::Stage {
  double blur;   ///< As a share of the box.
  double trend;  ///< From 0 to 1: how freely the aligned fields may follow the inputs.
  double bend;   ///< How freely the maps may be curved in the inputs.
};

Registration::Registration(const TrainingSet& design, const Raster& raster, std::size_t channels,
                           double logarithm_unit, Executor* executor)
    : design_(design),
      raster_(raster),
      logarithm_unit_(logarithm_unit),
      executor_(executor),
      runs_(sampled_runs(design, kMaxRuns[raster.lattice.axes - 1])),
      completion_(design, runs_),
      image_(raster.lattice.with_at_most(kMaxImageIntervals[raster.lattice.axes - 1])),
      to_image_(blur_factors(raster.lattice, image_, 0), 1),
      images_(channels * runs_.size(), image_.knots()),
      map_(image_.with_intervals(1)),
      maps_(runs_.size(), map_.axes * map_.coefficients()) {
  // Runs that barely overlap must first find each other, whatever the path. Later, a map that is
  // smooth in the inputs keeps the noise of the meshes out of it.
  constexpr std::array<Stage, 7> kStages{{{0.15, 0, 10},
                                          {0.15, 0, 20},
                                          {0.07, 0, 20},
                                          {0.035, 0, 1},
                                          {0.015, 0.3, 1},
                                          {0, 1, 1},
                                          {0, 1, 1}}};
  for (const Stage& stage : kStages) {
    steps.once([=, this] { begin(stage); });
    steps.repeat([this] { return optimiser_.value().step(objective_.value()); });
    steps.once([this] { end(); });
  }
}

std::size_t Registration::row_of(std::size_t run) const {
  const auto found = std::find(runs_.begin(), runs_.end(), run);
  return found == runs_.end() ? kNoRow : static_cast<std::size_t>(found - runs_.begin());
}

void Registration::set_image(std::size_t channel, std::size_t n, const float* knots) {
  to_image_.apply(knots, &images_(channel * runs_.size() + n, 0));
}

std::vector<float> Registration::importance(const Lattice& at) const {
  std::vector<float> sums(at.knots()), own(sums), spline(image_.coefficients());
  std::vector<double> scratch(3 * spline.size());
  for (std::size_t n = 0; logarithm_unit_ > 0 && n < runs_.size(); ++n) {
    image_.interpolate(&images_(n, 0), spline.data(), scratch);
    image_.sample(spline.data(),
                  mapped_knots(map_, Matrix<float>(maps_.view().row_range(n, 1)).data(), at),
                  own.data());
    for (std::size_t j = 0; j < own.size(); ++j) sums[j] += own[j];
  }
  const float top = *std::max_element(sums.begin(), sums.end());
  const double gain = kMagnitudePower * logarithm_unit_ / static_cast<double>(runs_.size());
  for (float& sum : sums)
    sum = static_cast<float>(std::max(std::exp(gain * (sum - top)), kLeastImportance));
  return sums;
}

void Registration::move_lattice(const Stage& stage) {
  Lattice moved = reference_box(raster_, map_, maps_);
  const double count = std::min(kMaxMapIntervals[map_.axes - 1], std::round(0.4 / stage.blur));
  for (std::size_t k = 0; k < map_.axes; ++k)
    moved.intervals[k] = raster_.moves_along(k) ? static_cast<std::size_t>(count) : 1;
  const Matrix<float> columns(
      transposed({maps_.data(), maps_.rows() * map_.axes, map_.coefficients()}).view());
  Matrix<float> rows(runs_.size(), moved.axes * moved.coefficients());
  Separable(refit_factors(map_, moved), columns.cols()).apply(columns.data(), rows.data());
  maps_ = Matrix<double>(rows.view());
  map_ = moved;
}

void Registration::begin(const Stage& stage) {
  move_lattice(stage);
  const RunPrior fields{.offset = 1e3,
                        .linear = 0.01 + 0.06 * stage.trend,
                        .rbf = 0.1 * stage.trend,
                        .step_offset = 3e-3,
                        .step_share = 0.01,
                        .nugget = stage.trend == 1 ? 1e-3 : 0.03};
  const RunPrior maps{.offset = 1e3,
                      .linear = 1,
                      .rbf = 0.3 * stage.bend,
                      .length = 1.2,
                      .step_offset = 10,
                      .step_share = 0.01,
                      .step_correlation = 0.9,
                      .nugget = 3e-3 * stage.bend};
  const Matrix<double> precision = centred(fields.precision(design_, runs_));
  const Matrix<double> walls = wall_stiffness(raster_, map_);
  MisalignmentTerms terms{
      .map = map_,
      .precision = scaled(static_cast<double>(runs_.size()) / trace(precision), precision),
      // The maps' mean is the identity, or they could all shrink a feature out of sight.
      .features = semidefinite_root(centred(maps.among(design_, runs_)), 1e-7),
      .stiffness = map_stiffness(raster_, map_, walls, stage.blur),
      .level_change = level_change(maps, design_, runs_),
      .level_stiffness = scaled(kLevelWallWeight, walls)};
  blur_images(image_, images_, stage.blur, terms);
  mask_images({raster_, image_, completion_, executor_}, maps_, stage.blur, terms);
  const std::vector<float> counts = importance(terms.compared);
  // Under a blur, small features help to find the large ones.
  for (std::size_t j = 0; j < counts.size() && stage.blur == 0; ++j) terms.weights[j] *= counts[j];
  const std::size_t count =
      objective_.emplace(std::move(terms), as_columns(maps_, map_.axes)).parameter_count();
  optimiser_
      .emplace(
          count,
          LbfgsOptions{.history = 6, .max_iterations = 25, .loss_tolerance = 3e-3, .window = 3})
      .start(std::vector<double>(count));
}

void Registration::end() {
  Misalignment& objective = objective_.value();
  maps_ = as_rows(objective.maps(optimiser_.value().parameters()), map_.axes);
  const Matrix<double> curvatures =
      as_rows({objective.curvatures().data(), maps_.cols(), 1}, map_.axes);
  influences_.assign(curvatures.values().begin(), curvatures.values().end());
  optimiser_.reset();
  objective_.reset();
}

}  // namespace ifc
