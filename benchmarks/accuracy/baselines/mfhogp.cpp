#include <algorithm>
#include <cmath>

#include "baselines/algebra.hpp"
#include "baselines/baselines.hpp"
#include "baselines/gaussian_process.hpp"
#include "baselines/matrix_normal.hpp"
#include "baselines/runs.hpp"
#include "baselines/separable_bases.hpp"
#include "numerics/cholesky.hpp"

namespace ifc::baselines {
namespace {

/// With fewer, maximum likelihood overfits, and a level takes the kernel of the level below.
constexpr std::size_t kFewestRunsForKernel = 10;

/// Scales a kernel's inputs so that together they weigh as much as one standardised input.
double unit_gain(const Matrix<>& inputs) {
  return 1 / std::sqrt(sum_of_squares(inputs) / static_cast<double>(inputs.rows()) + 1e-100);
}

Matrix<> joined_inputs(ConstView x, const Matrix<>& below, double gain) {
  Matrix<> scaled(below.view().row_range(0, x.rows));
  scale(scaled.values(), gain);
  return side_by_side(x, scaled);
}

Matrix<> identity(std::size_t size) {
  Matrix<> result(size, size);
  for (std::size_t i = 0; i < size; ++i) result(i, i) = 1;
  return result;
}

/// The variance that best explains a scatter matrix of `count` columns, given their correlation.
double best_variance(const Matrix<>& correlation, const Matrix<>& scatter, std::size_t count) {
  Cholesky cholesky(correlation.rows());
  Matrix<> inverse = correlation;
  if (cholesky.factor(correlation)) cholesky.inverse(inverse);
  return kernels::dot(inverse.values(), scatter.values()) /
         static_cast<double>(count * scatter.rows());
}

/// Raises MFHoGP's evidence lower bound one block at a time: the weights' posteriors, the noise
/// precisions, the bases and the kernels. The kernels' inputs, which are the bases' vectors and the
/// mean weights below, count as constants in the other blocks.
class HighOrderFit {
 public:
  HighOrderFit(const std::vector<Runs>& levels, const std::vector<std::size_t>& shape,
               std::size_t rank)
      : levels_(levels), bases_(shape) {
    for (const Runs& level : levels) add_stage(level, rank);
  }

  void update_weights() {
    const Matrix<> fields = bases_.fields(stages_.back().count);
    for (std::size_t t = 0; t < stages_.size(); ++t) update_weights(t, fields);
  }

  /// Level t's precision is tau_1 ... tau_t, each with a Gamma(1.5, 1) prior.
  void update_precisions() {
    for (int round = 0; round < 50; ++round) {
      for (std::size_t first = 0; first < stages_.size(); ++first) {
        const double tau =
            stages_[first].precision / (first > 0 ? stages_[first - 1].precision : 1);
        double shape = 0.5;
        double rate = tau;
        for (std::size_t t = first; t < stages_.size(); ++t) {
          shape += static_cast<double>(levels_[t].y.size()) / 2;
          rate += stages_[t].precision * stages_[t].squared_error / 2;
        }
        for (std::size_t t = first; t < stages_.size(); ++t) stages_[t].precision *= shape / rate;
      }
    }
  }

  void update_bases() {
    const std::size_t count = stages_.back().count;
    Matrix<> moments(count, count);
    Matrix<> targets(count, levels_[0].y.cols());
    for (std::size_t t = 0; t < stages_.size(); ++t) {
      const Stage& stage = stages_[t];
      const Matrix<> moment = stage.weights.second_moment();
      for (std::size_t k = 0; k < stage.count; ++k) {
        kernels::axpy(stage.precision, moment.row(k), moments.row(k).first(stage.count));
      }
      kernels::multiply(stage.weights.mean, levels_[t].y, targets.view().row_range(0, stage.count),
                        {.transpose_a = true, .alpha = stage.precision, .beta = 1});
    }
    bases_.refit(moments, targets);
  }

  /// The likelihood cannot tell a large basis from large weights, so the bound climbs slowly in
  /// that direction. Go straight to the size that the weights' prior expects.
  void normalise_bases() {
    std::vector<double> squares(stages_.back().count);
    std::vector<double> runs(squares.size());
    for (const Stage& stage : stages_) {
      const Matrix<> moment = stage.weights.second_moment();
      for (std::size_t k = 0; k < stage.count; ++k) {
        squares[k] += moment(k, k);
        runs[k] += static_cast<double>(stage.weights.mean.rows());
      }
    }
    for (std::size_t k = 0; k < squares.size(); ++k)
      bases_.rescale(k, std::sqrt(squares[k] / runs[k]));
  }

