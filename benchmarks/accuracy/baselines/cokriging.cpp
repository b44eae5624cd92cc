#include "baselines/cokriging.hpp"

#include "baselines/algebra.hpp"
#include "baselines/gaussian_process.hpp"
#include "baselines/runs.hpp"

namespace ifc::baselines {
namespace {

struct KrigingStage {
  double rho;
  GaussianProcess correction;
};

Matrix<> predict_stages(const std::vector<KrigingStage>& stages, ConstView x) {
  Matrix<> y = stages.front().correction.predict(x);
  for (const KrigingStage& stage : std::span(stages).subspan(1)) {
    kernels::combine(stage.rho, y.values(), 1, stage.correction.predict(x).values(), y.values());
  }
  return y;
}

}  // namespace

Predictor fit_cokriging(const Dataset& dataset) {
  Study study(dataset, Grids::finest);
  std::vector<KrigingStage> stages;
  for (Runs& level : study.levels) {
    double rho = 0;
    if (!stages.empty()) {
      const Matrix<> below = predict_stages(stages, level.x);
      const double size = sum_of_squares(below);
      if (size > 0) rho = kernels::dot(below.values(), level.y.values()) / size;
      kernels::axpy(-rho, below.values(), level.y.values());
    }
    stages.push_back({rho, GaussianProcess::fit(level.x, std::move(level.y))});
  }
  return study.predictor(
      [stages = std::move(stages)](ConstView x) { return predict_stages(stages, x); });
}

Predictor fit_fine_gp(const Dataset& dataset) {
  const Study study(dataset, Grids::own);
  const Runs& finest = study.levels.back();
  return study.predictor([process = GaussianProcess::fit(finest.x, finest.y)](ConstView x) {
    return process.predict(x);
  });
}

}  // namespace ifc::baselines
