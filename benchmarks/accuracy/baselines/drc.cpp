#include <algorithm>
#include <cmath>

#include "baselines/algebra.hpp"
#include "baselines/baselines.hpp"
#include "baselines/gaussian_process.hpp"
#include "baselines/runs.hpp"

namespace ifc::baselines {
namespace {

/// What one level adds to the level below: mean + scores basis.
struct ResidualStage {
  std::vector<double> mean;
  Matrix<> basis;
  GaussianProcess scores;
};

}  // namespace

Predictor fit_drc(const Dataset& dataset, const Settings& settings) {
  Study study(dataset, Grids::finest);
  study.require_nested("DRC");
  study.standardise();

  std::vector<ResidualStage> stages;
  Matrix<> scores_below(study.levels[0].x.rows(), 0);
  for (std::size_t t = 0; t < study.levels.size(); ++t) {
    const Runs& level = study.levels[t];
    const std::size_t runs = level.x.rows();
    Matrix<> residual = level.y;
    if (t > 0)
      kernels::axpy(-1, study.levels[t - 1].y.values().first(residual.size()), residual.values());
    std::vector<double> mean = centre_rows(residual);
    auto [scores, basis] = principal_components(residual, std::min(settings.rank, runs - 1));
    // Together the scores weigh as much as one input of the next level's kernel, at the start.
    const double size = std::sqrt(sum_of_squares(scores) / static_cast<double>(runs)) + 1e-150;
    scale(scores.values(), 1 / size);
    scale(basis.values(), size);
    const Matrix<> inputs = side_by_side(level.x, scores_below.view().row_range(0, runs));
    stages.push_back({std::move(mean), std::move(basis), GaussianProcess::fit(inputs, scores)});
    scores_below = std::move(scores);
  }

  return study.predictor([stages = std::move(stages)](ConstView x) {
    Matrix<> y(x.rows, stages[0].mean.size());
    Matrix<> scores(x.rows, 0);
    for (const ResidualStage& stage : stages) {
      scores = stage.scores.predict(side_by_side(x, scores));
      kernels::multiply(scores, stage.basis, y, {.beta = 1});
      add_to_rows(y, stage.mean);
    }
    return y;
  });
}

}  // namespace ifc::baselines
