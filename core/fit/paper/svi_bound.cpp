#include "fit/paper/svi_bound.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

std::size_t output_axes(const TrainingSet& data) {
  return data.shape.size() + (data.channels > 1 ? 1 : 0);
}

}  // namespace

SviBound::SviBound(const TrainingSet& data, std::size_t rank, std::size_t max_batch)
    : data_(data),
      leading_(data, rank),
      latent_(data, rank, max_batch),
      weights_(data, max_batch),
      covariance_(output_axes(data), rank, data.tiers.size()),
      x_(max_batch, data.inputs),
      spacing_(max_batch),
      h_(max_batch, rank),
      h_gradient_(h_),
      weighted_h_(h_),

      features_(max_batch, data.tiers.size() * rank),
      features_gradient_(features_),
      residual_(max_batch, leading_.scores.cols) {
  layout_.log_length = latent_.parameter_count();
  layout_.log_noise = layout_.log_length + 1;
  layout_.covariance = layout_.log_noise + 1;
  layout_.mean = layout_.covariance + covariance_.parameter_count();
  layout_.count = layout_.mean + features_.cols() * residual_.cols();
}

template <class T>
MatrixView<T> SviBound::mean_of(std::span<T> all) const {
  return {&all[layout_.mean], features_.cols(), residual_.cols()};
}

RunBatch SviBound::batch() const {
  return {x_.view().row_range(0, batch_runs_), std::span(spacing_).first(batch_runs_)};
}

double SviBound::noise_of(std::span<const double> parameters) const {
  return kNoiseFloor + std::exp(parameters[layout_.log_noise]);
}

std::vector<double> SviBound::initial_parameters(Random& random) {
  std::vector<double> parameters(layout_.count);
  latent_.initialise(parameters, random);
  // A long start lets the fine levels borrow the coarse levels' bases before they fit their own.
  parameters[layout_.log_length] = 2;
  parameters[layout_.log_noise] = -3;
  // S_T closes the covariance's parameters. A wide start would switch latent functions off.
  const std::size_t count = weights_.anchors();
  const View anchors{&parameters[layout_.mean - count * count], count, count};
  for (std::size_t t = 0; t < anchors.rows; ++t) anchors(t, t) = -6;
  solve_mean(parameters);
  return parameters;
}

/// A run's features are w(m) (x) h. Also starts the residual as the run's scores.
bool SviBound::set_features(std::span<const double> parameters, std::span<const std::size_t> runs) {
  batch_runs_ = runs.size();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    std::copy_n(data_.x_view().row(runs[i]), data_.inputs, x_.row(i).data());
    std::copy_n(leading_.scores.row(runs[i]), residual_.cols(), residual_.row(i).data());
    spacing_[i] = data_.spacing[runs[i]];
  }
  latent_.forward(parameters, batch(), h_.view().row_range(0, runs.size()));
  const FidelityKernel kernel{.length = std::exp(parameters[layout_.log_length]), .rbf = 1};
  if (!weights_.forward(kernel, latent_, parameters, runs.size())) return false;
  weights_.expand(h_, features_);
  return true;
}

double SviBound::evaluate(std::span<const double> parameters, std::span<const std::size_t> runs,
                          std::span<double> gradient) {
  std::fill(gradient.begin(), gradient.end(), 0.0);
  if (!set_features(parameters, runs)) return std::numeric_limits<double>::infinity();
  covariance_.set(parameters.subspan(layout_.covariance));
  const double misfit = expected_misfit(parameters, runs, gradient);
  features_backward(parameters, gradient);
  return misfit + covariance_.divergence() +
         weight_decay(0.5, parameters.subspan(layout_.mean), gradient.subspan(layout_.mean));
}

