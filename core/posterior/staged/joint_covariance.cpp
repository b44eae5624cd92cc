#include "posterior/staged/joint_covariance.hpp"

#include "numerics/dense.hpp"

namespace ifc {

JointCovariance::JointCovariance(const StageCovariance& covariance, ConstView x,
                                 std::span<const std::size_t> stages)
    : explained_(x.rows, covariance.starts_.back()) {
  const std::size_t count = covariance.stages_.size();
  StageCovariance::Evaluator evaluator(covariance, x.rows);
  evaluator.set_linear_features(x, count);
  evaluator.set_prior_rows(x, count);
  Matrix<double> with_runs(explained_);
  for (std::size_t t = 0; t < count; ++t) {
    evaluator.covariance_with_runs(t, with_runs);
    const StageProcess& process = covariance.stages_[t];
    Source source{&process,
                  Matrix<double>(x.rows, process.kernel.point_size()),
                  KernelFeatures(process.kernel, x).centres,
                  evaluator.linear_[t],
                  {}};
    process.kernel.embed(x, source.points);
    for (std::size_t n = 0; n < x.rows; ++n) {
      if (stages[n] == t)
        std::copy_n(with_runs.row(n).data(), with_runs.cols(), explained_.row(n).data());
      source.loadings.push_back(covariance.loadings_(stages[n], t));
      kernels::scale(source.loadings[n], source.linear.row(n), source.linear.row(n));
    }
    sources_.push_back(std::move(source));
  }
  covariance.factor_.solve_rows(explained_);
}

Matrix<double> JointCovariance::rows(std::size_t first, std::size_t count) const {
  Matrix<double> result = product(explained_.view().row_range(first, count), explained_,
                                  {.transpose_b = true, .alpha = -1});
  Matrix<double> bells(count, result.cols());
  for (const auto& [process, points, centres, linear, loadings] : sources_) {
    kernels::multiply(linear.view().row_range(first, count), linear, result,
                      {.transpose_b = true, .beta = 1});
    process->kernel.correlate(points.view().row_range(first, count), centres, bells);
    for (std::size_t n = 0; n < count; ++n) {
      kernels::add_entry_products(process->bell * loadings[first + n], bells.row(n), loadings,
                                  result.row(n));
    }
  }
  return result;
}

std::vector<double> JointCovariance::variances() const {
  std::vector<double> result(explained_.rows());
  for (std::size_t n = 0; n < result.size(); ++n) {
    for (const auto& [process, points, centres, linear, loadings] : sources_) {
      result[n] += kernels::dot(linear.row(n), linear.row(n)) +
                   process->bell * loadings[n] * loadings[n] *
                       process->kernel.self_correlation(points.row(n));
    }
    result[n] -= kernels::dot(explained_.row(n), explained_.row(n));
  }
  return result;
}

}  // namespace ifc