  void update_kernels(std::size_t iterations) {
    for (std::size_t t = 0; t < stages_.size(); ++t) {
      Stage& stage = stages_[t];
      Matrix<> descriptors = bases_.descriptors(stage.count);
      scale(descriptors.values(), unit_gain(descriptors));
      stage.column_kernel.fit(descriptors, stage.weights.column_scatter(stage.row_prior),
                              iterations);
      stage.column_prior = stage.column_kernel.covariance(descriptors);

      const Matrix<> inputs = row_inputs(t);
      const Matrix<> scatter = stage.weights.row_scatter(stage.row_prior, stage.column_prior);
      if (t > 1 && inputs.rows() < kFewestRunsForKernel) {
        stage.row_kernel = stages_[t - 1].row_kernel;
      } else {
        stage.row_kernel.fit(inputs, scatter, iterations);
      }
      Matrix<> covariance = stage.row_kernel.covariance(inputs);
      scale(covariance.values(), best_variance(covariance, scatter, stage.count));
      stage.row_prior = symmetric_eigen(covariance);
    }
  }

  [[nodiscard]] Regressor regressor() const {
    std::vector<std::pair<double, GaussianProcess>> chain;
    for (std::size_t t = 0; t < stages_.size(); ++t) {
      chain.emplace_back(
          t > 0 ? unit_gain(stages_[t - 1].weights.mean) : 1,
          GaussianProcess(row_inputs(t), stages_[t].weights.mean, stages_[t].row_kernel));
    }
    return [chain, fields = bases_.fields(stages_.back().count)](ConstView x) {
      Matrix<> weights(x.rows, 0);
      for (const auto& [gain, process] : chain)
        weights = process.predict(joined_inputs(x, weights, gain));
      return product(weights, fields);
    };
  }

 private:
  struct Stage {
    std::size_t count = 0;  ///< Of bases: its own and those below.
    double total_squares = 0;
    double squared_error = 0;
    double precision = 100;
    SquaredExponential row_kernel, column_kernel;
    SymmetricEigen row_prior;
    Matrix<> column_prior;
    MatrixNormal weights;
  };

  /// Each new basis approximates the first principal component of what is still unexplained.
  void add_stage(const Runs& level, std::size_t rank) {
    const std::size_t runs = level.y.rows();
    const std::size_t below = stages_.empty() ? 0 : stages_.back().count;
    stages_.push_back(
        {.count = below,
         .total_squares = sum_of_squares(level.y),
         .row_kernel = SquaredExponential::smooth(level.x.cols() + (below > 0 ? 1 : 0)),
         .column_kernel = {{1, -1}},
         .row_prior = {std::vector<double>(runs, 1), identity(runs)}});
    Stage& stage = stages_.back();
    while (stage.count < below + rank) {
      Matrix<> residual = level.y;
      if (stage.count > 0) {
        const Matrix<> fields = bases_.fields(stage.count);
        stage.column_prior = identity(stage.count);
        update_weights(stages_.size() - 1, fields);
        kernels::multiply(stage.weights.mean, fields, residual, {.alpha = -1, .beta = 1});
      }
      const auto [scores, basis] = principal_components(residual, below + rank - stage.count);
      Matrix<> scaled = product(product(scores, scores, kLeftTransposed), basis);
      for (std::size_t k = 0; k < basis.rows(); ++k, ++stage.count) {
        const double square = std::sqrt(kernels::dot(scaled.row(k), scaled.row(k))) + 1e-100;
        scale(scaled.row(k), 1 / std::sqrt(square * static_cast<double>(runs)));
        bases_.append(scaled.row(k));
      }
    }
    stage.column_prior = identity(stage.count);
  }

  void update_weights(std::size_t t, const Matrix<>& fields) {
    Stage& stage = stages_[t];
    const Matrix<> projections =
        product(levels_[t].y, fields.view().row_range(0, stage.count), kRightTransposed);
    const Matrix<> gram = bases_.gram(stage.count);
    stage.weights = MatrixNormal::posterior(stage.row_prior, stage.column_prior, projections, gram,
                                            stage.precision);
    stage.squared_error = std::max(
        1e-10 * stage.total_squares + 1e-10,
        stage.total_squares - 2 * kernels::dot(stage.weights.mean.values(), projections.values()) +
            kernels::dot(stage.weights.second_moment().values(), gram.values()));
  }

  [[nodiscard]] Matrix<> row_inputs(std::size_t t) const {
    if (t == 0) return levels_[0].x;
    const Matrix<>& below = stages_[t - 1].weights.mean;
    return joined_inputs(levels_[t].x, below, unit_gain(below));
  }

  const std::vector<Runs>& levels_;
  SeparableBases bases_;
  std::vector<Stage> stages_;
};

}  // namespace

Predictor fit_mfhogp(const Dataset& dataset, const Settings& settings) {
  Study study(dataset, Grids::finest);
  study.require_nested("MFHoGP");
  study.standardise();
  std::vector<std::size_t> shape = study.levels.back().grid.shape;
  if (dataset.channel_count() > 1 || shape.empty())
    shape.insert(shape.begin(), dataset.channel_count());

  HighOrderFit fit(study.levels, shape, settings.rank);
  fit.update_weights();
  for (std::size_t round = 0; round < settings.steps(3); ++round) {
    for (std::size_t sweep = 0; sweep < settings.steps(15); ++sweep) {
      fit.update_precisions();
      fit.update_bases();
      if (round == 0) fit.normalise_bases();
      fit.update_weights();
    }
    fit.update_kernels(settings.steps(20));
    fit.update_weights();
  }
  return study.predictor(fit.regressor());
}

}  // namespace ifc::baselines
