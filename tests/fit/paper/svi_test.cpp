#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "fit/paper/svi_fit.hpp"
#include "fit/prepare.hpp"
#include "fit/wave_study.hpp"
#include "kernels/kernels.hpp"
#include "numerics/adam.hpp"
#include "support/gradient_check.hpp"

namespace ifc::testing {
namespace {

Matrix<double> kronecker(ConstView a, ConstView b) {
  Matrix<double> product(a.rows * b.rows, a.cols * b.cols);
  for (std::size_t i = 0; i < product.rows(); ++i) {
    for (std::size_t j = 0; j < product.cols(); ++j) {
      product(i, j) = a(i / b.rows, j / b.cols) * b(i % b.rows, j % b.cols);
    }
  }
  return product;
}

Matrix<double> scaled_identity(std::size_t size, double value) {
  Matrix<double> result(size, size);
  for (std::size_t i = 0; i < size; ++i) result(i, i) = value;
  return result;
}

Matrix<double> dense_product(ConstView a, ConstView b, bool transpose_a = false) {
  Matrix<double> c(transpose_a ? a.cols : a.rows, b.cols);
  kernels::multiply(a, b, c, {.transpose_a = transpose_a});
  return c;
}

/// A small bound at parameters that have no special structure, beside the textbook's formulas.
struct SmallBound {
  static constexpr std::size_t kRank = 2;

  explicit SmallBound(bool graded)
      : data(prepare(graded ? graded_wave_study(14, {{2, 3}})
                            : wave_study({{8, 5}, {12, 4}, {32, 3}}, {{2, 3}}),
                     {.model = ModelKind::gpode_plain})
                 .parts.front()),
        bound(data, kRank, data.runs),
        runs(data.runs) {
    std::iota(runs.begin(), runs.end(), 0);
    Random random(1);
    parameters = bound.initial_parameters(random);
    for (double& value : std::span(parameters).subspan(bound.latent().order_index())) {
      value += random.uniform(-0.3, 0.3);
    }
    parameters[bound.layout().log_length] = std::log(0.4);
    const std::size_t anchors = data.tiers.size();
    for (std::size_t t = 0; t < anchors; ++t)
      parameters[bound.layout().mean - 1 - t * (anchors + 1)] += 5;
    gradient.resize(parameters.size());
  }

  /// The evidence lower bound itself.
  double value() {
    return -static_cast<double>(data.outputs) * bound.evaluate(parameters, runs, gradient);
  }

  Matrix<double> latent_functions() {
    Matrix<double> h(data.runs, kRank);
    bound.latent().forward(parameters, {data.x_view(), data.spacing}, h);
    return h;
  }
  [[nodiscard]] Matrix<double> fields() const {
    return dense_product(data.scores_view(), Matrix<double>(data.basis_view()));
  }
  [[nodiscard]] std::size_t tier(std::size_t run) const {
    std::size_t t = 0;
    while (run >= data.tiers[t].end()) ++t;
    return t;
  }
  [[nodiscard]] double noise() const {
    return SviBound::kNoiseFloor + std::exp(parameters[bound.layout().log_noise]);
  }
  [[nodiscard]] double kappa(std::size_t run, std::size_t other) const {
    const auto m = [&](std::size_t n) {
      return bound.latent().fidelity_at(parameters, data.spacing[n]).value;
    };
    const double length = std::exp(parameters[bound.layout().log_length]);
    return std::exp(-std::pow((m(run) - m(other)) / length, 2) / 2);
  }

  /// log p(Y), with the bases integrated out.
  double evidence() {
    const Matrix<double> h = latent_functions();
    Matrix<double> covariance(data.runs, data.runs);
    for (std::size_t i = 0; i < data.runs; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        covariance(i, j) = kappa(i, j) * kernels::dot(h.row(i), h.row(j)) + (i == j ? noise() : 0);
      }
    }
    Cholesky cholesky(data.runs);
    REQUIRE(cholesky.factor(covariance));
    Matrix<double> y = fields();
    cholesky.solve_lower(y);
    return -(static_cast<double>(y.size()) * std::log(2 * std::numbers::pi) +
             static_cast<double>(data.outputs) * cholesky.log_determinant() +
             kernels::dot(y.values(), y.values())) /
           2;
  }

  TrainingSet data;
  SviBound bound;
  std::vector<std::size_t> runs;
  std::vector<double> parameters;
  std::vector<double> gradient;
};

/// The posterior and the prior of the bases as dense Gaussians, indexed by (node, k, level).
struct DenseBases {
  explicit DenseBases(SmallBound& small) {
    const std::size_t levels = small.data.levels.size();
    const std::size_t entries = small.data.outputs * SmallBound::kRank;
    Matrix<double> kappa(levels, levels);
    for (std::size_t t = 0; t < levels; ++t) {
      for (std::size_t u = 0; u < levels; ++u) {
        kappa(t, u) = small.kappa(small.data.levels[t].first, small.data.levels[u].first);
      }
    }
    prior = kronecker(scaled_identity(entries, 1), kappa);
    Cholesky root(levels);
    REQUIRE(root.factor(kappa));

    const std::span<const double> own =
        std::span(small.parameters).subspan(small.bound.layout().covariance);
    factors.set(own);
    const Matrix<double> of_levels = dense_product(
        root.upper(), dense_product(factors.anchors().covariance(), root.upper()), true);
    covariance = kronecker(
        kronecker(scaled_identity(2, std::exp(own[0])), scaled_identity(3, std::exp(own[1]))),
        kronecker(factors.latent().covariance(), of_levels));

    const NeuralParts parts = small.bound.parts(small.parameters);
    const Matrix<double> whitened = dense_product(parts.mean, Matrix<double>(small.bound.basis()));
    const Matrix<double> at_levels =
        dense_product(root.upper(), {whitened.data(), levels, entries}, true);
    mean = Matrix<double>(entries * levels, 1);
    for (std::size_t i = 0; i < mean.size(); ++i) {
      const std::size_t k = i / levels % SmallBound::kRank;
      mean(i, 0) = at_levels(i % levels, k * small.data.outputs + i / levels / SmallBound::kRank);
    }
  }

