#include "posterior/paper/gp_basis.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/kernels.hpp"
#include "tensors/stored.hpp"

namespace ifc {
namespace {

class GpBasisEvaluator : public Evaluator {
 public:
  GpBasisEvaluator(const GpBasisParts& parts, std::span<const FidelityPrior> priors,
                   std::size_t batch)
      : parts_(parts),
        priors_(priors),
        starts_(group_starts(parts.latent.shape())),
        latent_(parts.latent, batch),
        weights_(parts.anchors.size()),
        features_(batch, starts_.back()),
        mean_(starts_[priors.size()], parts.basis.rows()),
        scores_(batch, parts.basis.rows()),
        float_scores_(batch, parts.basis.rows()) {
    features_.fill(1);
  }

  Factors factors(ConstView x, double spacing) override {
    const double m = parts_.latent.fidelity_at(spacing);
    interpolate_mean(m);
    const View features = features_.view().row_range(0, x.rows);
    copy(latent_.evaluate(x, m), features);
    copy(x, features.col_range(starts_[1], x.cols));
    kernels::multiply(features.col_range(0, mean_.rows()), mean_,
                      scores_.view().row_range(0, x.rows));
    std::copy_n(scores_.data(), x.rows * scores_.cols(), float_scores_.data());
    return {float_scores_.view().row_range(0, x.rows), parts_.basis};
  }

 private:
  void interpolate_mean(double m) {
    const std::size_t anchors = weights_.size();
    for (std::size_t g = 0; g < priors_.size(); ++g) {
      const std::size_t entries = (starts_[g + 1] - starts_[g]) * mean_.cols();
      priors_[g].weights({&m, 1}, {weights_.data(), anchors, 1});
      kernels::multiply(ConstView{weights_.data(), 1, anchors},
                        ConstView{&parts_.mean(anchors * starts_[g], 0), anchors, entries},
                        View{&mean_(starts_[g], 0), 1, entries});
    }
  }

  const GpBasisParts& parts_;
  std::span<const FidelityPrior> priors_;
  std::array<std::size_t, 4> starts_;
  LatentEvaluator latent_;
  std::vector<double> weights_;
  Matrix<double> features_;
  Matrix<double> mean_;
  Matrix<double> scores_;
  Matrix<float> float_scores_;
};

class GpBasisSurrogate : public Surrogate {
 public:
  explicit GpBasisSurrogate(GpBasisParts parts)
      : parts_(std::move(parts)), kernels_(parts_.kernels.size(), 4) {
    for (const FidelityKernel& kernel : parts_.kernels) {
      const std::array numbers{kernel.length, kernel.bell, kernel.smooth, kernel.rough};
      std::copy(numbers.begin(), numbers.end(), &kernels_(priors_.size(), 0));
      priors_.emplace_back(parts_.anchors.size());
      require_stored(priors_.back().set(parts_.anchors, kernel), "prior.kernels");
    }
  }

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t batch) const override {
    return std::make_unique<GpBasisEvaluator>(parts_, priors_, batch);
  }

  void save(TensorFileWriter& file) const override {
    parts_.latent.save(file);
    file.add("prior.anchors", parts_.anchors, {parts_.anchors.size()});
    save_matrix(file, "prior.kernels", kernels_);
    save_matrix(file, "posterior.mean", parts_.mean);
    save_matrix(file, "posterior.basis", parts_.basis);
  }

 private:
  GpBasisParts parts_;
  Matrix<double> kernels_;
  std::vector<FidelityPrior> priors_;
};

}  // namespace

std::shared_ptr<const Surrogate> make_gp_basis(GpBasisParts parts) {
  return std::make_shared<GpBasisSurrogate>(std::move(parts));
}

std::shared_ptr<const Surrogate> load_gp_basis(const TensorFileReader& file, SurrogateShape shape) {
  constexpr std::size_t kAny = TensorFileReader::kAny;
  GpBasisParts parts{LatentMap::load(file, shape.inputs), file.doubles("prior.anchors", {kAny})};
  require_stored(!parts.anchors.empty() && parts.anchors.size() <= 64, "prior.anchors");
  const Matrix<double> kernels = load_matrix(file, "prior.kernels", kAny, 4);
  require_stored(kernels.rows() <= 3, "prior.kernels");
  for (std::size_t g = 0; g < kernels.rows(); ++g) {
    parts.kernels.push_back({kernels(g, 0), kernels(g, 1), kernels(g, 2), kernels(g, 3)});
  }
  parts.basis = load_matrix<float>(file, "posterior.basis", kAny, shape.outputs);
  const std::size_t features = group_starts(parts.latent.shape())[kernels.rows()];
  parts.mean =
      load_matrix(file, "posterior.mean", parts.anchors.size() * features, parts.basis.rows());
  return make_gp_basis(std::move(parts));
}

}  // namespace ifc
