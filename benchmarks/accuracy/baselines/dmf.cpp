#include "baselines/dmf.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/algebra.hpp"
#include "baselines/baselines.hpp"
#include "numerics/adam.hpp"

namespace ifc::baselines {
namespace {

constexpr std::size_t kDmfWidth = 40;
constexpr double kDmfDecay = 1e-2;
/// The constant beside h. Being larger than h, it lets a level correct the mean first.
constexpr double kBiasFeature = 4;

/// 1 / sqrt(fan-in + 1) for each of a network's parameters.
std::vector<double> layer_divisors(const Mlp& network) {
  std::vector<double> divisors(network.parameter_count());
  for (std::size_t index = 0; index < 3; ++index) {
    const View layer = network.layer(std::span(divisors), index);
    fill(layer, 1 / std::sqrt(static_cast<double>(layer.rows)));
  }
  return divisors;
}

/// Marsaglia's polar method: two values for one logarithm.
void fill_normal(std::span<double> values, Random& random) {
  for (std::size_t i = 0; i < values.size();) {
    const double a = random.uniform(-1, 1);
    const double b = random.uniform(-1, 1);
    const double square = a * a + b * b;
    if (square >= 1 || square == 0) continue;
    const double factor = std::sqrt(-2 * std::log(square) / square);
    values[i++] = a * factor;
    if (i < values.size()) values[i++] = b * factor;
  }
}

/// Adds weights that carry the last inputs to the outputs, through tanh's linear part.
void pass_through(const Mlp& network, std::span<double> parameters) {
  constexpr double gain = 0.3;
  const double undivided = std::sqrt(static_cast<double>(network.width + 1));
  for (std::size_t k = 0; k < std::min(network.outputs, network.width); ++k) {
    network.layer(parameters, 0)(network.inputs - network.outputs + k, k) +=
        gain * std::sqrt(static_cast<double>(network.inputs + 1));
    network.layer(parameters, 1)(k, k) += undivided;
    network.layer(parameters, 2)(k, k) += undivided / gain;
  }
}

}  // namespace

void DeepBound::add_level(const Runs& level, const Matrix<>& map, std::vector<double>& parameters,
                          Random& random) {
  const std::size_t runs = level.x.rows();
  const bool coarsest = stages_.empty();
  inputs_ = level.x.cols();
  Stage stage{.network = {inputs_ + (coarsest ? 0 : rank_), kDmfWidth, rank_},
              .first = parameters.size()};
  Matrix<> spanning(runs + rank_ + 1, level.y.cols());
  copy(level.y, spanning);
  copy(map, spanning.view().row_range(runs, rank_ + 1));
  stage.basis = principal_components(spanning, spanning.rows()).basis;
  stage.scores = product(level.y, stage.basis, kRightTransposed);
  stage.map = stage.first_map =
      product(spanning.view().row_range(runs, rank_ + 1), stage.basis, kRightTransposed);
  stage.map_unit = (coarsest ? 1 : 3) *
                   std::sqrt(static_cast<double>(level.y.cols()) / static_cast<double>(rank_ + 1));

  stage.noise = stage.deviations = std::vector<double>((kDmfWidth + 1) * rank_);
  stage.weights = stage.weight_gradient = stage.divisors = layer_divisors(stage.network);
  stage.input = stage.input_gradient = Matrix<>(runs, stage.network.inputs);
  copy(level.x, stage.input.view().col_range(0, inputs_));
  stage.latent = stage.latent_gradient = Matrix<>(runs, rank_ + 1);
  stage.latent.fill(kBiasFeature);
  stage.layers.fill(Matrix<>(runs, kDmfWidth));

  parameters.resize(stage.precision_at() + 1);
  const auto network = std::span(parameters).subspan(stage.first, stage.weights.size());
  fill_normal(network, random);
  if (!coarsest) {
    scale(network, 0.03);
    pass_through(stage.network, network);
  }
  std::fill_n(&parameters[stage.deviations_at()], stage.noise.size(), -6);
  parameters[stage.precision_at()] = 5;
  stages_.push_back(std::move(stage));
}

void DeepBound::draw_sample(Random& random) {
  for (Stage& stage : stages_) fill_normal(stage.noise, random);
}

void DeepBound::Stage::set_weights(std::span<const double> parameters) {
  std::copy_n(&parameters[first], weights.size(), weights.begin());
  kernels::exp(parameters.subspan(deviations_at(), noise.size()), deviations);
  kernels::add_entry_products(1, deviations, noise, std::span(weights).last(noise.size()));
  kernels::multiply_entries(weights, divisors, weights);
  kernels::combine(1, first_map.values(), map_unit, parameters.subspan(map_at(), map.size()),
                   map.values());
}

/// Minus the level's log-likelihood. Sets the gradients of the map, the precision and h.
double DeepBound::Stage::fit_fields(std::span<const double> parameters,
                                    std::span<double> gradient) {
  const double log_precision = parameters[precision_at()];
  const double precision = std::exp(log_precision);
  residual = scores;
  kernels::multiply(latent, map, residual, {.beta = -1});
  kernels::multiply(residual, map, latent_gradient, {.transpose_b = true, .alpha = precision});
  const View map_gradient{&gradient[map_at()], map.rows(), map.cols()};
  kernels::multiply(latent, residual, map_gradient,
                    {.transpose_a = true, .alpha = precision * map_unit});
  const double misfit = precision * sum_of_squares(residual) / 2;
  const double half_count = static_cast<double>(scores.rows() * basis.cols()) / 2;
  gradient[precision_at()] = misfit - half_count;
  return misfit - half_count * log_precision;
}

/// Carries the gradient of the sampled weights to the parameters, and adds the weight decay and
/// the KL divergence, whose sum it returns.
double DeepBound::Stage::finish_gradient(std::span<const double> parameters,
                                         std::span<double> gradient) {
  kernels::multiply_entries(weight_gradient, divisors, gradient.subspan(first, weights.size()));
  const std::size_t means_at = deviations_at() - noise.size();
  const auto plain = parameters.subspan(first, means_at - first);
  kernels::axpy(kDmfDecay, plain, gradient.subspan(first, plain.size()));
  double penalty = kDmfDecay / 2 * kernels::dot(plain, plain);
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double mean = parameters[means_at + i];
    const double variance = deviations[i] * deviations[i];
    penalty += (mean * mean + variance - 1) / 2 - parameters[deviations_at() + i];
    gradient[deviations_at() + i] =
        gradient[means_at + i] * deviations[i] * noise[i] + variance - 1;
    gradient[means_at + i] += mean;
  }
  return penalty;
}

