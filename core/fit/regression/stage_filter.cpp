#include "fit/regression/stage_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"
#include "numerics/pivoted_cholesky.hpp"

namespace ifc {

namespace {

std::size_t max_features(const StagePlan& plan, StagePlan::Budget budget) {
  std::size_t features = 1 + plan.x.cols();
  for (std::size_t t = 0; t < plan.stages.size(); ++t) features += plan.max_features(t, budget);
  return features;
}

/// Room for any stage's sample, and for a good block of its runs.
std::size_t block_runs(const StagePlan& plan) {
  constexpr std::size_t kGoodBlock = 128;
  std::size_t runs = 0;
  for (const StagePlan::Stage& stage : plan.stages) {
    runs = std::max({runs, stage.sample.size(), std::min(stage.runs.count, kGoodBlock)});
  }
  return runs;
}

}  // namespace

StageFilter::StageFilter(const StagePlan& plan, StagePlan::Budget budget, ConstView scores,
                         const InputKernel& kernel, const Ingredients& ingredients)
    : plan_(&plan),
      max_runs_(budget.runs),
      scores_(scores),
      ingredients_(ingredients),
      features_(1 + plan.x.cols()),
      covariance_(max_features(plan, budget), max_features(plan, budget)),
      root_(covariance_.rows(), false),
      normal_factor_(covariance_.rows(), false),
      gathered_(covariance_.rows(), block_runs(plan)),
      whitened_(gathered_),
      block_scores_(gathered_.cols(), scores.cols),
      normal_(covariance_),
      projection_(covariance_.rows(), scores.cols) {
  std::size_t rows = features_;
  for (std::size_t t = 0; t < plan.stages.size(); ++t) {
    const std::size_t most = plan.max_features(t, budget);
    rows += most;
    stages_.push_back({.kernel = kernel,
                       .candidates = plan.candidates(t, budget),
                       .pivots = std::vector<std::size_t>(most),
                       .centres = Matrix<double>(kernel.point_size(), most),
                       .whitening = Matrix<double>(most, most),
                       .weights = Matrix<double>(rows, scores.cols),
                       .centre = std::vector<double>(scores.cols)});
  }
  shapes_.fill(projection_);
  // The first stage has the most candidates, and the most features.
  const std::size_t candidates = stages_.front().candidates.size();
  x_ = Matrix<double>(std::max(candidates, gathered_.cols()), kernel.inputs());
  points_ = Matrix<double>(x_.rows(), kernel.point_size());
  centres_ = Matrix<double>(kernel.point_size(), candidates);
  factor_ = Matrix<double>(stages_.front().pivots.size(), candidates);
  remaining_.resize(candidates);
}

ConstView StageFilter::features_at(std::span<const std::size_t> runs) {
  const View h = gathered_.view().block(0, 0, features_, runs.size());
  const View x = x_.view().row_range(0, runs.size());
  const View points = points_.view().row_range(0, runs.size());
  gather_rows(plan_->x, runs, x);
  fill(h.row_range(0, 1), 1);
  kernels::transpose(x, h.row_range(1, x.cols));
  for (const Stage& stage : stages_) {
    if (stage.features == 0) continue;
    const View values{whitened_.data(), runs.size(), stage.features};
    const View own = h.row_range(stage.first_feature, stage.features);
    stage.kernel.embed(x, points);
    stage.kernel.correlate(points, stage.centres.view().col_range(0, stage.features), values);
    kernels::transpose(values, own);
    solve_transposed(stage.whitening.view().block(0, 0, stage.features, stage.features), own);
  }
  return h;
}

std::size_t StageFilter::regressors() const {
  return added_ == 0 ? 0 : stages_[added_ - 1].fresh ? 1 : std::min(added_, shapes_.size());
}

/// Centres and sizes them over the coarser stage's own sample.
void StageFilter::set_coarser_shapes() {
  for (Matrix<double>& shape : shapes_) shape.fill(0);
  const ConstView h = features_at(plan_->stages[added_ - 1].sample);
  const View values = block_scores_.view().row_range(0, h.cols);
  const auto runs = static_cast<double>(h.cols);
  for (std::size_t k = 0; k < regressors(); ++k) {
    const View weights = shapes_[k].view().row_range(0, features_);
    copy(stages_[added_ - 1].weights.view().row_range(0, features_), weights);
    if (k == 0) {
      kernels::multiply(h, weights, values, {.transpose_a = true, .alpha = -1 / runs});
      kernels::add_rows(values, row_span(weights, 0));
      kernels::combine(1, stages_[added_ - 1].weights.row(0), -1, row_span(weights, 0),
                       stages_[added_].centre);
    } else {
      const Stage& before = stages_[added_ - 2];
      const std::size_t size = (before.first_feature + before.features) * weights.cols;
      kernels::axpy(-1, before.weights.values().first(size), shapes_[k].values().first(size));
    }
    kernels::multiply(h, weights, values, {.transpose_a = true});
    const std::span<const double> all = block_scores_.values().first(values.rows * values.cols);
    // A shape that is only rounding must not be magnified to unit size.
    constexpr double kRounding = 1e-12;
    stages_[added_].shape_scales[k] =
        ingredients_.learned_features ? 1 / (kernels::dot(all, all) / runs + kRounding) : 0;
  }
}

void StageFilter::describe_next_afresh(StageSample& sample) const {
  const std::vector<std::size_t>& runs = plan_->stages[added_].sample;
  gather_rows(plan_->x, runs, sample.x);
  gather_rows(scores_, runs, sample.block(0));
  kernels::multiply(sample.x, sample.x, sample.shapes[0],
                    {.transpose_b = true, .alpha = plan_->linear_scale});
}

void StageFilter::describe_next(StageSample& sample) {
  describe_next_afresh(sample);
  sample.regressors = regressors();
  if (added_ == 0) return;

  const std::vector<std::size_t>& runs = plan_->stages[added_].sample;
  const ConstView h = features_at(runs);
  const ConstView coarser = stages_[added_ - 1].weights.view().row_range(0, features_);
  kernels::multiply(h, coarser, sample.block(0), {.transpose_a = true, .alpha = -1, .beta = 1});
  kernels::multiply(h, coarser, sample.block(1), {.transpose_a = true});
  const View values = block_scores_.view().row_range(0, runs.size());
  for (std::size_t k = 0; k < sample.regressors; ++k) {
    kernels::multiply(h, shapes_[k].view().row_range(0, features_), values, {.transpose_a = true});
    kernels::multiply(values, values, sample.shapes[1 + k],
                      {.transpose_b = true, .alpha = stages_[added_].shape_scales[k]});
    if (k == 1) copy(values, sample.block(2));
  }
  if (!ingredients_.carried_error) return;
  // condition() left a square root of the covariance; through it the result stays semidefinite.
  const View spread = whitened_.view().block(0, 0, features_, runs.size());
  kernels::multiply(normal_.view().block(0, 0, features_, features_), h, spread);
  // Away from its runs the coarser stage errs by more than it believes, which is no part of the
  // step.
  sample.unpaired = plan_->stages[added_].unpaired;
  for (std::size_t i = 0; i < features_; ++i) {
    for (const std::size_t n : sample.unpaired) spread(i, n) *= std::sqrt(kUnpairedGain);
  }
  kernels::gram_of_columns(spread, sample.carried);
}

/// Returns the mean share of the kernel's variance at the stage's runs that the features miss.
double StageFilter::append_features(const InputKernel& kernel) {
  constexpr double kKernelTolerance = 1e-13;
  Stage& stage = stages_[added_];
  const std::size_t count = stage.candidates.size();
  const View x = x_.view().row_range(0, count);
  const View points = points_.view().row_range(0, count);
  const View centres = centres_.view().col_range(0, count);
  gather_rows(plan_->x, stage.candidates, x);
  kernel.embed(x, points);
  kernel.to_centres(points, centres);
  const std::span<double> remaining = std::span(remaining_).first(count);
  for (std::size_t n = 0; n < count; ++n) remaining[n] = kernel.self_correlation(points_.row(n));

  stage.kernel = kernel;
  stage.first_feature = features_;
  stage.features = pivoted_cholesky(
      [&](std::size_t n, std::span<double> row) {
        kernel.correlate(points.row_range(n, 1), centres, {row.data(), 1, count});
      },
      kKernelTolerance, remaining, factor_.view().block(0, 0, stage.pivots.size(), count),
      stage.pivots);
  features_ += stage.features;
  for (std::size_t k = 0; k < stage.features; ++k) {
    copy(centres.col_range(stage.pivots[k], 1), stage.centres.view().col_range(k, 1));
    copy(factor_.view().block(0, stage.pivots[k], stage.features, 1),
         stage.whitening.view().col_range(k, 1));
  }
  const auto own = std::lower_bound(stage.candidates.begin(), stage.candidates.end(),
                                    plan_->stages[added_].runs.end()) -
                   stage.candidates.begin();
  return std::max(std::accumulate(remaining.begin(), remaining.begin() + own, 0.0), 0.0) /
         static_cast<double>(own);
}

/// Sets the prior mean of the stage's weights, and their covariance.
void StageFilter::add_prior(const StagePrior& prior) {
  Stage& stage = stages_[added_];
  const std::size_t old = stage.first_feature;
  const View old_covariance = covariance_.view().block(0, 0, old, old);
  fill(covariance_.view().block(0, 0, features_, features_), 0);
  if (prior.fresh) stage.shape_scales = {};
  if (added_ > 0 && !prior.fresh) {
    if (ingredients_.carried_error)
      kernels::gram_of_columns(normal_.view().block(0, 0, old, old), old_covariance);
    const std::span<double> mean = stage.weights.values().first(old * scores_.cols);
    kernels::combine(1 + prior.shares[0], stages_[added_ - 1].weights.values().first(mean.size()),
                     prior.shares[1], shapes_[1].values().first(mean.size()), mean);
  }
  for (std::size_t k = 0; k < regressors(); ++k) {
    const ConstView shape = shapes_[k].view().row_range(0, old);
    kernels::multiply(shape, shape, old_covariance,
                      {.transpose_b = true,
                       .alpha = prior.variances[kField + k] * stages_[added_].shape_scales[k],
                       .beta = 1,
                       .result = kernels::Triangle::lower});
  }
  covariance_(0, 0) += prior.variances[kConstant];
  for (std::size_t i = 1; i <= plan_->x.cols(); ++i) {
    covariance_(i, i) += prior.variances[kLinear] * plan_->linear_scale;
  }
  for (std::size_t i = old; i < features_; ++i) {
    covariance_(i, i) = prior.kernel_variance();
  }
}

/// A^T A and A^T (scores - prior mean), where A = h U^T and the prior covariance is U^T U.
void StageFilter::accumulate_normal_equations(View normal, View projection) {
  const std::span<const std::size_t> order = plan_->stages[added_].order;
  const std::size_t runs = std::min(order.size(), max_runs_);
  const ConstView mean = stages_[added_].weights.view().row_range(0, features_);
  for (std::size_t first = 0; first < runs; first += whitened_.cols()) {
    const std::size_t count = std::min(whitened_.cols(), runs - first);
    const ConstView h = features_at(order.subspan(first, count));
    const View a = whitened_.view().block(0, 0, features_, count);
    const View residual = block_scores_.view().row_range(0, count);
    const double keep = first == 0 ? 0 : 1;
    gather_rows(scores_, order.subspan(first, count), residual);
    kernels::multiply(h, mean, residual, {.transpose_a = true, .alpha = -1, .beta = 1});
    kernels::multiply(root_.upper(), h, a, {.a_shape = kernels::Triangle::upper});
    kernels::multiply(a, a, normal,
                      {.transpose_b = true, .beta = keep, .result = kernels::Triangle::lower});
    kernels::multiply(a, residual, projection, {.beta = keep});
  }
}

/// With G = A^T A + noise I = L L^T, the mean gains U^T G^-1 A^T residual, and the covariance
/// becomes S^T S for S = sqrt(noise) L^-1 U, which is left in normal_.
void StageFilter::condition(double noise) {
  root_.factor_or_fail(covariance_.view().block(0, 0, features_, features_), 1e-100, 1e-13);
  const View normal = normal_.view().block(0, 0, features_, features_);
  const View projection = projection_.view().row_range(0, features_);
  accumulate_normal_equations(normal, projection);

  double trace = 0;
  for (std::size_t i = 0; i < features_; ++i) trace += normal(i, i);
  // Less noise than this is lost in the rounding of G.
  noise = normal_factor_.factor_or_fail(normal, noise + 1e-15 * trace, 0);
  normal_factor_.solve(projection);
  kernels::multiply(root_.upper(), projection,
                    stages_[added_].weights.view().row_range(0, features_),
                    {.transpose_a = true, .beta = 1, .a_shape = kernels::Triangle::lower});
  if (added_ + 1 == stages_.size()) return;
  for (std::size_t i = 0; i < features_; ++i) {
    const std::span<const double> row = row_span(root_.upper(), i);
    kernels::combine(std::sqrt(noise), row, 0, row, row_span(normal, i));
  }
  normal_factor_.solve_lower(normal);
}

void StageFilter::add_next(const StagePrior& prior) {
  const double missed = append_features(prior.kernel);
  add_prior(prior);
  condition(prior.variances[kNoise] + missed * (prior.kernel_variance()));
  stages_[added_++].fresh = prior.fresh;
  if (added_ < stages_.size()) set_coarser_shapes();
}

StageFunctions StageFilter::functions() const {
  StageFunctions result;
  for (std::size_t t = 0; t < added_; ++t) {
    const Stage& stage = stages_[t];
    Matrix<double>& step = result.steps.emplace_back(
        stage.weights.view().row_range(0, stage.first_feature + stage.features));
    if (t == 0) continue;
    add_scaled(-1, stages_[t - 1].weights.view().row_range(0, stage.first_feature), step);
  }
  for (std::size_t t = 0; t < added_; ++t) {
    const Stage& stage = stages_[t];
    std::vector<std::size_t> centres(stage.features);
    for (std::size_t k = 0; k < centres.size(); ++k) {
      centres[k] = stage.candidates[stage.pivots[k]];
    }
    result.features.emplace_back(stage.kernel, gather_rows(plan_->x, centres));
    const ConstView upper = stage.whitening.view().block(0, 0, stage.features, stage.features);
    for (std::size_t later = t; later < added_; ++later) {
      solve_upper(upper, result.steps[later].view().row_range(stage.first_feature, stage.features));
    }
  }
  return result;
}

StageProcess StageFilter::process(std::size_t t, const StagePrior& prior) const {
  const Stage& stage = stages_[t];
  const auto& variances = prior.variances;
  return {.kernel = prior.kernel,
          .a = prior.shares[0],
          .b = prior.shares[1],
          .rbf = prior.kernel_variance(),
          .constant = variances[kConstant],
          .linear = variances[kLinear] * plan_->linear_scale,
          .field = variances[kField] * stage.shape_scales[0],
          .step = variances[kStep] * stage.shape_scales[1],
          .noise = variances[kNoise],
          .centre = t > 0 ? stage.centre : std::vector<double>()};
}

}  // namespace ifc
