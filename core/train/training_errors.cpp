#include "train/training_errors.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

namespace ifc {
namespace {

/// Sums of squares for each channel, in multiples of `size` so that no unit can overflow them.
class LevelSquares {
 public:
  explicit LevelSquares(const TrainingSet& data)
      : data_(data),
        nodes_(data.grid.nodes()),
        offset_(data.outputs),
        sizes_(data.channels),
        buffer_(nodes_) {
    const FieldScale& scale = data.field_scale;
    for (std::size_t j = 0; j < data.outputs; ++j) {
      const std::size_t c = j / nodes_;
      sizes_[c] = std::max({sizes_[c], scale.unit[c], std::abs(scale.mean[j]), 1e-300});
    }
    for (std::size_t j = 0; j < data.outputs; ++j)
      offset_[j] = static_cast<float>(scale.mean[j] / sizes_[j / nodes_]);
    reset();
  }

  void add(std::span<const float> predicted, std::span<const float> truth) {
    for (std::size_t c = 0; c < data_.channels; ++c) {
      const std::size_t first = c * nodes_;
      const float* weight = &data_.field_scale.weight[first];
      const double unit = data_.field_scale.unit[c] / sizes_[c];
      for (std::size_t j = 0; j < nodes_; ++j)
        buffer_[j] = weight[j] * (predicted[first + j] - truth[first + j]);
      errors_[c] += unit * unit * kernels::dot(buffer_, buffer_);
      for (std::size_t j = 0; j < nodes_; ++j) {
        buffer_[j] = offset_[first + j] + static_cast<float>(unit) * weight[j] * truth[first + j];
      }
      truths_[c] += kernels::dot(buffer_, buffer_);
    }
  }

  LevelInfo finish(std::size_t level) {
    const RunRange& runs = data_.levels[level];
    LevelInfo info{.label = data_.labels[level], .runs = runs.count};
    double error = 0;
    double truth = 0;
    for (std::size_t c = 0; c < data_.channels; ++c) {
      const double size = sizes_[c] * std::pow(runs.spacing, data_.field_scale.power[c]);
      info.rms_error.push_back(size *
                               std::sqrt(errors_[c] / static_cast<double>(runs.count * nodes_)));
      error = std::hypot(error, size * std::sqrt(errors_[c]));
      truth = std::hypot(truth, size * std::sqrt(truths_[c]));
    }
    info.relative_error = truth > 0 ? error / truth : 0;
    reset();
    return info;
  }

 private:
  void reset() { errors_ = truths_ = std::vector<double>(data_.channels); }

  const TrainingSet& data_;
  std::size_t nodes_;
  std::vector<float> offset_;
  std::vector<double> sizes_, errors_, truths_;
  std::vector<float> buffer_;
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
      for (std::size_t n = 0; n < count; ++n) squares.add(predicted.row(n), truth.row(n));
    }
    levels.push_back(squares.finish(levels.size()));
  }
  return levels;
}

}  // namespace ifc