double DeepBound::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  double loss = 0;
  for (std::size_t t = 0; t < stages_.size(); ++t) {
    Stage& stage = stages_[t];
    if (t > 0) {
      copy(stages_[t - 1].latent.view().block(0, 0, stage.input.rows(), rank_),
           stage.input.view().col_range(inputs_, rank_));
    }
    stage.set_weights(parameters);
    stage.network.forward(stage.weights, stage.input, {stage.layers[0], stage.layers[1]},
                          stage.latent.view().col_range(0, rank_));
    loss += stage.fit_fields(parameters, gradient);
  }
  for (std::size_t t = stages_.size(); t-- > 0;) {
    Stage& stage = stages_[t];
    std::fill(stage.weight_gradient.begin(), stage.weight_gradient.end(), 0.0);
    stage.network.backward(stage.weights, stage.input, {stage.layers[0], stage.layers[1]},
                           stage.latent_gradient.view().col_range(0, rank_),
                           {stage.layers[2], stage.layers[3]}, stage.weight_gradient,
                           t > 0 ? stage.input_gradient.view() : View{});
    for (std::size_t i = 0; t > 0 && i < stage.input.rows(); ++i) {
      kernels::axpy(1, stage.input_gradient.row(i).last(rank_),
                    stages_[t - 1].latent_gradient.row(i).first(rank_));
    }
    loss += stage.finish_gradient(parameters, gradient);
  }
  return loss;
}

Matrix<> DeepBound::field_map(std::span<const double> parameters) {
  stages_.back().set_weights(parameters);
  return product(stages_.back().map, stages_.back().basis);
}

Regressor DeepBound::regressor(std::span<const double> parameters) {
  std::vector<std::pair<Mlp, std::vector<double>>> chain;
  for (Stage& stage : stages_) {
    std::fill(stage.noise.begin(), stage.noise.end(), 0.0);
    stage.set_weights(parameters);
    chain.emplace_back(stage.network, stage.weights);
  }
  return [chain, basis = field_map(parameters)](ConstView x) {
    Matrix<> first(x.rows, kDmfWidth);
    Matrix<> second(x.rows, kDmfWidth);
    Matrix<> latent(x.rows, basis.rows());
    latent.fill(kBiasFeature);
    for (const auto& [network, weights] : chain) {
      const Matrix<> input = side_by_side(x, latent.view().col_range(0, network.inputs - x.cols));
      network.forward(weights, input, {first, second}, latent.view().col_range(0, network.outputs));
    }
    return product(latent, basis);
  };
}

Predictor fit_dmf(const Dataset& dataset, const Settings& settings) {
  Study study(dataset, Grids::own);
  study.require_nested("DMF");
  study.standardise();
  DeepBound bound(settings.rank);
  Random random(settings.seed);
  std::vector<double> parameters;
  Matrix<> map;
  for (std::size_t t = 0; t < study.levels.size(); ++t) {
    bound.add_level(study.levels[t], map, parameters, random);
    std::vector<double> gradient(parameters.size());
    Adam adam(parameters.size());
    // The coarsest level is learned from nothing; the others only correct it.
    const std::size_t steps = settings.steps(t == 0 ? 2000 : 1000);
    const double rate = t == 0 ? 3e-2 : 1e-3;
    for (std::size_t step = 0; step < steps; ++step) {
      bound.draw_sample(random);
      bound.evaluate(parameters, gradient);
      const double progress = static_cast<double>(step) / static_cast<double>(steps);
      adam.step(parameters, gradient, rate * std::pow(0.1, progress));
    }
    if (t + 1 < study.levels.size()) {
      const std::vector<double> finer =
          resample(bound.field_map(parameters).values(), study.levels[t].grid,
                   study.levels[t + 1].grid, dataset.centering);
      map = Matrix<>(ConstView{finer.data(), settings.rank + 1, study.levels[t + 1].y.cols()});
    }
  }
  return study.predictor(bound.regressor(parameters));
}

}  // namespace ifc::baselines
