#include "fit/paper/plain_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "fit/paper/neural_fit.hpp"
#include "kernels/kernels.hpp"

namespace ifc {

CollapsedLoss::CollapsedLoss(const TrainingSet& data, std::size_t rank)
    : data_(data),
      latent_(data, rank, data.runs),
      starts_(group_starts({data.inputs, rank})),
      weights_(kGroups, AnchorWeights(data, data.runs)),
      gains_(starts_.back(), 1),
      noise_(data.tiers.size()),
      base_(data.runs, starts_.back()),
      base_gradient_(base_),
      features_(data.runs, data.tiers.size() * base_.cols()),
      features_gradient_(features_),
      scores_(data.runs, data.components),
      gram_(std::min(data.runs, features_.cols()), std::min(data.runs, features_.cols())),
      factor_(gram_.rows()),
      mean_(features_.cols(), data.components) {
  layout_.kernels = latent_.parameter_count();
  layout_.relevance = layout_.kernels + 3 * kGroups;
  layout_.noise = layout_.relevance + data.inputs;
  layout_.count = layout_.noise + data.tiers.size();
  std::fill_n(gains_.begin(), rank, 1 / std::sqrt(static_cast<double>(rank)));
}

std::vector<double> CollapsedLoss::initial_parameters(Random& random) const {
  std::vector<double> parameters(layout_.noise);
  parameters.resize(layout_.count, -3);
  latent_.initialise(parameters, random);
  return parameters;
}

FidelityKernel CollapsedLoss::kernel(std::span<const double> parameters, std::size_t group) const {
  const double* logs = &parameters[layout_.kernels + 3 * group];
  return {
      .length = std::exp(logs[0]), .smooth = std::exp(logs[1]), .rough = 0.05 * std::exp(logs[2])};
}

View CollapsedLoss::group_of(Matrix<double>& matrix, std::size_t group, std::size_t repeats) const {
  return matrix.view().col_range(repeats * starts_[group],
                                 repeats * (starts_[group + 1] - starts_[group]));
}

bool CollapsedLoss::set_features(std::span<const double> parameters) {
  latent_.forward(parameters, {data_.x_view(), data_.spacing}, group_of(base_, 0, 1));
  copy(data_.x_view(), group_of(base_, 1, 1));
  fill(group_of(base_, 2, 1), 1);
  kernels::exp(parameters.subspan(layout_.relevance, data_.inputs),
               std::span(gains_).subspan(starts_[1]));
  for (std::size_t n = 0; n < data_.runs; ++n) {
    kernels::multiply_entries(gains_, base_.row(n), base_.row(n));
  }
  for (std::size_t g = 0; g < kGroups; ++g) {
    if (!weights_[g].forward(kernel(parameters, g), latent_, parameters, data_.runs)) return false;
    weights_[g].expand(group_of(base_, g, 1), group_of(features_, g, data_.tiers.size()));
  }
  return true;
}

/// Each column of Y is  F a + e,  with standard normal weights a and noise e. With a integrated
/// out its covariance is C = I + F F^T, and the loss is  log det C + tr(Y^T C^-1 Y).
///
/// It factors C when there are fewer runs than features. Otherwise it factors I + F^T F, by
/// Woodbury's identity, at a cost that is linear in the runs.
///
/// Replaces Y by C^-1 Y, which is half the gradient in Y, and sets the gradient in F. Infinite if
/// the factorisation fails.
double CollapsedLoss::linear_evidence(ConstView f, View y, View f_gradient) {
  const bool by_runs = f.rows < f.cols;
  kernels::multiply(
      f, f, gram_,
      {.transpose_a = !by_runs, .transpose_b = by_runs, .result = kernels::Triangle::lower});
  for (std::size_t i = 0; i < gram_.rows(); ++i) gram_(i, i) += 1;
  if (!factor_.factor(gram_)) return std::numeric_limits<double>::infinity();

  // Either way f_gradient becomes C^-1 F, and y the residual of the mean.
  if (by_runs) {
    factor_.solve(y);
    kernels::multiply(f, y, mean_, {.transpose_a = true});
    copy(f, f_gradient);
    factor_.solve(f_gradient);
  } else {
    kernels::multiply(f, y, mean_, {.transpose_a = true});
    factor_.solve(mean_);
    kernels::multiply(f, mean_, y, {.alpha = -1, .beta = 1});
    factor_.inverse(gram_);
    kernels::multiply(f, gram_, f_gradient);
  }
  kernels::multiply(y, mean_, f_gradient, {.transpose_b = true, .alpha = -2, .beta = 2});

  // The trace as a sum of squares, which does not cancel when the noise is small.
  double loss = factor_.log_determinant() + kernels::dot(mean_.values(), mean_.values());
  for (std::size_t n = 0; n < y.rows; ++n) loss += kernels::dot(row_span(y, n), row_span(y, n));
  return loss;
}

/// Divides each run by its noise's deviation, which leaves the problem of linear_evidence().
double CollapsedLoss::evidence(std::span<const double> parameters, std::span<double> gradient) {
  const auto rows = [&](auto matrix, std::size_t t) {
    return std::span(matrix.row(data_.tiers[t].first), data_.tiers[t].count * matrix.cols);
  };
  for (std::size_t t = 0; t < data_.tiers.size(); ++t) {
    const std::span<double> features = rows(features_.view(), t);
    const double signal =
        kernels::dot(features, features) / static_cast<double>(data_.tiers[t].count);
    noise_[t] = kNoiseFloor + kRelativeFloor * signal + std::exp(parameters[layout_.noise + t]);
    const double gain = 1 / std::sqrt(noise_[t]);
    kernels::scale(gain, features, features);
    kernels::scale(gain, rows(data_.scores_view(), t), rows(scores_.view(), t));
  }
  double loss = linear_evidence(features_, scores_, features_gradient_);
  for (std::size_t t = 0; t < data_.tiers.size(); ++t) {
    const double gain = 1 / std::sqrt(noise_[t]);
    const auto runs = static_cast<double>(data_.tiers[t].count);
    const std::span<double> pull = rows(features_gradient_.view(), t);
    const double in_log_gain =
        kernels::dot(pull, rows(features_.view(), t)) +
        2 * gain * kernels::dot(rows(scores_.view(), t), rows(data_.scores_view(), t));
    loss += runs * std::log(noise_[t]);
    const double in_noise = (runs - in_log_gain / 2) / noise_[t];
    gradient[layout_.noise + t] = in_noise * std::exp(parameters[layout_.noise + t]);
    kernels::combine(gain, pull, 2 * kRelativeFloor * in_noise / (runs * gain),
                     rows(features_.view(), t), pull);
  }
  return loss;
}

void CollapsedLoss::features_backward(std::span<const double> parameters,
                                      std::span<double> gradient) {
  base_gradient_.fill(0);
  for (std::size_t g = 0; g < kGroups; ++g) {
    weights_[g].expand_backward(group_of(base_, g, 1),
                                group_of(features_gradient_, g, data_.tiers.size()),
                                group_of(base_gradient_, g, 1));
    const AnchorWeights::Gradient own = weights_[g].backward(latent_);
    gradient[layout_.kernels + 3 * g] = own.length;
    gradient[layout_.kernels + 3 * g + 1] = own.smooth;
    gradient[layout_.kernels + 3 * g + 2] = own.rough;
    gradient[latent_.order_index()] += own.order;
  }
  for (std::size_t n = 0; n < data_.runs; ++n) {
    for (std::size_t j = 0; j < data_.inputs; ++j) {
      gradient[layout_.relevance + j] +=
          base_gradient_(n, starts_[1] + j) * base_(n, starts_[1] + j);
    }
    kernels::multiply_entries(gains_, base_gradient_.row(n), base_gradient_.row(n));
  }
  latent_.backward(parameters, {data_.x_view(), data_.spacing}, group_of(base_gradient_, 0, 1),
                   gradient);
}

double CollapsedLoss::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  std::fill(gradient.begin(), gradient.end(), 0.0);
  if (!set_features(parameters)) return std::numeric_limits<double>::infinity();
  const double loss = evidence(parameters, gradient);
  if (!std::isfinite(loss)) return loss;
  features_backward(parameters, gradient);
  const double per_run = 1 / static_cast<double>(data_.runs);
  kernels::scale(per_run, gradient, gradient);
  return per_run * loss + weight_decay(kDecay, parameters.first(layout_.noise), gradient);
}

