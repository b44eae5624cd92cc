#include "fit/paper/svi_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "fit/paper/neural_fit.hpp"
#include "kernels/kernels.hpp"
#include "numerics/adam.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

std::size_t output_axes(const TrainingSet& data) {
  return data.shape.size() + (data.channels > 1 ? 1 : 0);
}

/// Adam on mini-batches, at a rate that falls geometrically.
class SviFit : public NeuralFit {
 public:
  SviFit(const TrainingSet& data, const TrainOptions& options)
      : data_(data),
        random_(options.seed),
        limit_(options.iterations),
        runs_(data.runs),
        batch_(std::min(data.runs, kBatchRuns)),
        bound_(data, options.rank, batch_),
        parameters_(bound_.initial_parameters(random_)),
        gradient_(parameters_.size()),
        adam_(parameters_.size()) {
    std::iota(runs_.begin(), runs_.end(), 0);
  }

  bool step() override {
    if (ended()) return false;
    if (iteration_ % kCheckInterval == 0 || iteration_ + 1 == limit_) check_integration();
    const auto runs = static_cast<double>(data_.runs);
    double loss = bound_.evaluate(parameters_, draw_batch(), gradient_);
    const std::size_t phi = bound_.latent().phi_index();
    loss += decay(kBetaDecay, 0, phi);
    loss += decay(kPhiDecay, phi, bound_.latent().order_index());
    const double norm = std::sqrt(kernels::dot(gradient_, gradient_));
    diverged_ = !std::isfinite(loss + norm);
    if (diverged_) return false;
    // Adam remembers one large gradient for a thousand steps, and crawls meanwhile.
    if (norm > 1) kernels::scale(1 / norm, gradient_, gradient_);
    adam_.step(parameters_, gradient_, kFirstRate * std::pow(kLastRate / kFirstRate, fraction()));
    ++iteration_;
    // A batch's estimate is noisy, so progress shows a running mean.
    loss_ += (loss / runs - loss_) / static_cast<double>(std::min<std::size_t>(iteration_, 50));
    return !ended();
  }

  [[nodiscard]] Progress progress() const override {
    return {iteration_, ended() ? 1 : fraction(), loss_};
  }
  [[nodiscard]] StopReason stop_reason() const override {
    if (diverged_) return StopReason::not_finite;
    return ended() ? StopReason::iteration_limit : StopReason::running;
  }

  [[nodiscard]] NeuralModel model() override {
    std::vector<double> finished = parameters_;
    bound_.solve_mean(finished);
    return {bound_.parts(finished), {Matrix<float>(bound_.basis())}};
  }

 private:
  static constexpr std::size_t kBatchRuns = 48;
  static constexpr std::size_t kCheckInterval = 100;
  static constexpr double kFirstRate = 1e-2;
  static constexpr double kLastRate = 1e-3;
  static constexpr double kBetaDecay = 1e-4;
  /// A few fine runs do not pin phi down between them, so it is held more firmly.
  static constexpr double kPhiDecay = 3e-3;

  [[nodiscard]] bool ended() const { return diverged_ || iteration_ == limit_; }
  [[nodiscard]] double fraction() const {
    return static_cast<double>(iteration_) / static_cast<double>(limit_);
  }

  /// Of the weights from `first` to `end`, with a strength per run.
  double decay(double strength, std::size_t first, std::size_t end) {
    return weight_decay(strength * static_cast<double>(data_.runs),
                        std::span(parameters_).subspan(first, end - first),
                        std::span(gradient_).subspan(first));
  }

  std::span<const std::size_t> draw_batch() {
    for (std::size_t i = 0; i < batch_; ++i) {
      std::swap(runs_[i], runs_[i + random_.below(runs_.size() - i)]);
    }
    const std::span<std::size_t> batch = std::span(runs_).first(batch_);
    std::sort(batch.begin(), batch.end());
    return batch;
  }

  /// On the finest runs, which are integrated furthest.
  void check_integration() {
    bound_.latent().refine_steps(parameters_,
                                 {data_.x_view().row_range(data_.runs - batch_, batch_),
                                  std::span(data_.spacing).last(batch_)});
  }