  [[nodiscard]] double divergence() const {
    Cholesky p(prior.rows());
    Cholesky q(prior.rows());
    REQUIRE((p.factor(prior) && q.factor(covariance)));
    Matrix<double> ratio = covariance;
    Matrix<double> whitened = mean;
    p.solve(ratio);
    p.solve_lower(whitened);
    double sum = p.log_determinant() - q.log_determinant();
    for (std::size_t i = 0; i < prior.rows(); ++i) {
      sum += ratio(i, i) + whitened(i, 0) * whitened(i, 0) - 1;
    }
    return sum / 2;
  }

  double expected_log_likelihood(SmallBound& small) const {
    const Matrix<double> h = small.latent_functions();
    const Matrix<double> y = small.fields();
    double sum = 0;
    for (std::size_t n = 0; n < y.rows(); ++n) {
      for (std::size_t node = 0; node < y.cols(); ++node) {
        Matrix<double> design(mean.rows(), 1);
        for (std::size_t k = 0; k < h.cols(); ++k) {
          design((node * h.cols() + k) * small.data.levels.size() + small.tier(n), 0) = h(n, k);
        }
        const double error = y(n, node) - kernels::dot(design.values(), mean.values());
        const double spread =
            kernels::dot(design.values(), dense_product(covariance, design).values());
        sum -= std::log(2 * std::numbers::pi * small.noise()) +
               (error * error + spread) / small.noise();
      }
    }
    return sum / 2;
  }

  KroneckerCovariance factors{2, SmallBound::kRank, 3};
  Matrix<double> prior, covariance, mean;
};

}  // namespace

TEST_CASE("The tensor-normal KL and expected likelihood match dense Kronecker formulas") {
  SmallBound small(false);
  const DenseBases dense(small);
  const std::span<const double> mean =
      std::span(small.parameters).subspan(small.bound.layout().mean);
  const double divergence = static_cast<double>(small.data.outputs) *
                            (dense.factors.divergence() + kernels::dot(mean, mean) / 2);
  CHECK(divergence == Approx(dense.divergence()).epsilon(1e-6));
  CHECK(small.value() + divergence == Approx(dense.expected_log_likelihood(small)).epsilon(1e-6));
}

TEST_CASE("The variational bound rises towards the exact evidence, and stays below it") {
  SmallBound small(GENERATE(false, true));
  const double evidence = small.evidence();
  const double first_gap = evidence - small.value();
  const std::size_t posterior = small.bound.layout().covariance;
  Adam adam(small.parameters.size() - posterior);
  double least_gap = first_gap;
  for (int i = 0; i < 400; ++i) {
    small.bound.solve_mean(small.parameters);
    least_gap = std::min(least_gap, evidence - small.value());
    adam.step(std::span(small.parameters).subspan(posterior),
              std::span(small.gradient).subspan(posterior), 0.03);
  }
  CHECK(least_gap > 0);
  CHECK(least_gap < first_gap / 4);
}

TEST_CASE("The solved mean is where the bound is level") {
  SmallBound small(true);
  small.bound.solve_mean(small.parameters);
  small.value();
  const std::span<const double> slope =
      std::span(small.gradient).subspan(small.bound.layout().mean);
  CHECK(kernels::dot(slope, slope) < 1e-18);
}

TEST_CASE("Mini-batches estimate the bound without bias") {
  SmallBound small(false);
  double mean = 0;
  for (const std::vector<std::size_t>& batch :
       {std::vector<std::size_t>{0, 1, 5, 11}, {2, 6, 7, 8}, {3, 4, 9, 10}}) {
    mean += small.bound.evaluate(small.parameters, batch, small.gradient) / 3;
  }
  CHECK(mean == Approx(small.bound.evaluate(small.parameters, small.runs, small.gradient)));
}

TEST_CASE("The variational bound's gradient matches finite differences") {
  SmallBound small(GENERATE(false, true));
  const std::vector<std::size_t> batch{0, 1, 4, 5, 8, 9, 11};
  const auto loss = [&](std::span<const double> at, std::span<double> gradient) {
    return small.bound.evaluate(at, batch, gradient);
  };
  check_gradient(loss, small.parameters, {.stride = 23});
  check_gradient(loss, small.parameters, {.first = small.bound.latent().order_index()});
}

}  // namespace ifc::testing