bool CollapsedLoss::refine(std::span<const double> parameters) {
  return latent_.refine_steps(parameters, {data_.x_view(), data_.spacing});
}

NeuralParts CollapsedLoss::parts(std::span<const double> parameters) {
  std::vector<double> unused(parameters.size());
  evaluate(parameters, unused);
  const std::span<const double> anchors = weights_.front().prior().anchors();
  NeuralParts result{latent_.map(parameters),  {anchors.begin(), anchors.end()}, {}, mean_, gains_,
                     tier_table(data_, noise_)};
  std::size_t row = 0;
  for (std::size_t g = 0; g < kGroups; ++g) {
    result.kernels.push_back(kernel(parameters, g));
    for (std::size_t t = 0; t < anchors.size(); ++t) {
      for (std::size_t j = starts_[g]; j < starts_[g + 1]; ++j, ++row) {
        kernels::scale(gains_[j], result.mean.row(row), result.mean.row(row));
      }
    }
  }
  return result;
}

NeuralModel PlainFit::model() {
  NeuralParts parts = loss_.parts(optimiser_.parameters());
  const std::size_t kept = significant_components(data_, data_.components);
  parts.mean = Matrix<double>(parts.mean.view().col_range(0, kept));
  return {std::move(parts), {Matrix<float>(data_.basis_view().row_range(0, kept))}};
}

NeuralParts PlainFit::given(const TrainingSet& runs) {
  CollapsedLoss loss(runs, loss_.latent().rank());
  loss.refine(optimiser_.parameters());
  return conditioned(loss.parts(optimiser_.parameters()), runs);
}

std::unique_ptr<NeuralFit> make_plain_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<PlainFit>(data, options);
}

}  // namespace ifc
