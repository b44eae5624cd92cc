#include "fit/training_errors.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "fit/derived_errors.hpp"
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

  /// Adds each channel's norms of the errors and of the runs to those of the whole field's
  /// channels, as an RMS over all its `nodes`, and begins anew.
  void finish(const RunRange& runs, std::size_t nodes, std::span<double> errors, double& truth) {
    for (Eigen::Index c = 0; c < sizes_.size(); ++c) {
      const auto own = static_cast<std::size_t>(c);
      const double unit = sizes_(c) * std::pow(runs.spacing, data_.field_scale.power[own]) /
                          std::sqrt(static_cast<double>(runs.count * nodes));
      double& error = errors[data_.first_output / nodes + own];
      error = std::hypot(error, unit * std::sqrt(errors_(c)));
      truth = std::hypot(truth, unit * std::sqrt(truths_(c)));
    }
    errors_ = truths_.setZero();
  }

 private:
  /// A field, with a column for each channel.
  template <class Real>
  Eigen::Map<const Eigen::ArrayXX<Real>> by_channel(const Real* field) const {
    return {field, static_cast<Eigen::Index>(data_.nodes()),
            static_cast<Eigen::Index>(data_.channels)};
  }

  const TrainingSet& data_;
  Eigen::ArrayXd sizes_, errors_, truths_;
  Eigen::ArrayXXf offsets_, gains_;
};

void add_part(const FitResult& model, const TrainingSet& data, std::size_t nodes,
              std::span<LevelInfo> levels, std::span<double> truths) {
  // Fields for this many runs take a few megabytes at most.
  const std::size_t batch = std::clamp<std::size_t>((std::size_t{1} << 19U) / data.outputs, 1, 32);
  PosteriorEvaluator posterior(model.posterior, batch);
  BasisEvaluator basis(model.decoding.basis);
  Matrix<float> predicted(batch, data.outputs);
  Matrix<float> truth(batch, data.outputs);
  LevelSquares squares(data);
  for (std::size_t t = 0; t < levels.size(); ++t) {
    const RunRange& level = data.levels[t];
    for (std::size_t first = level.first; first < level.end(); first += batch) {
      const std::size_t count = std::min(batch, level.end() - first);
      const ConstView x = data.x_view().row_range(first, count);
      kernels::multiply(Matrix<float>(posterior.mean(x, level.spacing)), basis.at(level.spacing),
                        predicted.view().row_range(0, count));
      kernels::multiply(Matrix<float>(data.scores_view().row_range(first, count)),
                        data.basis_view(), truth.view().row_range(0, count));
      for (std::size_t n = 0; n < count; ++n) squares.add(&predicted(n, 0), &truth(n, 0));
    }
    squares.finish(level, nodes, levels[t].rms_error, truths[t]);
  }
}

}  // namespace

std::vector<LevelInfo> training_errors(std::span<const FitResult> results,
                                       std::span<const TrainingSet> parts, const ModelInfo& info) {
  const std::size_t nodes = info.grid.nodes();
  const TrainingSet& last = parts.back();
  const std::vector<double> channels((last.first_output + last.outputs) / nodes);
  std::vector<LevelInfo> levels;
  for (const RunRange& level : last.levels) {
    levels.push_back({last.labels[levels.size()], level.count, 0, channels});
  }
  std::vector<double> truths(levels.size());
  for (std::size_t k = 0; k < parts.size(); ++k)
    add_part(results[k], parts[k], nodes, levels, truths);
  for (std::size_t t = 0; t < levels.size(); ++t) {
    std::vector<double>& rms = levels[t].rms_error;
    const std::vector<DerivedSizes> sizes = derived_errors(results, parts, info, t);
    for (const DerivedChannel& derived : info.derived) {
      if (derived.channel >= sizes.size()) break;
      rms.insert(rms.begin() + static_cast<std::ptrdiff_t>(derived.channel),
                 sizes[derived.channel].error);
      truths[t] = std::hypot(truths[t], sizes[derived.channel].truth);
    }
    const auto errors = Eigen::VectorXd::Map(rms.data(), std::ssize(rms));
    levels[t].relative_error = truths[t] > 0 ? errors.stableNorm() / truths[t] : 0;
  }
  return levels;
}

}  // namespace ifc
