#include "posterior/neural/neural_member.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/kernels.hpp"
#include "numerics/flow_tangent.hpp"

namespace ifc {
namespace {

struct NeuralMember final : Member {
  explicit NeuralMember(NeuralParts own_parts)
      : parts(std::move(own_parts)), priors(parts.priors()), kernels(priors.size(), 4) {
    for (std::size_t g = 0; g < priors.size(); ++g) {
      const auto& [length, bell, smooth, rough] = parts.kernels[g];
      std::copy_n(std::array{length, bell, smooth, rough}.begin(), 4, &kernels(g, 0));
    }
  }

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override;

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

class NeuralEvaluator final : public Member::Evaluator {
 public:
  NeuralEvaluator(const NeuralMember& member, std::size_t batch)
      : parts_(member.parts),
        priors_(member.priors),
        starts_(group_starts(parts_.latent.shape)),
        flow_(parts_.latent.shape, batch),
        tangent_(parts_.latent.shape),
        m_(batch),
        w_(parts_.anchors.size()),
        features_(batch, starts_.back()),
        mean_{parts_.mean, {parts_.features(), parts_.mean.cols()}},
        explained_{parts_.explained, {parts_.features(), parts_.explained.cols()}},
        products_(batch, parts_.explained.cols()) {
    features_.fill(1);
  }

  void add_mean(ConstView x, double spacing, double weight, View scores) override {
    const double m = parts_.latent.fidelity_at(spacing);
    kernels::multiply(features_at(x, m), interpolate(mean_, m), scores,
                      {.alpha = weight, .beta = 1});
  }

  void variance(ConstView x, double spacing, std::span<double> variances) override {
    const double m = parts_.latent.fidelity_at(spacing);
    const ConstView features = features_at(x, m);
    if (products_.cols() > 0) {
      kernels::multiply(features, interpolate(explained_, m),
                        products_.view().row_range(0, x.rows));
    }
    const double noise = parts_.noise(spacing);
    for (std::size_t n = 0; n < x.rows; ++n) {
      double prior = 0;
      for (std::size_t g = 0; g < priors_.size(); ++g) {
        double square = 0;
        for (std::size_t j = starts_[g]; j < starts_[g + 1]; ++j) {
          square += std::pow(parts_.deviations[j] * features(n, j), 2);
        }
        // At an anchor w(m) falls short by the jitter, which is no doubt of the model's.
        prior += parts_.kernels[g](m, m) / (1 + FidelityPrior::kJitter) * square;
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
  Matrix<double> products_;
};

std::unique_ptr<Member::Evaluator> NeuralMember::evaluator(std::size_t batch) const {
  return std::make_unique<NeuralEvaluator>(*this, batch);
}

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
  const FidelityKernel constant{.length = std::numeric_limits<double>::max(), .bell = 1};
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

}  // namespace ifc
