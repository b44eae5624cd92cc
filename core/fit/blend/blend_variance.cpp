#include "fit/blend/blend_variance.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "fit/run_sample.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

constexpr double kFloatRounding = 1e-13;
constexpr double kRunsForAnInput = 8;

double square_of(const Matrix<double>& rows) { return kernels::dot(rows.values(), rows.values()); }

Matrix<double> blend_errors(const Blend& blend, std::size_t t) {
  const std::vector<std::size_t> runs = left_out_runs(blend.plan().stages[t]);
  Matrix<double> sum(runs.size(), blend.data.components);
  for (const Candidate& candidate : blend.candidates) {
    if (candidate.weight > 0)
      kernels::axpy(candidate.weight, candidate.errors[t].values(), sum.values());
  }
  return divide_rows(sum, blend.scales_of(gather_rows(blend.data.scores_view(), runs)));
}

/// At each level, the second moments of the plausible candidates about the blend. Where the runs
/// leave something unseen, members that fit them equally well part ways.
std::vector<EigenMatrix> disagreement(const Blend& blend, ConstView x) {
  const std::vector<Matrix<double>> mean = blend.levels_at(x);
  const auto size = static_cast<Eigen::Index>(blend.data.components);
  std::vector<EigenMatrix> moments(mean.size(), EigenMatrix::Zero(size, size));
  // Of many runs, only the candidates in the blend have seen them all.
  const bool only_kept = blend.plan().stages.front().order.size() > StagePlan::kTrial.runs;
  for (std::size_t k = 0; k < blend.candidates.size(); ++k) {
    const double weight = only_kept ? blend.candidates[k].weight : blend.candidates[k].plausibility;
    if (weight == 0) continue;
    const std::vector<Matrix<double>> own = blend.levels_of(k, x);
    for (std::size_t t = 0; t < mean.size(); ++t) {
      const Matrix<double> gaps = to_matrix(as_eigen(own[t]) - as_eigen(mean[t]));
      const Matrix<double> part = second_moments(divide_rows(gaps, blend.scales_of(mean[t])));
      if (as_eigen(part).allFinite()) moments[t] += weight * as_eigen(part);
    }
  }
  return moments;
}

std::vector<double> mean_variances(StagedParts parts, ConstView x) {
  const std::vector<double> spacings = parts.curve.spacings;
  parts.curve.orders.assign(spacings.size(), 1);
  const auto member = make_staged_member(std::move(parts));
  const auto evaluator = member->evaluator(x.rows);
  std::vector<double> means;
  std::vector<double> variances(x.rows);
  for (const double spacing : spacings) {
    evaluator->variance(x, spacing, variances);
    means.push_back(std::reduce(variances.begin(), variances.end()) / static_cast<double>(x.rows));
  }
  return means;
}

}  // namespace

Regression& variance_carrier(const Blend& blend) {
  const bool relative = blend.is_relative();
  const Candidate* lead = &blend.candidates.front();
  for (const Candidate& candidate : blend.candidates) {
    if (candidate.source.set != blend.own().set || candidate.is_scaled() != relative) continue;
    if (lead->is_scaled() != relative ||
        std::pair(-candidate.weight, candidate.score) < std::pair(-lead->weight, lead->score))
      lead = &candidate;
  }
  Regression* carrier = nullptr;
  double most = -1;
  for (const auto* list : {&lead->log_sizes, &lead->fields}) {
    const double unit = list == &lead->log_sizes ? blend.targets().typical_size : 1;
    for (const auto& [regression, weight] : *list) {
      double square = 0;
      for (std::size_t t = regression->fit.last_start(); t < regression->fit.errors.size(); ++t) {
        const Matrix<double>& errors = regression->fit.errors[t].errors;
        square += weight * unit * unit * square_of(errors) / static_cast<double>(errors.rows());
      }
      if (carrier != nullptr && !(square > most)) continue;
      carrier = regression;
      most = square;
    }
  }
  return *carrier;
}

double left_out_square(const Blend& blend) {
  double sum = 0;
  for (std::size_t t = variance_carrier(blend).fit.last_start(); t < blend.plan().stages.size();
       ++t) {
    const Matrix<double> errors = blend_errors(blend, t);
    sum += square_of(errors) / static_cast<double>(errors.rows());
  }
  return sum;
}

BlendVariance calibrate_blend(const Blend& blend) {
  const FittedStages& carrier = variance_carrier(blend).fit;
  std::vector<LeftOutErrors> levels;
  std::vector<double> ratios;
  for (const LeftOutErrors& own : carrier.errors) {
    LeftOutErrors& level =
        levels.emplace_back(LeftOutErrors{blend_errors(blend, levels.size()), own.variances});
    constexpr double kTiny = 1e-30;
    ratios.push_back((square_of(level.errors) + kTiny) / (square_of(own.errors) + kTiny));
    kernels::scale(ratios.back(), level.variances, level.variances);
  }
  const Calibration calibration = calibrate(levels, LeftOut::after_choosing, blend.data);
  BlendVariance result{carrier.parts, {{levels.size(), 2}}, {}};
  for (std::size_t t = 0; t < levels.size(); ++t) {
    StageProcess& stage = result.parts.processes[t];
    // A network's errors were measured on runs that had no part in it, and need less allowance.
    double gain = calibration.gains[t] * ratios[t] * (1 - blend.network_weight() / 2);
    // A stage with no coarser one to lean on tunes its whole kernel to its own runs.
    if (t == carrier.last_start() && blend.network_weight() == 0) {
      gain *= 1 + kRunsForAnInput * static_cast<double>(blend.data.inputs) /
                      static_cast<double>(blend.plan().stages[t].sample.size());
    }
    for (double* variance :
         {&stage.rbf, &stage.constant, &stage.linear, &stage.field, &stage.step, &stage.noise}) {
      *variance *= gain;
    }
    stage.noise += kFloatRounding;
  }

  const Matrix<double> x = blend.probe_inputs();
  const std::vector<EigenMatrix> spread = disagreement(blend, x);
  const std::vector<double> variances =
      mean_variances(result.parts, x.view().col_range(0, blend.data.inputs));
  // Between two levels the variance is mostly the finer one's, which a far larger gain would
  // inflate.
  constexpr double kMostGrowth = 4;
  double most = std::numeric_limits<double>::infinity();
  for (std::size_t t = levels.size(); t-- > 0;) {
    const std::span<double> knot = result.gain.knots.row(levels.size() - 1 - t);
    knot[0] = blend.plan().curve.spacings[t];
    knot[1] = std::min(1 + spread[t].trace() / variances[t], most);
    most = kMostGrowth * knot[1];
  }
  const EigenMatrix covariance =
      variances.back() * as_eigen(calibration.covariance) + spread.back();
  result.mean = covariance.trace();
  result.covariance =
      covariance.trace() > 0 ? to_matrix(covariance / covariance.trace()) : to_matrix(covariance);
  return result;
}

}  // namespace ifc
