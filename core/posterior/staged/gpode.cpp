#include "posterior/staged/gpode.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "kernels/kernels.hpp"
#include "posterior/paper/gp_basis.hpp"
#include "tensors/stored.hpp"

namespace ifc {
namespace {

std::string gpode_stage_name(std::size_t t) { return message("gpode.", t); }

class GpodeEvaluator : public Evaluator {
 public:
  GpodeEvaluator(const GpodeParts& parts, std::size_t batch)
      : parts_(parts),
        inputs_(batch, parts.stages.features.front().kernel.inputs()),
        points_(batch, inputs_.cols() + 2),
        h_(batch, parts.stages.steps.back().rows()),
        shares_(parts.curve.stages()),
        weights_(h_.cols(), parts.basis.rows()),
        scores_(batch, parts.basis.rows()),
        float_scores_(batch, parts.basis.rows()),
        network_(parts.network ? parts.network->evaluator(batch) : nullptr),
        network_outputs_(batch, parts.network_mix.rows()) {}

  Factors factors(ConstView x, double spacing) override {
    if (spacing != spacing_) combine_steps(spacing);
    const View inputs = inputs_.view().row_range(0, x.rows);
    const View h = h_.view().block(0, 0, x.rows, active_features_);
    parts_.curve.write_stage_inputs(x, spacing, inputs);
    parts_.stages.evaluate_features(inputs, points_.view().row_range(0, x.rows), h);
    kernels::multiply(h, weights_.view().row_range(0, active_features_),
                      scores_.view().row_range(0, x.rows));
    std::copy_n(scores_.data(), x.rows * scores_.cols(), float_scores_.data());
    if (network_) add_network(x);
    return {float_scores_.view().row_range(0, x.rows), parts_.basis};
  }

 private:
  void add_network(ConstView x) {
    const FidelityCurve& curve = parts_.curve;
    const FloatView outputs = network_outputs_.view().row_range(0, x.rows);
    const auto stages = static_cast<std::size_t>(parts_.network_stages);
    for (std::size_t t = 0; t < stages; ++t) {
      // A stage's field is added in its own step, and taken away in the next.
      const double share = shares_[t] - (t + 1 < stages ? shares_[t + 1] : 0);
      if (share == 0) continue;
      network_->evaluate(x, curve.spacing_is_input ? spacing_ : curve.spacings[t], outputs);
      kernels::multiply(outputs, parts_.network_mix, float_scores_.view().row_range(0, x.rows),
                        {.alpha = share, .beta = 1});
    }
  }

  /// Kept until the spacing changes. Stages finer than it needs are left out.
  void combine_steps(double spacing) {
    spacing_ = spacing;
    parts_.curve.weights(spacing, shares_);
    std::size_t last = shares_.size() - 1;
    while (last > 0 && shares_[last] == 0) --last;
    const std::vector<Matrix<double>>& steps = parts_.stages.steps;
    active_features_ = steps[last].rows();
    const std::span<const double> top = steps[last].values();
    kernels::combine(shares_[last], top, 0, top, weights_.values().first(top.size()));
    for (std::size_t t = 0; t < last; ++t) {
      kernels::axpy(shares_[t], steps[t].values(), weights_.values().first(steps[t].size()));
    }
  }

  const GpodeParts& parts_;
  double spacing_ = std::numeric_limits<double>::quiet_NaN();
  std::size_t active_features_ = 0;
  Matrix<double> inputs_;
  Matrix<double> points_;
  Matrix<double> h_;
  std::vector<double> shares_;
  Matrix<double> weights_;
  Matrix<double> scores_;
  Matrix<float> float_scores_;
  std::unique_ptr<Evaluator> network_;
  Matrix<float> network_outputs_;
};

class GpodeSurrogate : public Surrogate {
 public:
  explicit GpodeSurrogate(GpodeParts parts) : parts_(std::move(parts)) {}

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override {
    return std::make_unique<GpodeEvaluator>(parts_, batch);
  }

  /// The curve is the band's too, which saves it.
  void save(TensorFileWriter& file) const override {
    for (std::size_t t = 0; t < parts_.curve.stages(); ++t) {
      parts_.stages.features[t].save(file, gpode_stage_name(t));
      save_matrix(file, gpode_stage_name(t) + ".step", parts_.stages.steps[t]);
    }
    save_matrix(file, "gpode.basis", parts_.basis);
    if (!parts_.network) return;
    parts_.network->save(file);
    file.add("gpode.network_stages", std::span(&parts_.network_stages, 1), {1});
    save_matrix(file, "gpode.network_mix", parts_.network_mix);
  }

 private:
  GpodeParts parts_;
};

}  // namespace

void StageFunctions::evaluate_features(ConstView x, View points, View h) const {
  fill(h.col_range(0, 1), 1);
  copy(x, h.col_range(1, x.cols));
  std::size_t column = 1 + x.cols;
  for (std::size_t t = 0; column < h.cols; column += features[t++].count()) {
    features[t].evaluate(x, points, h.col_range(column, features[t].count()));
  }
}

std::shared_ptr<const Surrogate> make_gpode(GpodeParts parts) {
  return std::make_shared<GpodeSurrogate>(std::move(parts));
}

std::shared_ptr<const Surrogate> load_gpode(const TensorFileReader& file, SurrogateShape shape) {
  GpodeParts parts{FidelityCurve::load(file),
                   {},
                   load_matrix<float>(file, "gpode.basis", TensorFileReader::kAny, shape.outputs)};
  const std::size_t inputs = parts.curve.stage_inputs(shape.inputs);
  std::size_t features = 1 + inputs;
  for (std::size_t t = 0; t < parts.curve.stages(); ++t) {
    parts.stages.features.push_back(KernelFeatures::load(file, gpode_stage_name(t), inputs));
    features += parts.stages.features.back().count();
    parts.stages.steps.push_back(
        load_matrix(file, gpode_stage_name(t) + ".step", features, parts.basis.rows()));
  }
  if (file.contains("gpode.network_mix")) {
    parts.network_mix =
        load_matrix<float>(file, "gpode.network_mix", TensorFileReader::kAny, parts.basis.rows());
    parts.network_stages = file.doubles("gpode.network_stages", {1})[0];
    require_stored(parts.network_stages >= 1 &&
                       parts.network_stages <= static_cast<double>(parts.curve.stages()),
                   "gpode.network_stages");
    parts.network = load_gp_basis(file, {shape.inputs, parts.network_mix.rows()});
  }
  return make_gpode(std::move(parts));
}

}  // namespace ifc
