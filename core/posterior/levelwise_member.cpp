#include "posterior/levelwise_member.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "posterior/neural/neural_member.hpp"

namespace ifc {
namespace {

struct LevelwiseMember final : Member {
  LevelwiseMember(std::shared_ptr<const Member> own_network, FidelityCurve own_curve,
                  std::size_t own_stages)
      : network(std::move(own_network)), curve(std::move(own_curve)), stages(own_stages) {}

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override;

  void save(const PartWriter& term) const override {
    const PartWriter file = term.part("levelwise");
    network->save(file);
    curve.save(file.part("curve"));
    file.numbers("stages", {static_cast<double>(stages)});
  }

  std::shared_ptr<const Member> network;
  FidelityCurve curve;
  std::size_t stages;
};

class LevelwiseEvaluator final : public Member::Evaluator {
 public:
  LevelwiseEvaluator(const LevelwiseMember& member, std::size_t batch)
      : member_(member),
        network_(member.network->evaluator(batch)),
        steps_(member.curve.stages()) {}

  void add_mean(ConstView x, double spacing, double weight, View scores) override {
    for_each_level(spacing, [&](double at, double share) {
      network_->add_mean(x, at, weight * share, scores);
    });
  }

  void variance(ConstView /*x*/, double /*spacing*/, std::span<double> variances) override {
    std::fill(variances.begin(), variances.end(), 0.0);
  }

  void add_jacobian(ConstView x, double spacing, double weight, View slopes) override {
    for_each_level(spacing, [&](double at, double share) {
      network_->add_jacobian(x, at, weight * share, slopes);
    });
  }

 private:
  /// Calls visit(spacing of the level, its weight).
  template <class Visit>
  void for_each_level(double spacing, const Visit& visit) {
    const FidelityCurve& curve = member_.curve;
    curve.weights(spacing, steps_);
    for (std::size_t t = 0; t < member_.stages; ++t) {
      const double share = level_weight(std::span(steps_).first(member_.stages), t);
      if (share != 0) visit(curve.spacing_is_input ? spacing : curve.spacings[t], share);
    }
  }

  const LevelwiseMember& member_;
  std::unique_ptr<Member::Evaluator> network_;
  std::vector<double> steps_;
};

std::unique_ptr<Member::Evaluator> LevelwiseMember::evaluator(std::size_t batch) const {
  return std::make_unique<LevelwiseEvaluator>(*this, batch);
}

}  // namespace

std::shared_ptr<const Member> make_levelwise_member(std::shared_ptr<const Member> network,
                                                    FidelityCurve curve, std::size_t stages) {
  return std::make_shared<LevelwiseMember>(std::move(network), std::move(curve), stages);
}

std::shared_ptr<const Member> load_levelwise_member(const PartReader& term, MemberShape shape) {
  const PartReader file = term.part("levelwise");
  if (!file.has("stages")) return nullptr;
  FidelityCurve curve = FidelityCurve::load(file.part("curve"));
  const std::size_t stages = file.count(file.numbers<1>("stages")[0], 1, curve.stages(), "stages");
  std::shared_ptr<const Member> network = load_neural_member(file, shape);
  file.require(network != nullptr, "neural");
  return make_levelwise_member(std::move(network), std::move(curve), stages);
}

}  // namespace ifc
