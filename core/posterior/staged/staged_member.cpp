#include "posterior/staged/staged_member.hpp"

#include <algorithm>
#include <cmath>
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

  [[nodiscard]] ConstView runs() const override {
    return functions.features.empty() ? ConstView() : functions.features.front().x.view();
  }

  /// A query counts as one at the nearest stage.
  [[nodiscard]] std::unique_ptr<Joint> joint(ConstView x,
                                             std::span<const double> spacings) const override {
    if (!covariance) return nullptr;
    Matrix<double> own(x.rows, inputs());
    std::vector<std::size_t> stages(x.rows);
    for (std::size_t n = 0; n < x.rows; ++n) {
      curve.write_stage_inputs(x.row_range(n, 1), spacings[n], own.view().row_range(n, 1));
      const auto distance = [&](std::size_t t) {
        return std::abs(std::log(curve.spacings[t] / spacings[n]));
      };
      for (std::size_t t = 1; t < curve.stages(); ++t) {
        if (distance(t) < distance(stages[n])) stages[n] = t;
      }
    }
    return covariance->joint(own, stages);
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
        scratch_(points_.cols() + 2, KernelFeatures::kSlopeBlock),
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
    member_.functions.add_slopes(stage_inputs(x, spacing), weights_at(spacing), weight,
                                 points_.view().row_range(0, 1), scratch_, slopes);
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
  Matrix<double> inputs_, points_, scratch_, h_;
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

namespace {

constexpr std::size_t kMaxRegressions = 4;

class ScaledEvaluator final : public Member::Evaluator {
 public:
  ScaledEvaluator(const ScaledParts& parts, std::size_t batch)
      : parts_(parts),
        inputs_(batch, parts.log_sizes.front().features.front().kernel.inputs()),
        points_(batch, inputs_.cols() + 2),
        scratch_(points_.cols() + 2, KernelFeatures::kSlopeBlock),
        growth_(inputs_.cols(), 1),
        v_(parts.curve.stages()),
        sizes_(v_.size(), batch),
        shape_(batch, parts.origin.size()) {
    std::size_t features = 0;
    for (const auto* list : {&parts.log_sizes, &parts.shapes}) {
      for (const StageFunctions& each : *list) features = std::max(features, each.feature_count());
    }
    h_ = Matrix<double>(batch, features);
  }

  void add_mean(ConstView x, double spacing, double weight, View scores) override {
    set_sizes(x, spacing, weight);
    for (std::size_t n = 0; n < x.rows; ++n) {
      double size = 0;
      for_each_level([&](std::size_t t) { size += sizes_(t, n); });
      kernels::axpy(weight, parts_.origin, row_span(scores, n));
      kernels::axpy(size, parts_.constant_shape, row_span(scores, n));
    }
    for (const StageFunctions& shape : parts_.shapes) {
      set_features(shape, x.rows);
      for_each_level([&](std::size_t t) { add_shape(shape, t, sizes_.row(t), scores); });
    }
  }

  /// d(size shape) = size (d log size  shape + d shape).
  void add_jacobian(ConstView x, double spacing, double weight, View slopes) override {
    set_sizes(x, spacing, weight);
    const ConstView inputs = inputs_.view().row_range(0, 1);
    const View point = points_.view().row_range(0, 1);
    const View growth{growth_.data(), x.cols, 1};
    const View whole = shape_.view().row_range(0, 1);
    for_each_level([&](std::size_t t) {
      growth_.fill(0);
      for (const StageFunctions& log_size : parts_.log_sizes) {
        log_size.add_slopes(inputs, log_size.steps[t], sizes_(t, 0), point, scratch_, growth);
      }
      std::copy(parts_.constant_shape.begin(), parts_.constant_shape.end(), whole.data);
      for (const StageFunctions& shape : parts_.shapes) {
        const View h = h_.view().block(0, 0, 1, shape.steps[t].rows());
        shape.evaluate_features(inputs, point, h);
        kernels::multiply(h, shape.steps[t], whole, {.beta = 1});
        shape.add_slopes(inputs, shape.steps[t], sizes_(t, 0), point, scratch_, slopes);
      }
      kernels::multiply(growth, whole, slopes, {.beta = 1});
    });
  }

 private:
  template <class Visit>
  void for_each_level(const Visit& visit) const {
    for (std::size_t t = 0; t < v_.size(); ++t) {
      if (level_weight(v_, t) != 0) visit(t);
    }
  }

  /// Each level's size for each run, times that level's weight.
  void set_sizes(ConstView x, double spacing, double weight) {
    parts_.curve.weights(spacing, v_);
    parts_.curve.write_stage_inputs(x, spacing, inputs_.view().row_range(0, x.rows));
    sizes_.fill(0);
    for (const StageFunctions& log_size : parts_.log_sizes) {
      set_features(log_size, x.rows);
      for_each_level([&](std::size_t t) {
        for (std::size_t n = 0; n < x.rows; ++n) {
          sizes_(t, n) += kernels::dot(log_size.steps[t].values(), h_.row(n));
        }
      });
    }
    for_each_level([&](std::size_t t) {
      for (double& size : sizes_.row(t).first(x.rows)) {
        size = weight * level_weight(v_, t) * std::exp(std::min(size, ScaledParts::kMostLogSize));
      }
    });
  }

  void set_features(const StageFunctions& functions, std::size_t runs) {
    const std::size_t features = functions.steps[active_stages(v_) - 1].rows();
    functions.evaluate_features(inputs_.view().row_range(0, runs),
                                points_.view().row_range(0, runs),
                                h_.view().block(0, 0, runs, features));
  }

  /// Adds each run's multiple of level t's shape, from the features in h_.
  void add_shape(const StageFunctions& shape, std::size_t t, std::span<const double> multiples,
                 View scores) {
    kernels::multiply(h_.view().block(0, 0, scores.rows, shape.steps[t].rows()), shape.steps[t],
                      shape_.view().row_range(0, scores.rows));
    for (std::size_t n = 0; n < scores.rows; ++n) {
      kernels::axpy(multiples[n], shape_.row(n), row_span(scores, n));
    }
  }

  const ScaledParts& parts_;
  Matrix<double> inputs_, points_, scratch_, growth_;
  std::vector<double> v_;
  Matrix<double> sizes_, shape_, h_;
};

/// Its regressions hold the weights of each level's field in place of its step's.
struct ScaledMember final : Member {
  explicit ScaledMember(ScaledParts own) : parts(std::move(own)) {}

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override {
    return std::make_unique<ScaledEvaluator>(parts, batch);
  }

  [[nodiscard]] ConstView runs() const override {
    return parts.log_sizes.front().features.front().x;
  }

  void save(const PartWriter& term) const override {
    const PartWriter file = term.part("scaled");
    parts.curve.save(file.part("curve"));
    file.array("origin", parts.origin);
    file.array("constant_shape", parts.constant_shape);
    for (std::size_t k = 0; k < parts.log_sizes.size(); ++k) {
      parts.log_sizes[k].save(file.part("log_size").part(k));
    }
    for (std::size_t k = 0; k < parts.shapes.size(); ++k) {
      parts.shapes[k].save(file.part("shape").part(k));
    }
  }

  ScaledParts parts;
};

void load_regressions(const PartReader& file, const FidelityCurve& curve, MemberShape shape,
                      std::vector<StageFunctions>& list) {
  while (list.size() < kMaxRegressions && file.part(list.size()).has("0.step")) {
    list.push_back(StageFunctions::load(file.part(list.size()), curve.stages(),
                                        curve.stage_inputs(shape.inputs), shape.scores));
  }
}

}  // namespace

std::shared_ptr<const Member> make_scaled_member(ScaledParts parts) {
  for (auto* list : {&parts.log_sizes, &parts.shapes}) {
    for (StageFunctions& each : *list) {
      for (std::size_t t = 1; t < each.steps.size(); ++t) {
        kernels::axpy(1, each.steps[t - 1].values(), each.steps[t].values());
      }
    }
  }
  return std::make_shared<ScaledMember>(std::move(parts));
}

std::shared_ptr<const Member> load_scaled_member(const PartReader& term, MemberShape shape) {
  const PartReader file = term.part("scaled");
  if (!file.has("origin")) return nullptr;
  ScaledParts parts{FidelityCurve::load(file.part("curve")), file.doubles("origin", shape.scores)};
  parts.constant_shape = file.doubles("constant_shape", shape.scores);
  load_regressions(file.part("log_size"), parts.curve, {shape.inputs, 1}, parts.log_sizes);
  load_regressions(file.part("shape"), parts.curve, shape, parts.shapes);
  file.require(!parts.log_sizes.empty(), "log_size");
  return std::make_shared<ScaledMember>(std::move(parts));
}

}  // namespace ifc