/// E |y - B h|^2 / d = |scores - features mean|^2 + remainder
///                     + node_variance (w^T S_T w) (h^T S_K h) + (1 - |w|^2) |h|^2.
/// Leaves the gradient of the first term in `residual_`, and starts those in h and w.
double SviBound::expected_misfit(std::span<const double> parameters,
                                 std::span<const std::size_t> runs, std::span<double> gradient) {
  const std::size_t count = runs.size();
  const double share = static_cast<double>(data_.runs) / static_cast<double>(count);
  const double noise = noise_of(parameters);
  const double precision = share / noise;
  const double node_variance = covariance_.node_variance();
  const ConstView h = h_.view().row_range(0, count);
  const ConstView w = weights_.w();
  const View w_gradient = weights_.w_gradient();
  const View anchors_gradient = covariance_.anchors().gradient();
  kernels::multiply(features_.view().row_range(0, count), mean_of(parameters),
                    residual_.view().row_range(0, count), {.beta = -1});
  kernels::multiply(h, covariance_.latent().covariance(), h_gradient_.view().row_range(0, count));
  kernels::multiply(covariance_.anchors().covariance(), w, w_gradient);

  double loss = 0;
  double node_variance_slope = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double h_spread = kernels::dot(h_.row(i), h_gradient_.row(i));
    const double h_square = kernels::dot(h_.row(i), h_.row(i));
    double w_spread = 0;
    double unexplained = 1;
    for (std::size_t t = 0; t < w.rows; ++t) {
      w_spread += w(t, i) * w_gradient(t, i);
      unexplained -= w(t, i) * w(t, i);
    }
    const double misfit = kernels::dot(residual_.row(i), residual_.row(i)) +
                          leading_.remainder[runs[i]] + node_variance * w_spread * h_spread +
                          unexplained * h_square;
    loss += share / 2 * (std::log(2 * std::numbers::pi * noise) + misfit / noise);

    gradient[layout_.log_noise] += precision / 2 * (1 - misfit / noise) * (noise - kNoiseFloor);
    node_variance_slope += precision / 2 * w_spread * h_spread;
    for (double& error : residual_.row(i)) error *= precision;
    const double h_pull = precision * node_variance * w_spread;
    const double w_pull = precision * node_variance * h_spread;
    kernels::combine(h_pull, h_gradient_.row(i), precision * unexplained, h_.row(i),
                     h_gradient_.row(i));
    kernels::scale(h_pull / 2, h_.row(i), weighted_h_.row(i));
    for (std::size_t t = 0; t < w.rows; ++t) {
      w_gradient(t, i) = w_pull * w_gradient(t, i) - precision * h_square * w(t, i);
      for (std::size_t u = 0; u < w.rows; ++u) {
        anchors_gradient(t, u) += w_pull / 2 * w(t, i) * w(u, i);
      }
    }
  }
  kernels::multiply(h, weighted_h_.view().row_range(0, count), covariance_.latent().gradient(),
                    {.transpose_a = true});
  covariance_.backward(node_variance_slope, gradient.subspan(layout_.covariance));
  return loss;
}

void SviBound::features_backward(std::span<const double> parameters, std::span<double> gradient) {
  const ConstView pull = residual_.view().row_range(0, batch_runs_);
  kernels::multiply(features_.view().row_range(0, batch_runs_), pull, mean_of(gradient),
                    {.transpose_a = true});
  kernels::multiply(pull, mean_of(parameters), features_gradient_.view().row_range(0, batch_runs_),
                    {.transpose_b = true});
  weights_.expand_backward(h_, features_gradient_, h_gradient_);
  latent_.backward(parameters, batch(), h_gradient_.view().row_range(0, batch_runs_), gradient);
  const AnchorWeights::Gradient of_prior = weights_.backward(latent_);
  gradient[layout_.log_length] = of_prior.length;
  gradient[latent_.order_index()] += of_prior.order;
}

void SviBound::solve_mean(std::span<double> parameters) {
  Matrix<double> mean(features_.cols(), residual_.cols());
  Matrix<double> normal_matrix(features_.cols(), features_.cols());
  for (std::size_t j = 0; j < features_.cols(); ++j) normal_matrix(j, j) = noise_of(parameters);
  std::vector<std::size_t> runs;
  for (std::size_t first = 0; first < data_.runs; first += x_.rows()) {
    runs.resize(std::min(x_.rows(), data_.runs - first));
    std::iota(runs.begin(), runs.end(), first);
    if (!set_features(parameters, runs)) return;
    const ConstView features = features_.view().row_range(0, runs.size());
    const kernels::Product add{.transpose_a = true, .beta = 1};
    kernels::multiply(features, features, normal_matrix, add);
    kernels::multiply(features, residual_.view().row_range(0, runs.size()), mean, add);
  }
  Cholesky normal(features_.cols());
  if (!normal.factor(normal_matrix)) return;
  normal.solve(mean);
  copy(mean, mean_of(parameters));
}

NeuralParts SviBound::parts(std::span<const double> parameters) {
  set_features(parameters, {});
  const FidelityPrior& prior = weights_.prior();
  return {latent_.map(parameters),
          {prior.anchors().begin(), prior.anchors().end()},
          {prior.kernel()},
          Matrix<double>(mean_of(parameters)),
          std::vector<double>(latent_.rank(), 1),
          SpacingTable::constant(noise_of(parameters))};
}

}  // namespace ifc
