#include "posterior/neural_member.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "kernels/kernels.hpp"
#include "numerics/dense.hpp"

namespace ifc {

FidelityKernel::Terms FidelityKernel::terms(double gap) const {
  const double r = gap / length;
  return {rbf * std::exp(-r * r / 2), smooth * (1 + r) * std::exp(-r), rough * std::exp(-gap)};
}

double FidelityKernel::operator()(double a, double b) const {
  const Terms all = terms(std::abs(a - b));
  return all.rbf + all.smooth + all.rough;
}

FidelityPrior::FidelityPrior(std::size_t anchors)
    : anchors_(anchors), covariance_(anchors, anchors), factor_(anchors) {}

bool FidelityPrior::set(std::span<const double> anchors, const FidelityKernel& kernel) {
  std::copy(anchors.begin(), anchors.end(), anchors_.begin());
  kernel_ = kernel;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) covariance_(i, j) = kernel(anchors[i], anchors[j]);
    covariance_(i, i) *= 1 + kJitter;
  }
  return factor_.factor(covariance_);
}

void FidelityPrior::weights(std::span<const double> m, View w) const {
  for (std::size_t t = 0; t < anchors_.size(); ++t) {
    for (std::size_t i = 0; i < m.size(); ++i) {
      w(t, i) = i > 0 && m[i] == m[i - 1] ? w(t, i - 1) : kernel_(anchors_[t], m[i]);
    }
  }
  factor_.solve_lower(w);
}