  const TrainingSet& data_;
  Random random_;
  std::size_t limit_;
  std::vector<std::size_t> runs_;
  std::size_t batch_;
  SviBound bound_;
  std::vector<double> parameters_;
  std::vector<double> gradient_;
  Adam adam_;
  std::size_t iteration_ = 0;
  double loss_ = 0;
  bool diverged_ = false;
};

}  // namespace

CovarianceFactor::CovarianceFactor(std::size_t size)
    : lower_(size, size), covariance_(size, size), gradient_(size, size) {}

void CovarianceFactor::set(std::span<const double> parameters) {
  const ConstView p{parameters.data(), size(), size()};
  log_determinant_ = 0;
  for (std::size_t j = 0; j < size(); ++j) {
    log_determinant_ += 2 * p(j, j);
    lower_(j, j) = std::exp(p(j, j));
    for (std::size_t i = j + 1; i < size(); ++i) lower_(i, j) = p(i, j) * lower_(j, j);
  }
  kernels::gram_of_rows(lower_, covariance_);
  gradient_.fill(0);
}

double CovarianceFactor::trace() const { return kernels::dot(lower_.values(), lower_.values()); }

void CovarianceFactor::backward(double trace_slope, double log_determinant_slope,
                                std::span<double> result) {
  for (std::size_t j = 0; j < size(); ++j) gradient_(j, j) += trace_slope;
  const View p{result.data(), size(), size()};
  kernels::multiply(gradient_, lower_, p, {.alpha = 2});
  for (std::size_t j = 0; j < size(); ++j) {
    double column = 2 * log_determinant_slope;
    for (std::size_t i = 0; i < size(); ++i) {
      column += p(i, j) * lower_(i, j);
      p(i, j) = i > j ? p(i, j) * lower_(j, j) : 0;
    }
    p(j, j) = column;
  }
}

KroneckerCovariance::KroneckerCovariance(std::size_t axes, std::size_t rank, std::size_t anchors)
    : axes_(axes), latent_(rank), anchors_(anchors) {}

std::size_t KroneckerCovariance::parameter_count() const {
  return axes_ + latent_.parameter_count() + anchors_.parameter_count();
}

void KroneckerCovariance::set(std::span<const double> parameters) {
  const std::span<const double> axes = parameters.first(axes_);
  node_variance_ = std::exp(std::accumulate(axes.begin(), axes.end(), 0.0));
  latent_.set(parameters.subspan(axes_));
  anchors_.set(parameters.subspan(axes_ + latent_.parameter_count()));
}

double KroneckerCovariance::divergence() const {
  const auto rank = static_cast<double>(latent_.size());
  const auto anchors = static_cast<double>(anchors_.size());
  return (node_variance_ * latent_.trace() * anchors_.trace() -
          rank * anchors * (1 + std::log(node_variance_)) - anchors * latent_.log_determinant() -
          rank * anchors_.log_determinant()) /
         2;
}

void KroneckerCovariance::backward(double node_variance_slope, std::span<double> gradient) {
  const auto rank = static_cast<double>(latent_.size());
  const auto anchors = static_cast<double>(anchors_.size());
  const double traces = latent_.trace() * anchors_.trace();
  std::fill_n(gradient.begin(), axes_,
              node_variance_ * (node_variance_slope + traces / 2) - rank * anchors / 2);
  latent_.backward(node_variance_ * anchors_.trace() / 2, -anchors / 2, gradient.subspan(axes_));
  anchors_.backward(node_variance_ * latent_.trace() / 2, -rank / 2,
                    gradient.subspan(axes_ + latent_.parameter_count()));
}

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
  gather_rows(data_.x_view(), runs, x_);
  gather_rows(leading_.scores, runs, residual_);
  for (std::size_t i = 0; i < runs.size(); ++i) spacing_[i] = data_.spacing[runs[i]];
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

std::unique_ptr<NeuralFit> make_svi_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<SviFit>(data, options);
}

}  // namespace ifc
