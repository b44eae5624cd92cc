#include "posterior/staged/scaled_member.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

constexpr std::size_t kMostRegressions = 4;

/// Its regressions hold the weights of each level's field in place of its step's.
struct ScaledMember final : Member {
  explicit ScaledMember(ScaledParts own) : parts(std::move(own)) {}

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override;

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

class ScaledEvaluator final : public Member::Evaluator {
 public:
  ScaledEvaluator(const ScaledParts& parts, std::size_t batch)
      : parts_(parts),
        inputs_(batch, parts.log_sizes.front().features.front().kernel.inputs()),
        points_(batch, inputs_.cols() + 2),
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

  void variance(ConstView /*x*/, double /*spacing*/, std::span<double> variances) override {
    std::fill(variances.begin(), variances.end(), 0.0);
  }

  /// d(size shape) = size (d log size  shape + d shape).
  void add_jacobian(ConstView x, double spacing, double weight, View slopes) override {
    set_sizes(x, spacing, weight);
    for (std::size_t i = 0; i < x.cols; ++i) {
      for_each_level([&](std::size_t t) {
        double growth = 0;
        for (const StageFunctions& log_size : parts_.log_sizes) {
          growth += kernels::dot(set_slopes(log_size, t, i), log_size.steps[t].values());
        }
        growth *= sizes_(t, 0);
        kernels::axpy(growth, parts_.constant_shape, row_span(slopes, i));
        for (const StageFunctions& shape : parts_.shapes) {
          set_features(shape, 1);
          add_shape(shape, t, {&growth, 1}, slopes.row_range(i, 1));
          set_slopes(shape, t, i);
          add_shape(shape, t, sizes_.row(t), slopes.row_range(i, 1));
        }
      });
    }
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

  std::span<const double> set_slopes(const StageFunctions& functions, std::size_t t,
                                     std::size_t i) {
    const std::span<double> slopes = h_.row(0).first(functions.steps[t].rows());
    functions.feature_slopes(inputs_.view().row_range(0, 1), i, points_.view().row_range(0, 1),
                             slopes);
    return slopes;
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
  Matrix<double> inputs_, points_;
  std::vector<double> v_;
  Matrix<double> sizes_, shape_, h_;
};

std::unique_ptr<Member::Evaluator> ScaledMember::evaluator(std::size_t batch) const {
  return std::make_unique<ScaledEvaluator>(parts, batch);
}

void load_regressions(const PartReader& file, const FidelityCurve& curve, MemberShape shape,
                      std::vector<StageFunctions>& list) {
  while (list.size() < kMostRegressions && file.part(list.size()).has("0.step")) {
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