LatentMap LatentMap::load(const PartReader& file, std::size_t inputs) {
  const auto [rank, steps, order, finest_spacing] = file.numbers<4>("settings");
  const FlowShape shape{inputs, file.count(rank, 1, 100'000, "settings")};
  return {shape, file.doubles("networks", shape.parameter_count()),
          file.count(steps, 1, kMostTrainedSteps, "settings"), order, finest_spacing};
}

void LatentMap::save(const PartWriter& file) const {
  file.numbers("settings", {static_cast<double>(shape.rank), static_cast<double>(steps), order,
                            finest_spacing});
  file.array("networks", parameters);
}

namespace {

class NeuralEvaluator final : public Member::Evaluator {
 public:
  NeuralEvaluator(const NeuralParts& parts, std::span<const FidelityPrior> priors,
                  std::size_t batch)
      : parts_(parts),
        priors_(priors),
        starts_(group_starts(parts_.latent.shape)),
        flow_(parts_.latent.shape, batch),
        tangent_(parts_.latent.shape),
        m_(batch),
        w_(parts_.anchors.size()),
        features_(batch, starts_.back()),
        mean_{parts_.mean, {parts_.features(), parts_.mean.cols()}},
        explained_{parts_.explained, {parts_.features(), parts_.explained.cols()}},
        scaled_(batch, parts_.features()),
        products_(batch, parts_.explained.cols()) {
    features_.fill(1);
  }

  void add_mean(ConstView x, double spacing, double weight, View scores) override {
    const double m = parts_.latent.fidelity_at(spacing);
    kernels::multiply(features_at(x, m), interpolate(mean_, m), scores,
                      {.alpha = weight, .beta = 1});
  }

  /// The features times their weights' prior deviations, and what the runs explain of those.
  std::array<ConstView, 2> variance_factors(ConstView x, double m) {
    const ConstView features = features_at(x, m);
    const View products = products_.view().row_range(0, x.rows);
    if (products.cols > 0) kernels::multiply(features, interpolate(explained_, m), products);
    for (std::size_t n = 0; n < x.rows; ++n) {
      kernels::multiply_entries(parts_.deviations, row_span(features, n), scaled_.row(n));
    }
    return {scaled_.view().row_range(0, x.rows), products};
  }

  void variance(ConstView x, double spacing, std::span<double> variances) override {
    const double m = parts_.latent.fidelity_at(spacing);
    variance_factors(x, m);
    const double noise = parts_.noise(spacing);
    for (std::size_t n = 0; n < x.rows; ++n) {
      double prior = 0;
      for (std::size_t g = 0; g < priors_.size(); ++g) {
        const auto own = scaled_.row(n).subspan(starts_[g], starts_[g + 1] - starts_[g]);
        // At an anchor w(m) falls short by the jitter, which is no error of the model's.
        prior += parts_.kernels[g](m, m) / (1 + FidelityPrior::kJitter) * kernels::dot(own, own);
      }
      variances[n] =
          std::max(prior - kernels::dot(products_.row(n), products_.row(n)), 0.0) + noise;
    }
  }

  void add_jacobian(ConstView x, double spacing, double weight, View slopes) override {
    const LatentMap& latent = parts_.latent;
    const double m = latent.fidelity_at(spacing);
    const ConstView mean = interpolate(mean_, m);
    kernels::multiply(
        tangent_.slopes(latent.parameters, row_span(x, 0), m, steps_to_reach(m, latent.steps)),
        mean.row_range(0, starts_[1]), slopes, {.alpha = weight, .beta = 1});
    for (std::size_t i = 0; priors_.size() > 1 && i < x.cols; ++i) {
      kernels::axpy(weight, row_span(mean, starts_[1] + i), row_span(slopes, i));
    }
  }

 private:
  /// A matrix with a row for each anchor and feature, summed over the anchors at one fidelity.
  struct Interpolated {
    const Matrix<double>& source;
    Matrix<double> values;
    double m = std::numeric_limits<double>::quiet_NaN();
  };

  ConstView features_at(ConstView x, double m) {
    const LatentMap& latent = parts_.latent;
    const View features = features_.view().row_range(0, x.rows);
    std::fill_n(m_.begin(), x.rows, m);
    flow_.forward(latent.parameters, {x, m_, steps_to_reach(m, latent.steps)},
                  features.col_range(0, starts_[1]));
    copy(x, features.col_range(starts_[1], x.cols));
    return features.col_range(0, parts_.features());
  }

  ConstView interpolate(Interpolated& matrix, double m) {
    const std::size_t anchors = w_.size();
    for (std::size_t g = 0; m != matrix.m && g < priors_.size(); ++g) {
      const std::size_t entries = (starts_[g + 1] - starts_[g]) * matrix.values.cols();
      priors_[g].weights({&m, 1}, {w_.data(), anchors, 1});
      kernels::multiply(ConstView{w_.data(), 1, anchors},
                        ConstView{&matrix.source(anchors * starts_[g], 0), anchors, entries},
                        View{&matrix.values(starts_[g], 0), 1, entries});
    }
    matrix.m = m;
    return matrix.values;
  }

  const NeuralParts& parts_;
  std::span<const FidelityPrior> priors_;
  std::array<std::size_t, 4> starts_;
  LatentFlow flow_;
  FlowTangent tangent_;
  std::vector<double> m_;
  std::vector<double> w_;
  Matrix<double> features_;
  Interpolated mean_;
  Interpolated explained_;
  Matrix<double> scaled_, products_;
};

class NeuralJoint final : public Member::Joint {
 public:
  NeuralJoint(const NeuralParts& parts, NeuralEvaluator evaluator, ConstView x,
              std::span<const double> spacings)
      : parts_(parts),
        scaled_(x.rows, parts_.features()),
        explained_(x.rows, parts_.explained.cols()) {
    variances.resize(x.rows);
    for (std::size_t n = 0; n < x.rows; ++n) {
      m_.push_back(parts_.latent.fidelity_at(spacings[n]));
      const auto [scaled, explained] = evaluator.variance_factors(x.row_range(n, 1), m_[n]);
      copy(scaled, scaled_.view().row_range(n, 1));
      copy(explained, explained_.view().row_range(n, 1));
      evaluator.variance(x.row_range(n, 1), spacings[n], {&variances[n], 1});
      variances[n] -= noise.emplace_back(parts_.noise(spacings[n]));
    }
  }

  [[nodiscard]] Matrix<double> rows(std::size_t first, std::size_t count) const override {
    Matrix<double> result = product(explained_.view().row_range(first, count), explained_,
                                    {.transpose_b = true, .alpha = -1});
    const auto starts = group_starts(parts_.latent.shape);
    for (std::size_t g = 0; g < parts_.kernels.size(); ++g) {
      const ConstView own = scaled_.view().col_range(starts[g], starts[g + 1] - starts[g]);
      const Matrix<double> prior = product(own.row_range(first, count), own, {.transpose_b = true});
      for (std::size_t j = 0; j < prior.size(); ++j) {
        result.values()[j] += parts_.kernels[g](m_[first + j / own.rows], m_[j % own.rows]) /
                              (1 + FidelityPrior::kJitter) * prior.values()[j];
      }
    }
    return result;
  }

 private:
  const NeuralParts& parts_;
  std::vector<double> m_;
  Matrix<double> scaled_, explained_;
};

struct NeuralMember final : Member {
  explicit NeuralMember(NeuralParts own_parts)
      : parts(std::move(own_parts)), priors(parts.priors()), kernels(priors.size(), 4) {
    for (std::size_t g = 0; g < priors.size(); ++g) {
      const auto& [length, rbf, smooth, rough] = parts.kernels[g];
      std::copy_n(std::array{length, rbf, smooth, rough}.begin(), 4, &kernels(g, 0));
    }
  }

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override {
    return std::make_unique<NeuralEvaluator>(parts, priors, batch);
  }

  [[nodiscard]] std::unique_ptr<Joint> joint(ConstView x,
                                             std::span<const double> spacings) const override {
    if (parts.explained.size() == 0) return nullptr;
    return std::make_unique<NeuralJoint>(parts, NeuralEvaluator(parts, priors, 1), x, spacings);
  }

  void save(const PartWriter& term) const override {
    const PartWriter file = term.part("neural");
    parts.latent.save(file.part("latent"));
    file.array("anchors", parts.anchors);
    file.matrix("kernels", kernels);
    file.matrix("mean", parts.mean);
    file.array("deviations", parts.deviations);
    file.matrix("noise", parts.noise.knots);
    file.matrix("explained", parts.explained);
  }

  NeuralParts parts;
  std::vector<FidelityPrior> priors;
  Matrix<double> kernels;
};

}  // namespace

std::vector<FidelityPrior> NeuralParts::priors() const {
  std::vector<FidelityPrior> result;
  for (const FidelityKernel& kernel : kernels) {
    require_stored(result.emplace_back(anchors.size()).set(anchors, kernel), "kernels");
  }
  return result;
}

void NeuralParts::load_priors(const PartReader& file) {
  anchors = file.doubles("anchors", PartReader::kAny);
  file.require(anchors.size() <= 64, "anchors");
  const Matrix<double> stored = file.matrix("kernels", PartReader::kAny, 4);
  file.require(stored.rows() <= 3, "kernels");
  for (std::size_t g = 0; g < stored.rows(); ++g) {
    kernels.push_back({stored(g, 0), stored(g, 1), stored(g, 2), stored(g, 3)});
  }
}

NeuralParts latent_scores(LatentMap latent, double gain) {
  const auto starts = group_starts(latent.shape);
  const std::size_t rank = latent.shape.rank;
  // One anchor and an endless length make w(m) = 1.
  const FidelityKernel constant{.length = std::numeric_limits<double>::max(), .rbf = 1};
  NeuralParts parts{std::move(latent), {0}, {constant, constant, constant}, {starts[3], rank + 1}};
  for (std::size_t k = 0; k < rank; ++k) parts.mean(k, k) = gain;
  parts.mean(starts[2], rank) = gain;
  parts.deviations.resize(parts.features());
  return parts;
}

std::shared_ptr<const Member> make_neural_member(NeuralParts parts) {
  return std::make_shared<NeuralMember>(std::move(parts));
}

std::shared_ptr<const Member> load_neural_member(const PartReader& term, MemberShape shape) {
  const PartReader file = term.part("neural");
  if (!file.has("mean")) return nullptr;
  NeuralParts parts{LatentMap::load(file.part("latent"), shape.inputs)};
  parts.load_priors(file);
  parts.mean = file.matrix("mean", parts.anchors.size() * parts.features(), shape.scores);
  parts.deviations = file.doubles("deviations", parts.features());
  parts.noise = SpacingTable::load(file, "noise");
  if (file.has("explained")) {
    parts.explained = file.matrix("explained", parts.mean.rows(), PartReader::kAny);
  }
  return make_neural_member(std::move(parts));
}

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
