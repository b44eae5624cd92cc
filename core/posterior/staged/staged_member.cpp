#include "posterior/staged/staged_member.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

struct StagedMember final : Member {
  explicit StagedMember(StagedParts parts)
      : curve(std::move(parts.curve)),
        functions(std::move(parts.functions)),
        shares(std::move(parts.shares)) {
    if (!parts.processes.empty()) covariance.emplace(std::move(parts.processes), functions);
  }

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override;

  [[nodiscard]] StagedProcess process() const override {
    return {covariance ? &*covariance : nullptr, &curve};
  }

  void save(const PartWriter& term) const override {
    const PartWriter file = term.part("staged");
    curve.save(file.part("curve"));
    functions.save(file.part("mean"));
    file.array("shares", shares);
    for (std::size_t t = 0; covariance && t < curve.stages(); ++t) {
      covariance->stages()[t].save(file.part("process").part(t));
    }
  }

  [[nodiscard]] std::size_t inputs() const {
    if (covariance) return covariance->stages().front().kernel.inputs();
    return functions.features.front().kernel.inputs();
  }

  FidelityCurve curve;
  StageFunctions functions;
  std::vector<double> shares;
  std::optional<StageCovariance> covariance;
};

class StagedEvaluator final : public Member::Evaluator {
 public:
  StagedEvaluator(const StagedMember& member, std::size_t batch)
      : member_(member),
        inputs_(batch, member.inputs()),
        points_(batch, inputs_.cols() + 2),
        h_(batch, member.functions.feature_count()),
        v_(member.curve.stages()),
        weights_(h_.cols(), member.functions.score_count()) {
    for (const double share : member.shares) has_mean_ |= share != 0 && h_.cols() > 0;
    if (member.covariance) covariance_.emplace(*member.covariance, batch);
  }

  void add_mean(ConstView x, double spacing, double weight, View scores) override {
    if (!has_mean_) return;
    const ConstView weights = weights_at(spacing);
    const View h = h_.view().block(0, 0, x.rows, weights.rows);
    member_.functions.evaluate_features(stage_inputs(x, spacing),
                                        points_.view().row_range(0, x.rows), h);
    kernels::multiply(h, weights, scores, {.alpha = weight, .beta = 1});
  }

  void variance(ConstView x, double spacing, std::span<double> variances) override {
    if (!covariance_) return std::fill(variances.begin(), variances.end(), 0.0);
    member_.curve.weights(spacing, v_);
    covariance_->variance(stage_inputs(x, spacing), v_, variances);
  }

  void add_jacobian(ConstView x, double spacing, double weight, View slopes) override {
    if (!has_mean_) return;
    const ConstView weights = weights_at(spacing);
    const ConstView inputs = stage_inputs(x, spacing);
    const View h = h_.view().block(0, 0, 1, weights.rows);
    for (std::size_t i = 0; i < x.cols; ++i) {
      member_.functions.feature_slopes(inputs, i, points_.view().row_range(0, 1), row_span(h, 0));
      kernels::multiply(h, weights, slopes.row_range(i, 1), {.alpha = weight, .beta = 1});
    }
  }

 private:
  ConstView stage_inputs(ConstView x, double spacing) {
    const View inputs = inputs_.view().row_range(0, x.rows);
    member_.curve.write_stage_inputs(x, spacing, inputs);
    return inputs;
  }

  /// The steps' weights together, kept until the spacing changes. The features of stages finer
  /// than it needs are left out.
  ConstView weights_at(double spacing) {
    if (spacing != spacing_) {
      spacing_ = spacing;
      member_.curve.weights(spacing, v_);
      const std::size_t last = active_stages(v_) - 1;
      const std::vector<Matrix<double>>& steps = member_.functions.steps;
      const auto sum = [&](std::size_t t) { return weights_.values().first(steps[t].size()); };
      active_features_ = steps[last].rows();
      kernels::scale(v_[last] * member_.shares[last], steps[last].values(), sum(last));
      for (std::size_t t = 0; t < last; ++t) {
        kernels::axpy(v_[t] * member_.shares[t], steps[t].values(), sum(t));
      }
    }
    return weights_.view().row_range(0, active_features_);
  }

  const StagedMember& member_;
  double spacing_ = std::numeric_limits<double>::quiet_NaN();
  bool has_mean_ = false;
  std::size_t active_features_ = 0;
  Matrix<double> inputs_;
  Matrix<double> points_;
  Matrix<double> h_;
  std::vector<double> v_;
  Matrix<double> weights_;
  std::optional<StageCovariance::Evaluator> covariance_;
};

std::unique_ptr<Member::Evaluator> StagedMember::evaluator(std::size_t batch) const {
  return std::make_unique<StagedEvaluator>(*this, batch);
}

}  // namespace

std::shared_ptr<const Member> make_staged_member(StagedParts parts) {
  return std::make_shared<StagedMember>(std::move(parts));
}

std::shared_ptr<const Member> load_staged_member(const PartReader& term, MemberShape shape) {
  const PartReader file = term.part("staged");
  if (!file.has("shares")) return nullptr;
  StagedParts parts{FidelityCurve::load(file.part("curve"))};
  const std::size_t stages = parts.curve.stages();
  const std::size_t inputs = parts.curve.stage_inputs(shape.inputs);
  parts.shares = file.doubles("shares", stages);
  const bool has_variance = file.has("process.0.settings");
  if (!has_variance || file.has("mean.0.step")) {
    // Functions that serve only as the variance's features need not give scores.
    const bool has_mean = std::any_of(parts.shares.begin(), parts.shares.end(),
                                      [](double share) { return share != 0; });
    parts.functions = StageFunctions::load(file.part("mean"), stages, inputs,
                                           has_mean ? shape.scores : PartReader::kAny);
  }
  for (std::size_t t = 0; has_variance && t < stages; ++t) {
    parts.processes.push_back(
        StageProcess::load(file.part("process").part(t), inputs, parts.functions.score_count()));
  }
  return make_staged_member(std::move(parts));
}

}  // namespace ifc
