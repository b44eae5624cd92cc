#include "train/training_errors.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

namespace ifc {
namespace {

/// Sums of squares for each channel, in multiples of its size so that no unit can overflow them.
class LevelSquares {
 public:
  explicit LevelSquares(const TrainingSet& data)
      : data_(data),
        sizes_(by_channel(data.field_scale.mean.data()).abs().colwise().maxCoeff().transpose()),
        errors_(Eigen::ArrayXd::Zero(sizes_.size())),
        truths_(errors_) {
    const FieldScale& scale = data.field_scale;
    const auto units = Eigen::ArrayXd::Map(scale.unit.data(), sizes_.size());
    sizes_ = sizes_.max(units).max(1e-300);
    offsets_ = (by_channel(scale.mean.data()).rowwise() / sizes_.transpose()).cast<float>();
    gains_ = by_channel(scale.weight.data()).rowwise() * (units / sizes_).transpose().cast<float>();
  }

  void add(const float* predicted, const float* truth) {
    // Beside a large offset the gains are tiny, and their squares would underflow a float.
    const auto squares = [](const auto& fields) {
      return fields.template cast<double>().square().colwise().sum().transpose().eval();
    };
    errors_ += squares(gains_ * (by_channel(predicted) - by_channel(truth)));
    truths_ += squares(offsets_ + gains_ * by_channel(truth));
  }

  LevelInfo finish(std::size_t level) {
    const RunRange& runs = data_.levels[level];
    const auto powers = Eigen::ArrayXd::Map(data_.field_scale.power.data(), sizes_.size());
    const Eigen::ArrayXd units = sizes_ * Eigen::pow(runs.spacing, powers) /
                                 std::sqrt(static_cast<double>(runs.count * data_.grid.nodes()));
    const Eigen::VectorXd rms = units * errors_.sqrt();
    const double truth = (units * truths_.sqrt()).matrix().stableNorm();
    errors_ = truths_.setZero();
    return {data_.labels[level],
            runs.count,
            truth > 0 ? rms.stableNorm() / truth : 0,
            {rms.begin(), rms.end()}};
  }

 private:
  /// A field, with a column for each channel.
  template <class Real>
  Eigen::Map<const Eigen::ArrayXX<Real>> by_channel(const Real* field) const {
    return {field, static_cast<Eigen::Index>(data_.grid.nodes()),
            static_cast<Eigen::Index>(data_.channels)};
  }

  const TrainingSet& data_;
  Eigen::ArrayXd sizes_, errors_, truths_;
  Eigen::ArrayXXf offsets_, gains_;
};

}  // namespace

std::vector<LevelInfo> training_errors(const FitResult& model, const TrainingSet& data) {
  // Fields for this many runs take a few megabytes at most.
  const std::size_t batch = std::clamp<std::size_t>((std::size_t{1} << 19U) / data.outputs, 1, 32);
  PosteriorEvaluator posterior(model.posterior, batch);
  BasisEvaluator basis(model.decoding.basis);
  Matrix<float> predicted(batch, data.outputs);
  Matrix<float> truth(batch, data.outputs);
  LevelSquares squares(data);
  std::vector<LevelInfo> levels;
  for (const RunRange& level : data.levels) {
    for (std::size_t first = level.first; first < level.end(); first += batch) {
      const std::size_t count = std::min(batch, level.end() - first);
      const ConstView x = data.x_view().row_range(first, count);
      kernels::multiply(Matrix<float>(posterior.mean(x, level.spacing)), basis.at(level.spacing),
                        predicted.view().row_range(0, count));
      kernels::multiply(Matrix<float>(data.scores_view().row_range(first, count)),
                        data.basis_view(), truth.view().row_range(0, count));
      for (std::size_t n = 0; n < count; ++n) squares.add(&predicted(n, 0), &truth(n, 0));
    }
    levels.push_back(squares.finish(levels.size()));
  }
  return levels;
}

}  // namespace ifc
