#include "fit/blend/thinning.hpp"

#include <algorithm>
#include <numeric>

#include "fit/blend/blend_variance.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// The mean square change that all the dropping may make, as a share of the blend's error's.
constexpr double kNegligibleChange = 0.05;

class Thinning {
 public:
  explicit Thinning(Blend& blend)
      : blend_(blend),
        x_(blend.probe_inputs()),
        values_(blend.candidates.size()),
        allowed_(kNegligibleChange * left_out_square(blend)) {
    for (std::size_t k = 0; k < values_.size(); ++k) evaluate(k);
    original_ = sum();
    scales_ = blend.scales_of(original_);
  }

  void try_without(std::size_t k) {
    std::vector<Candidate>& all = blend_.candidates;
    const double weight = all[k].weight;
    if (weight == 0 || weight > 0.999) return;
    const auto rescale = [&](double factor, double own) {
      for (Candidate& candidate : all) candidate.weight *= factor;
      all[k].weight = own;
    };
    rescale(1 / (1 - weight), 0);
    if (!is_close()) rescale(1 - weight, weight);
  }

  /// Keeps only the weightier kernel of one of a candidate's lists.
  void try_one_kernel(std::size_t k, std::vector<Weighted> Candidate::*which) {
    Candidate& candidate = blend_.candidates[k];
    const std::vector<Weighted> both = candidate.*which;
    if (candidate.weight == 0 || both.size() < 2) return;
    const std::size_t weightier = both[1].weight > both[0].weight ? 1 : 0;
    candidate.*which = {{both[weightier].regression, 1}};
    evaluate(k);
    if (is_close()) return candidate.find_errors();
    candidate.*which = both;
    evaluate(k);
  }

 private:
  void evaluate(std::size_t k) {
    if (blend_.candidates[k].weight > 0) values_[k] = blend_.levels_of(k, x_).back();
  }

  [[nodiscard]] Matrix<double> sum() const {
    Matrix<double> total(x_.rows(), blend_.data.components);
    for (std::size_t k = 0; k < values_.size(); ++k) {
      const double weight = blend_.candidates[k].weight;
      if (weight > 0) kernels::axpy(weight, values_[k].values(), total.values());
    }
    return total;
  }

  [[nodiscard]] bool is_close() const {
    Matrix<double> change = sum();
    as_eigen(change) -= as_eigen(original_);
    change = divide_rows(change, scales_);
    return as_eigen(change).squaredNorm() <= allowed_ * static_cast<double>(x_.rows());
  }

  Blend& blend_;
  Matrix<double> x_;
  std::vector<Matrix<double>> values_;  ///< Of each candidate, at the finest level.
  double allowed_;
  Matrix<double> original_;
  std::vector<double> scales_;
};

}  // namespace

void thin_out(Blend& blend) {
  Thinning thinning(blend);
  std::vector<std::size_t> order(blend.candidates.size());
  std::iota(order.begin(), order.end(), 0);
  const auto worth = [&](std::size_t k) {
    const Candidate& candidate = blend.candidates[k];
    return candidate.weight /
           static_cast<double>(candidate.log_sizes.size() + candidate.fields.size());
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return worth(a) < worth(b); });
  for (const std::size_t k : order) thinning.try_without(k);
  for (const std::size_t k : order) {
    thinning.try_one_kernel(k, &Candidate::fields);
    thinning.try_one_kernel(k, &Candidate::log_sizes);
  }
}

}  // namespace ifc
