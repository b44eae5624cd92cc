#include "fit/input_drift.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "numerics/dense.hpp"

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
  Matrix<double> steps = difference(above, gather_rows(scores, nearest));
  const std::vector<double> bias = centre_columns(steps);
  add_scaled(-1, {bias.data(), above.rows(), above.cols(), 0}, above);
  const Matrix<double> products = product(above, below, {.transpose_b = true});
  const std::vector<double> own = row_norms(above), others = row_norms(below);
  for (std::size_t n = 0; n < finer.count; ++n) {
    std::vector<double>& distances =
        all.emplace_back(Likeness{finer.first + n, coarser, {}}).distances;
    for (std::size_t m = 0; m < coarser.count; ++m)
      distances.push_back(own[n] * own[n] + others[m] * others[m] - 2 * products(n, m));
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
  for (int round = 0; round < 10; ++round) {
    double aa = 1e-9, ab = 0, bb = 1e-9, ay = 0, by = 0;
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
      const double miss = std::abs(stretched - a * drift[0] - middle * drift[1]);
      const double weight = 1 / (kNegligibleShare * Encoding::kInputSpread + miss);
      aa += weight * a * a, ab += weight * a * middle, bb += weight * middle * middle;
      ay += weight * a * stretched, by += weight * middle * stretched;
    }
    drift[0] = (bb * ay - ab * by) / (aa * bb - ab * ab);
    drift[1] = (aa * by - ab * ay) / (aa * bb - ab * ab);
  }
}

/// From each run's field to that of the coarser run at the nearest input.
std::vector<double> neighbours_distances(const std::vector<Likeness>& all, ConstView x) {
  std::vector<double> distances;
  distances.reserve(all.size());
  for (const Likeness& likeness : all) distances.push_back(likeness.at_nearest_input(x));
  return distances;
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
  const std::vector<InputForm::Kind> kinds = data.encoding.column_kinds();
  for (std::size_t i = 0; i < data.inputs; ++i) {
    if (kinds[i] == InputForm::one_hot) continue;
    fit_drift(data, all, i, drift.rates.row(i));
    // A map that carries the coarsest design well off the finest is no mere change of meaning.
    const double reach = 1 - drift.finest;
    const double shift = std::abs(reach * drift.rates(i, 0)) / Encoding::kInputSpread;
    if (!(shift < 2 && std::abs(std::log(1 + reach * drift.rates(i, 1))) < 1)) return;
  }
  std::vector<double> x = data.x;
  const View aligned{x.data(), data.runs, data.inputs};
  for (std::size_t n = 0; n < data.runs; ++n) drift.align(data.spacing[n], aligned.row_range(n, 1));
  if (!is_favoured(neighbours_distances(all, aligned), neighbours_distances(all, data.x_view())))
    return;
  for (TrainingSet& part : parts) {
    part.x = x;
    part.encoding.drift = drift;
  }
}

}  // namespace ifc
