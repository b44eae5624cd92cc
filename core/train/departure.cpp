#include "train/departure.hpp"

#include <algorithm>
#include <numeric>

#include "numerics/random.hpp"

namespace ifc {
namespace {

/// Rising: the limit, beyond the finest tier, each tier with a point between, and a coarser mesh.
std::vector<double> departure_spacings(const TrainingSet& data) {
  if (data.levels.size() == 1) return {1};
  std::vector<double> spacings{0, data.tiers.back().spacing / 2};
  for (std::size_t t = data.tiers.size(); t-- > 0;) {
    const double spacing = data.tiers[t].spacing;
    spacings.insert(spacings.end(),
                    {spacing, t > 0 ? (spacing + data.tiers[t - 1].spacing) / 2 : 2});
  }
  return spacings;
}

/// Training inputs, each moved a little towards another: both models have seen the runs themselves.
Matrix<double> inputs_near_runs(const TrainingSet& data) {
  constexpr std::size_t kPoints = 32;
  constexpr double kNudge = 0.2;
  Random random(0);
  const ConstView runs = data.x_view();
  Matrix<double> x(kPoints, data.inputs);
  for (std::size_t n = 0; n < kPoints; ++n) {
    const std::size_t run = random.below(data.runs);
    for (std::size_t i = 0; i < data.inputs; ++i) {
      x(n, i) = runs(run, i) + kNudge * (runs(random.below(data.runs), i) - runs(run, i));
    }
  }
  return x;
}

}  // namespace

std::size_t comparison_batch(const TrainingSet& data) {
  return std::clamp<std::size_t>((std::size_t{1} << 19U) / data.outputs, 1, 32);
}

SpacingSpread measure_departure(const Surrogate& model, const Surrogate& reference,
                                const TrainingSet& data) {
  const Matrix<double> x = inputs_near_runs(data);
  const std::vector<double> spacings = departure_spacings(data);
  const std::size_t batch = comparison_batch(data);
  const std::unique_ptr<Evaluator> ours = model.evaluator(batch);
  const std::unique_ptr<Evaluator> theirs = reference.evaluator(batch);
  Matrix<float> our_fields(batch, data.outputs);
  Matrix<float> their_fields(batch, data.outputs);

  SpacingSpread spread{Matrix<double>(std::max<std::size_t>(spacings.size(), 2), 2),
                       std::vector<float>(data.outputs)};
  std::vector<float> squares(data.outputs);
  for (std::size_t k = 0; k < spacings.size(); ++k) {
    std::fill(squares.begin(), squares.end(), 0.0F);
    for (std::size_t first = 0; first < x.rows(); first += batch) {
      const ConstView part = x.view().row_range(first, std::min(batch, x.rows() - first));
      ours->evaluate(part, spacings[k], our_fields.view().row_range(0, part.rows));
      theirs->evaluate(part, spacings[k], their_fields.view().row_range(0, part.rows));
      for (std::size_t n = 0; n < part.rows; ++n) {
        for (std::size_t j = 0; j < data.outputs; ++j) {
          const float gap = our_fields(n, j) - their_fields(n, j);
          squares[j] += gap * gap;
        }
      }
    }
    const double mean =
        std::accumulate(squares.begin(), squares.end(), 0.0) / static_cast<double>(data.outputs);
    spread.knots(k, 0) = spacings[k];
    // Twice the mean square, since the departure is far larger at some inputs than at most.
    spread.knots(k, 1) = 2 * mean / static_cast<double>(x.rows());
    // The profile, with mean 1, is mostly that at the finest tier.
    const double others = 0.5 / static_cast<double>(spacings.size());
    const double share = others + (spacings[k] == data.tiers.back().spacing ? 0.5 : 0);
    for (std::size_t j = 0; mean > 0 && j < data.outputs; ++j) {
      spread.profile[j] += static_cast<float>(share * squares[j] / mean);
    }
  }
  if (spacings.size() == 1) spread.knots(1, 0) = 2;
  return spread;
}

}  // namespace ifc
