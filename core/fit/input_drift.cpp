#include "fit/input_drift.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <vector>

#include "fit/run_sample.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// A run, and the squared distance from its field to that of each of some runs of the tier below.
struct Likeness {
  std::size_t run = 0;
  RunRange coarser;
  std::vector<double> distances;

  [[nodiscard]] std::size_t most_alike() const {
    const auto least = std::min_element(distances.begin(), distances.end());
    return coarser.first + static_cast<std::size_t>(least - distances.begin());
  }
  [[nodiscard]] double at_nearest_input(ConstView x) const {
    return distances[nearest_run(x, run, coarser) - coarser.first];
  }
};

/// The mean step between the tiers is taken out, so that a plain bias cannot pass for a drift.
void compare_tiers(const TrainingSet& data, ConstView scores, const RunRange& coarser,
                   const RunRange& finer, std::vector<Likeness>& all) {
  const ConstView below = scores.row_range(coarser.first, coarser.count);
  Matrix<double> above(scores.row_range(finer.first, finer.count));
  std::vector<std::size_t> nearest(finer.count);
  for (std::size_t n = 0; n < finer.count; ++n) {
    nearest[n] = nearest_run(data.x_view(), finer.first + n, coarser);
  }
  const Matrix<double> neighbours = gather_rows(scores, nearest);
  as_eigen(above).rowwise() -= (as_eigen(above) - as_eigen(neighbours)).colwise().mean().eval();

  Matrix<double> distances = product(above, below, {.transpose_b = true, .alpha = -2});
  as_eigen(distances).colwise() += as_eigen(above).rowwise().squaredNorm();
  as_eigen(distances).rowwise() += as_eigen(below).rowwise().squaredNorm().transpose();
  for (std::size_t n = 0; n < finer.count; ++n) {
    all.push_back({finer.first + n, coarser, {distances.row(n).begin(), distances.row(n).end()}});
  }
}

/// Makes input i of each run agree with that of the coarser run most alike. It minimises absolute
/// gaps, by reweighting, since a run whose equivalent lies outside the design is matched wrongly.
void fit_drift(const TrainingSet& data, const std::vector<Likeness>& all, std::size_t i,
               std::span<double> drift) {
  const ConstView x = data.x_view();
  std::vector<std::size_t> partners;
  partners.reserve(all.size());
  for (const Likeness& likeness : all) partners.push_back(likeness.most_alike());
  Eigen::Map<Eigen::Vector2d> rates(drift.data());
  for (int round = 0; round < 10; ++round) {
    Eigen::Matrix2d normal = 1e-9 * Eigen::Matrix2d::Identity();
    Eigen::Vector2d projection = Eigen::Vector2d::Zero();
    for (std::size_t k = 0; k < all.size(); ++k) {
      const std::size_t n = all[k].run;
      const std::size_t m = partners[k];
      const double fine = data.spacing[n] - data.finest_spacing();
      const double coarse = data.spacing[m] - data.finest_spacing();
      // gap = a drift[0] + b drift[1]. The gap is in b too, so the midpoint serves as b's
      // instrument.
      const double gap = x(n, i) - x(m, i);
      const double a = coarse - fine;
      const double middle = a * (x(n, i) + x(m, i)) / 2;
      const double stretched = gap * (1 + drift[1] * (coarse + fine) / 2);
      const Eigen::Vector2d terms(a, middle);
      const double weight =
          1 / (0.05 * Encoding::kInputSpread + std::abs(stretched - terms.dot(rates)));
      normal += weight * terms * terms.transpose();
      projection += weight * stretched * terms;
    }
    rates = normal.inverse() * projection;
  }
}

/// Whether neighbours in the aligned inputs have fields a tenth closer, by three standard errors.
bool clearly_better(const std::vector<Likeness>& all, ConstView given, ConstView aligned) {
  double before = 0;
  double gain = 0;
  double gain_squares = 0;
  for (const Likeness& likeness : all) {
    const double distance = likeness.at_nearest_input(given);
    const double saved = distance - likeness.at_nearest_input(aligned);
    before += distance;
    gain += saved;
    gain_squares += saved * saved;
  }
  return gain > 0.1 * before && gain > 3 * std::sqrt(gain_squares);
}

}  // namespace

void align_inputs(std::span<TrainingSet> parts) {
  const TrainingSet& data = parts.front();
  if (data.tiers.size() < 2) return;
  const auto leading = [&](std::size_t tier, std::size_t most) {
    return RunRange{data.tiers[tier].first, std::min(data.tiers[tier].count, most)};
  };
  const Matrix<double> scores = joint_scores(parts);
  std::vector<Likeness> all;
  for (std::size_t t = 1; t < data.tiers.size(); ++t)
    compare_tiers(data, scores, leading(t - 1, 1024), leading(t, 128), all);
  InputDrift drift{data.finest_spacing(), {data.inputs, 2}};
  for (std::size_t i = 0; i < data.inputs; ++i) {
    fit_drift(data, all, i, drift.rates.row(i));
    // A map that carries the coarsest design well off the finest is no mere change of meaning.
    const double reach = 1 - drift.finest;
    const double stretch = 1 + reach * drift.rates(i, 1);
    if (!(std::abs(reach * drift.rates(i, 0)) < 2 * Encoding::kInputSpread && stretch > 0.4 &&
          stretch < 2.5))
      return;
  }
  std::vector<double> x = data.x;
  const View aligned{x.data(), data.runs, data.inputs};
  for (std::size_t n = 0; n < data.runs; ++n) drift.align(data.spacing[n], aligned.row_range(n, 1));
  if (!clearly_better(all, data.x_view(), aligned)) return;
  for (TrainingSet& part : parts) {
    part.x = x;
    part.encoding.drift = drift;
  }
}

}  // namespace ifc
