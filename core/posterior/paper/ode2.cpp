#include "posterior/paper/ode2.hpp"

#include <array>
#include <limits>
#include <utility>

#include "tensors/tensor_file.hpp"

namespace ifc {
namespace {

class Ode2Evaluator : public Evaluator {
 public:
  Ode2Evaluator(const Ode2Parts& parts, std::size_t batch)
      : parts_(parts),
        latent_(parts.latent, batch),
        flow_(parts.knots.count),
        cubics_(4 * parts.knots.intervals()),
        features_(batch, parts.latent.shape().rank + 1),
        basis_(features_.cols(), parts.nu.size() / features_.cols()) {}

  Factors factors(ConstView x, double spacing) override {
    const double m = parts_.latent.fidelity_at(spacing);
    if (m != basis_m_) move_basis(m);
    const ConstView h = latent_.evaluate(x, m);
    for (std::size_t i = 0; i < h.rows; ++i) {
      for (std::size_t k = 0; k <= h.cols; ++k) {
        features_(i, k) = static_cast<float>(parts_.gain * (k < h.cols ? h(i, k) : 1));
      }
    }
    return {features_.view().row_range(0, h.rows), basis_};
  }

 private:
  void move_basis(double m) {
    Knots knots = parts_.knots;
    knots.steps = steps_to_reach(m, knots.steps);
    flow_.tabulate(parts_.gamma, m, knots, cubics_);
    kernels::look_up(knots.table(cubics_), parts_.nu, basis_.values());
    basis_m_ = m;
  }

  const Ode2Parts& parts_;
  LatentEvaluator latent_;
  BasisFlow flow_;
  std::vector<float> cubics_;
  Matrix<float> features_;
  Matrix<float> basis_;
  double basis_m_ = std::numeric_limits<double>::quiet_NaN();
};

class Ode2Surrogate : public Surrogate {
 public:
  enum Setting { kReach, kKnots, kSteps, kGain, kSettings };

  explicit Ode2Surrogate(Ode2Parts parts)
      : parts_(std::move(parts)),
        settings_{parts_.knots.reach, static_cast<double>(parts_.knots.count),
                  static_cast<double>(parts_.knots.steps), parts_.gain} {}

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override {
    return std::make_unique<Ode2Evaluator>(parts_, batch);
  }

  void save(TensorFileWriter& file) const override {
    const std::size_t features = parts_.latent.shape().rank + 1;
    parts_.latent.save(file);
    file.add("ode2.settings", settings_, {settings_.size()});
    file.add("ode2.gamma", parts_.gamma, {parts_.gamma.size()});
    file.add("ode2.nu", parts_.nu, {features, parts_.nu.size() / features});
  }

 private:
  Ode2Parts parts_;
  std::array<double, kSettings> settings_;
};

}  // namespace

std::shared_ptr<const Surrogate> make_ode2(Ode2Parts parts) {
  return std::make_shared<Ode2Surrogate>(std::move(parts));
}

std::shared_ptr<const Surrogate> load_ode2(const TensorFileReader& file, SurrogateShape shape) {
  using enum Ode2Surrogate::Setting;
  LatentMap latent = LatentMap::load(file, shape.inputs);
  const std::size_t features = latent.shape().rank + 1;
  const std::vector<double> settings = file.doubles("ode2.settings", {kSettings});
  const Knots knots{settings[kReach],
                    stored_count(settings[kKnots], 4, Knots::kMost, "ode2.settings"),
                    stored_count(settings[kSteps], 1, kMostPaperSteps, "ode2.settings")};
  return make_ode2({std::move(latent), file.doubles("ode2.gamma", {kGamma.parameter_count()}),
                    knots, settings[kGain], file.floats("ode2.nu", {features, shape.outputs})});
}

}  // namespace ifc
