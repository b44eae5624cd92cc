#include "train/validation_estimate.hpp"

#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "numerics/random.hpp"
#include "train/calibration.hpp"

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
  // A Latin hypercube reaches the ends of each range, where much of the error lies.
  constexpr std::size_t kProbes = 128;
  const ModelInfo& info = model.info();
  const std::size_t inputs = info.inputs.size();
  std::vector<double> x(kProbes * inputs);
  std::vector<double> shares(kProbes);
  std::iota(shares.begin(), shares.end(), 0.5);
  Random random(0);
  for (std::size_t k = 0; k < inputs; ++k) {
    random.shuffle(shares);
    const InputInfo& input = info.inputs[k];
    for (std::size_t i = 0; i < kProbes; ++i) {
      x[i * inputs + k] = input.low + (input.high - input.low) * shares[i] / kProbes;
    }
  }

  Workspace workspace(model, 1);
  std::vector<double> y(workspace.field_size());
  std::vector<double> deviation(y.size());
  for (std::size_t i = 0; i < kProbes; ++i) {
    workspace.predict(std::span(x).subspan(i * inputs, inputs), info.finest_label(), y, deviation);
    field_.add(y);
    band_.add(deviation);
  }
}

void ErrorEstimate::add_held_out(const FieldComparison& run) {
  std::vector<double> error(run.truth.size());
  kernels::combine(1, run.predicted, -1, run.truth, error);
  ++held_runs_;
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
  // A few runs can lie deep inside their band by luck, but one outside it is believed.
  const Eigen::ArrayXd ratio = (error / held_band).unaryExpr([&](double observed) {
    return std::max(observed, shrunk_ratio(observed, held_runs_));
  });
  return from_mean_squares((held_band > 0).select(band_.means() * ratio, error), field_.means());
}

}  // namespace ifc
