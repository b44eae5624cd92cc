#include "fit/validation_estimate.hpp"

#include <cmath>

#include "fit/run_sample.hpp"
#include "kernels/kernels.hpp"

namespace ifc {
namespace {

ExpectedError from_mean_squares(const Eigen::ArrayXd& error, const Eigen::ArrayXd& field) {
  const Eigen::ArrayXd rms = error.sqrt();
  return {error.sum() == 0 ? 0 : std::sqrt(error.sum() / field.sum()), {rms.begin(), rms.end()}};
}

}  // namespace

void ErrorEstimate::MeanSquares::add(std::span<const double> field) {
  const Eigen::Index nodes = std::ssize(field) / sums_.size();
  sums_ +=
      Eigen::ArrayXXd::Map(field.data(), nodes, sums_.size()).square().colwise().sum().transpose();
  nodes_ += static_cast<double>(nodes);
}

void ErrorEstimate::survey(const Model& model) {
  constexpr std::size_t kProbes = 128;
  const ModelInfo& info = model.info();
  Matrix<double> ends(2, info.inputs.size());
  for (std::size_t i = 0; i < ends.cols(); ++i) {
    ends(0, i) = info.inputs[i].low;
    ends(1, i) = info.inputs[i].high;
  }
  const Matrix<double> x = spread_over_ranges(ends, kProbes);
  Workspace workspace(model, 1);
  std::vector<double> y(workspace.field_size());
  std::vector<double> deviation(y.size());
  for (std::size_t i = 0; i < kProbes; ++i) {
    workspace.predict(x.row(i), info.finest_label(), y, deviation);
    field_.add(y);
    band_.add(deviation);
  }
}

void ErrorEstimate::add_held_out(const FieldComparison& run) {
  std::vector<double> error(run.truth.size());
  kernels::combine(1, run.predicted, -1, run.truth, error);
  held_error_.add(error);
  held_band_.add(run.deviation);
  held_field_.add(run.truth);
}

ExpectedError ErrorEstimate::held_out() const {
  return from_mean_squares(held_error_.means(), held_field_.means());
}

ExpectedError ErrorEstimate::rescaled() const {
  const Eigen::ArrayXd error = held_error_.means();
  const Eigen::ArrayXd held_band = held_band_.means();
  // The band errs wide by design, and a few runs can lie deeper inside it by luck.
  constexpr double kUsualRatio = 0.5;
  const Eigen::ArrayXd ratio = ((error / held_band).max(kUsualRatio) * kUsualRatio).sqrt();
  // Leaving a run out opens a gap that the whole model lacks, but that explains only so much.
  constexpr double kLeastShare = 0.25;
  const Eigen::ArrayXd expected = (band_.means() * ratio).max(kLeastShare * error);
  return from_mean_squares((held_band > 0).select(expected, error), field_.means());
}

}  // namespace ifc
