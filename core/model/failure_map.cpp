#include "model/failure_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/runs.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// The work is cubic in the runs.
constexpr std::size_t kMaxFailed = 96, kMaxSound = 160;
/// Of the log odds that are the same everywhere.
constexpr double kBaseVariance = 4;

using Points = std::vector<std::vector<double>>;

double logistic(double value) { return 1 / (1 + std::exp(-value)); }

/// A plane, as a threshold makes, and a bump.
double covariance(std::span<const double> rates, double variance, std::span<const double> a,
                  std::span<const double> b) {
  double product = 0, square = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    product += rates[i] * a[i] * b[i];
    square += rates[i] * (a[i] - b[i]) * (a[i] - b[i]);
  }
  return kBaseVariance + variance * (product + std::exp(-square));
}

Points thinned(Points points, std::size_t most) {
  Random(0).shuffle(points);
  points.resize(std::min(points.size(), most));
  return points;
}

}  // namespace

FailureMap::FailureMap(const ModelParts& model, const Dataset& dataset) : model_(model) {
  const DatasetColumns columns = find_columns(model.info, dataset);
  Points failed, sound;
  for (const UnfinishedRun& run : dataset.failed)
    failed.push_back(features(inputs_for(model.info, columns, run.x), run.label));
  for (const Outlier& outlier : model.info.outliers) {
    if (outlier.verdict == Verdict::absurd) failed.push_back(features(outlier.x, outlier.label));
  }
  if (failed.empty()) return;
  for (const RunId run : runs_by_fineness(dataset)) {
    sound.push_back(features(inputs_for(model.info, columns, inputs_of(dataset, run)),
                             dataset.levels[run.level].label));
    if (std::count(failed.begin(), failed.end(), sound.back()) > 0) sound.pop_back();
  }
  Points all = thinned(std::move(sound), kMaxSound);
  const std::size_t successes = all.size();
  for (auto& point : thinned(std::move(failed), kMaxFailed)) all.push_back(std::move(point));
  points_ = {all.size(), all[0].size()};
  for (std::size_t n = 0; n < all.size(); ++n) {
    std::copy(all[n].begin(), all[n].end(), &points_(n, 0));
    outcomes_.push_back(n < successes ? 1 : 0);
  }

  const auto improves = [&](Prior prior) {
    Fitted own = fit(std::move(prior));
    if (own.evidence > best_.evidence) best_ = std::move(own);
  };
  for (const double variance : {0.1, 10.0, 300.0}) {
    for (const double rate : {2.0, 8.0, 32.0})
      improves({std::vector(points_.cols(), rate / static_cast<double>(points_.cols())), variance});
  }
  constexpr std::size_t kMaxSearched = 16;
  for (std::size_t i = 0; i < points_.cols() && points_.cols() <= kMaxSearched; ++i) {
    Prior prior = best_.prior;
    prior.rates[i] /= 30;
    improves(std::move(prior));
  }
  std::vector<double> chances{1};
  for (std::size_t n = 0; n < successes; ++n) chances.push_back(chance(points_.row(n)));
  typical_ = median(std::move(chances));
}

std::vector<double> FailureMap::features(std::span<const double> x, double label) const {
  const Encoding& encoding = model_.encoding;
  std::vector<double> point(encoding.columns() + 1);
  encoding.scale_inputs(x, {point.data(), 1, encoding.columns()});
  const double depth = std::log(encoding.fidelity.spacing(label));
  point.back() = std::isfinite(depth) ? Encoding::kInputSpread * depth : 0;
  return point;
}

/// Newton's method on the log odds f, with B = I + W^1/2 K W^1/2 (Rasmussen and Williams, 2006).
FailureMap::Fitted FailureMap::fit(Prior prior) const {
  constexpr int kMaxSteps = 30;
  const std::size_t runs = points_.rows();
  Matrix<double> k(runs, runs), b = k;
  for (std::size_t j = 0; j < k.size(); ++j)
    k.values()[j] =
        covariance(prior.rates, prior.variance, points_.row(j / runs), points_.row(j % runs));
  Fitted own{std::move(prior), std::vector<double>(runs), std::vector<double>(runs),
             Cholesky(runs)};
  std::vector<double> odds(runs), pull(runs), solved(runs);
  double last = -HUGE_VAL;
  for (int step = 0; step < kMaxSteps; ++step) {
    for (std::size_t n = 0; n < runs; ++n) {
      const double p = logistic(odds[n]);
      own.roots[n] = std::sqrt(p * (1 - p));
      pull[n] = p * (1 - p) * odds[n] + outcomes_[n] - p;
    }
    for (std::size_t n = 0; n < runs; ++n) {
      kernels::multiply_entries(own.roots, k.row(n), b.row(n));
      kernels::scale(own.roots[n], b.row(n), b.row(n));
      b(n, n) += 1;
      solved[n] = own.roots[n] * kernels::dot(k.row(n), pull);
    }
    own.factor.factor_or_fail(b, 0, 0);
    own.factor.solve({solved.data(), runs, 1});
    for (std::size_t n = 0; n < runs; ++n) own.weights[n] = pull[n] - own.roots[n] * solved[n];
    double objective = 0;
    for (std::size_t n = 0; n < runs; ++n) {
      odds[n] = kernels::dot(k.row(n), own.weights);
      objective +=
          std::log(logistic(outcomes_[n] > 0 ? odds[n] : -odds[n])) - own.weights[n] * odds[n] / 2;
    }
    own.evidence = objective - own.factor.log_determinant() / 2;
    if (std::abs(objective - std::exchange(last, objective)) < 1e-3) break;
  }
  return own;
}

double FailureMap::chance(std::span<const double> point) const {
  const auto& [rates, variance] = best_.prior;
  std::vector<double> k(points_.rows());
  for (std::size_t n = 0; n < k.size(); ++n)
    k[n] = covariance(rates, variance, point, points_.row(n));
  const double odds = kernels::dot(k, best_.weights);
  kernels::multiply_entries(best_.roots, k, k);
  best_.factor.solve_lower({k.data(), k.size(), 1});
  const double doubt =
      std::max(covariance(rates, variance, point, point) - kernels::dot(k, k), 0.0);
  return logistic(odds / std::sqrt(1 + std::numbers::pi / 8 * doubt));
}

double FailureMap::success(std::span<const double> x, double label) const {
  return outcomes_.empty() ? 1 : std::min(chance(features(x, label)) / typical_, 1.0);
}

Matrix<double> FailureMap::probes(const InputSampler& sampler, std::size_t count) const {
  // Nearer to the failures than this, no run is suggested that could lower the error.
  constexpr double kLeastSuccess = 0.8;
  if (outcomes_.empty()) return sampler.probes(count);
  const Matrix<double> all = sampler.sample(4 * count, 0);
  Places rows;
  for (std::size_t n = 0; n < all.rows() && rows.size() < count; ++n) {
    if (success(all.row(n), model_.info.finest_label()) > kLeastSuccess) rows.push_back(n);
  }
  return rows.empty() ? sampler.probes(count) : gather_rows(all, rows);
}

}  // namespace ifc
