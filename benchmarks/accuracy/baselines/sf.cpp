#include "baselines/sf.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "baselines/algebra.hpp"
#include "baselines/baselines.hpp"
#include "numerics/lbfgs.hpp"

namespace ifc::baselines {
namespace {

constexpr std::size_t kSfWidth = 40;
constexpr double kSfDecay = 3e-4;

}  // namespace

PooledFit::PooledFit(const std::vector<Runs>& levels, std::size_t rank)
    : network_{levels[0].x.cols(), kSfWidth, rank}, cholesky_(rank + 1) {
  std::map<std::vector<double>, std::vector<std::span<const double>>> fields_at;
  double runs = 0;
  for (const Runs& level : levels) {
    for (std::size_t i = 0; i < level.x.rows(); ++i, ++runs) {
      fields_at[{level.x.row(i).begin(), level.x.row(i).end()}].push_back(level.y.row(i));
    }
  }
  x_ = Matrix<>(fields_at.size(), network_.inputs);
  Matrix<> means(x_.rows(), levels[0].y.cols());
  for (const auto& [input, fields] : fields_at) {
    const std::size_t i = weights_.size();
    const auto count = static_cast<double>(fields.size());
    weights_.push_back(std::sqrt(count / runs));
    std::copy(input.begin(), input.end(), x_.row(i).begin());
    for (const auto field : fields) kernels::axpy(weights_[i] / count, field, means.row(i));
  }
  auto [scores, basis] = principal_components(means, means.rows());
  const double root_nodes = std::sqrt(static_cast<double>(means.cols()));
  scale(scores.values(), 1 / root_nodes);
  scale(basis.values(), root_nodes);
  targets_ = std::move(scores);
  basis_ = std::move(basis);
  features_ = Matrix<>(x_.rows(), rank + 1);
  layers_.fill(Matrix<>(x_.rows(), kSfWidth));
}

double PooledFit::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  const std::size_t rank = network_.outputs;
  const HiddenLayers hidden{layers_[0], layers_[1]};
  network_.forward(parameters, x_, hidden, features_.view().col_range(0, rank));
  for (std::size_t i = 0; i < x_.rows(); ++i) {
    features_(i, rank) = 1;
    scale(features_.row(i), weights_[i]);
  }
  Matrix<> normal = product(features_, features_, kLeftTransposed);
  for (std::size_t k = 0; k <= rank; ++k) normal(k, k) += kSfDecay;
  if (!cholesky_.factor(normal)) return std::numeric_limits<double>::infinity();
  coefficients_ = product(features_, targets_, kLeftTransposed);
  cholesky_.solve(coefficients_);
  residual_ = targets_;
  kernels::multiply(features_, coefficients_, residual_, {.beta = -1});

  // The loss is stationary in the coefficients, so they count as constants.
  Matrix<> slope = product(residual_, coefficients_, kRightTransposed);
  for (std::size_t i = 0; i < x_.rows(); ++i) scale(slope.row(i), 2 * weights_[i]);
  kernels::combine(2 * kSfDecay, parameters, 0, parameters, gradient);
  network_.backward(parameters, x_, hidden, slope.view().col_range(0, rank),
                    {layers_[2], layers_[3]}, gradient);
  return sum_of_squares(residual_) +
         kSfDecay * (sum_of_squares(coefficients_) + kernels::dot(parameters, parameters));
}

Regressor PooledFit::regressor(std::span<const double> parameters) {
  std::vector<double> values(parameters.size());
  evaluate(parameters, values);
  values.assign(parameters.begin(), parameters.end());
  return [network = network_, values, basis = product(coefficients_, basis_)](ConstView x) {
    Matrix<> first(x.rows, network.width);
    Matrix<> second(x.rows, network.width);
    Matrix<> features(x.rows, network.outputs + 1);
    features.fill(1);
    network.forward(values, x, {first, second}, features.view().col_range(0, network.outputs));
    return product(features, basis);
  };
}

Predictor fit_sf(const Dataset& dataset, const Settings& settings) {
  Study study(dataset, Grids::finest);
  study.standardise();
  PooledFit fit(study.levels, settings.rank);
  std::vector<double> start(fit.network().parameter_count());
  Random random(settings.seed);
  fit.network().initialise(start, random);
  Lbfgs search(start.size(), {.max_iterations = settings.steps(1000)});
  search.start(start);
  while (search.step(fit)) {
  }
  return study.predictor(fit.regressor(search.parameters()));
}

}  // namespace ifc::baselines
