#include "fit/series/clock_registration.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "fit/alignment/run_prior.hpp"
#include "fit/constants.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

constexpr std::size_t kKnots = Clock::kKnots.size();

/// Each run meets its nearest on its own tier, and one on the tier before, in both orders.
std::vector<std::pair<std::size_t, std::size_t>> neighbouring_pairs(const TrainingSet& design) {
  constexpr std::size_t kNeighbours = 4;
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t t = 0; t < design.tiers.size(); ++t) {
    const Runs own = consecutive_places(design.tiers[t].count, design.tiers[t].first);
    for (const std::size_t run : own) {
      Runs near = nearest_others(design, run, own, kNeighbours);
      if (t > 0) near.push_back(nearest_run(design.x_view(), run, design.tiers[t - 1]));
      for (const std::size_t other : near) pairs.insert({{run, other}, {other, run}});
    }
  }
  return {pairs.begin(), pairs.end()};
}

/// The leading directions of the shifts' prior. Their mean over the runs is zero.
Matrix<double> prior_features(const TrainingSet& design) {
  constexpr RunPrior kPrior{.linear = 1,
                            .rbf = 0.3,
                            .length = 1.2,
                            .step_offset = 0.1,
                            .step_share = 0.01,
                            .step_correlation = 1};
  constexpr std::size_t kCurvedFeatures = 22, kMaxFeatures = 64;
  const SymmetricEigen eigen =
      symmetric_eigen(centred(kPrior.among(design, consecutive_places(design.runs))));
  const std::size_t most = std::min({design.inputs + kCurvedFeatures, kMaxFeatures, design.runs});
  std::vector<double> divisors;
  while (divisors.size() < most && eigen.values[divisors.size()] > 1e-5 * eigen.values[0])
    divisors.push_back(1 / std::sqrt(eigen.values[divisors.size()]));
  return transposed(divide_rows(eigen.vectors.view().row_range(0, divisors.size()), divisors));
}

/// The shifts' mean square, and that of their second derivative.
Matrix<double> price_of_shifts(double bending) {
  Matrix<double> bends(kKnots - 2, kKnots);
  for (std::size_t k = 0; k < bends.rows(); ++k)
    bends(k, k) = bends(k, k + 2) = 1, bends(k, k + 1) = -2;
  Matrix<double> price =
      product(bends, bends, {.transpose_a = true, .alpha = bending * std::pow(kKnots - 1, 3)});
  for (std::size_t k = 0; k < kKnots; ++k) price(k, k) += kShiftWeight / kKnots;
  return price;
}

/// The RMS distance of some rows from their mean.
double spread_of(ConstView rows) {
  Matrix<double> own(rows);
  centre_columns(own);
  return std::sqrt(squared_norm(own));
}

}  // namespace

Matrix<double> ClockRegistration::knot_weights(std::size_t shares) {
  Matrix<double> result(shares, kKnots);
  for (std::size_t j = 0; j < shares; ++j) {
    const auto [first, count, weights] =
        time_stencil(Clock::kKnots, static_cast<double>(j) / static_cast<double>(shares - 1));
    std::copy_n(weights.begin(), count, &result(j, first));
  }
  return result;
}

ClockRegistration::ClockRegistration(const TrainingSet& design, std::vector<Curve> curves,
                                     Executor* executor)
    : curves_(std::move(curves)),
      executor_(executor),
      pairs_(neighbouring_pairs(design)),
      weights_(knot_weights(curves_[0].values.rows())),
      features_(prior_features(design)),
      parameters_(features_.cols(), kKnots) {
  constexpr int kIterations = 5;
  constexpr std::array<std::array<double, 2>, 4> kStages{
      {{0.1, 1e4}, {0.06, 30}, {0.025, 3}, {0, 1}}};
  for (const auto& stage : kStages) {
    steps.once([=, this] { blur(stage[0]); });
    for (int k = 0; k < kIterations; ++k)
      steps.once([=, this] { improve(stage[1] * kClockBending); });
  }
}

Matrix<double> ClockRegistration::shifts() const { return product(features_, parameters_); }

/// Three passes of a running mean are nearly a Gaussian blur.
void ClockRegistration::blur(double width) {
  blurred_ = curves_;
  const auto reach = static_cast<std::size_t>(width * static_cast<double>(weights_.rows()));
  for (auto& [values, first, last] : blurred_) {
    for (int pass = 0; pass < 3 && reach > 0; ++pass) {
      const Matrix<double> given = values;
      const auto row = [&, low = first, high = last](std::size_t beyond) {
        return given.row(std::clamp(beyond, low + reach, high + reach) - reach);
      };
      std::vector<double> sum(given.cols());
      for (std::size_t j = first; j < first + 2 * reach; ++j) kernels::axpy(1, row(j), sum);
      for (std::size_t j = first; j <= last; ++j) {
        kernels::axpy(1, row(j + 2 * reach), sum);
        kernels::scale(1 / static_cast<double>(2 * reach + 1), sum, values.row(j));
        kernels::axpy(-1, row(j), sum);
      }
    }
  }
}

ClockRegistration::Comparison ClockRegistration::compare(const Curve& a,
                                                         std::span<const double> phases_a,
                                                         const Curve& b,
                                                         std::span<const double> phases_b,
                                                         ConstView weights) {
  std::size_t first = a.first, end = a.last + 1;
  while (first < end && phases_a[first] < phases_b[b.first]) ++first;
  while (first < end && phases_a[end - 1] > phases_b[b.last]) --end;
  if (end - first < 3 || b.last == b.first) return {};

  // Run b at a's phases, its slopes in the phase, and how the gap in phase follows the shifts.
  const std::size_t count = end - first, width = a.values.cols();
  Matrix<double> values(count, width), slopes(count, width), moves(count + 1, 2 * kKnots + 1);
  for (std::size_t n = 0, j = b.first; n < count; ++n) {
    while (j + 1 < b.last && phases_b[j + 1] < phases_a[first + n]) ++j;
    const double gain = 1 / (phases_b[j + 1] - phases_b[j]);
    const double along = gain * (phases_a[first + n] - phases_b[j]);
    for (std::size_t k = 0; k < width; ++k) {
      const double step = b.values(j + 1, k) - b.values(j, k);
      values(n, k) = b.values(j, k) + along * step;
      slopes(n, k) = gain * step;
    }
    for (std::size_t k = 0; k < kKnots; ++k) {
      moves(n, k) = weights(first + n, k);
      moves(n, kKnots + k) = -weights(j, k) - along * (weights(j + 1, k) - weights(j, k));
    }
  }
  const ConstView own = a.values.view().row_range(first, count);
  const double gain = (spread_of(own) + 1e-150) / (spread_of(values) + 1e-150);
  Comparison result;
  for (std::size_t n = 0; n < count; ++n) {
    double steepness = 1e-300, pull = 0;
    for (std::size_t k = 0; k < width; ++k) {
      const double miss = own(n, k) - gain * values(n, k), slope = gain * slopes(n, k);
      result.square += miss * miss / static_cast<double>(count);
      steepness += slope * slope;
      pull += slope * miss;
    }
    const double root = std::sqrt(steepness);
    for (double& move : moves.row(n)) move *= root;
    moves(n, 2 * kKnots) = pull / root;
  }
  // Runs that leave one state at once start at one phase. That counts as much as all their steps.
  const double leaving = squared_distance(a.values.row(a.first), a.values.row(a.first + 1));
  const double apart = squared_distance(a.values.row(a.first), b.values.row(b.first));
  const double hold =
      std::sqrt(leaving * std::exp(-apart / (leaving + 1e-300))) * std::pow(weights.rows, 1.5);
  for (std::size_t k = 0; k < kKnots; ++k) {
    moves(count, k) = hold * weights(a.first, k);
    moves(count, kKnots + k) = -hold * weights(b.first, k);
  }
  moves(count, 2 * kKnots) = hold * (phases_b[b.first] - phases_a[a.first]);
  result.terms = product(moves.view().col_range(0, 2 * kKnots), moves,
                         {.transpose_a = true, .alpha = 1 / static_cast<double>(weights.rows)});
  return result;
}

void ClockRegistration::improve(double bending) {
  const std::size_t runs = curves_.size(), shares = weights_.rows(), count = features_.cols();
  Matrix<double> phases = product(shifts(), weights_, {.transpose_b = true});
  const double step = 1 / static_cast<double>(shares - 1);
  for (std::size_t j = 0; j < phases.size(); ++j) {
    double& phase = phases.data()[j] += step * static_cast<double>(j % shares);
    if (j % shares > 0) phase = std::max(phase, phases.data()[j - 1] + kSlowestClock * step);
  }
  std::vector<Comparison> comparisons(pairs_.size());
  parallel_blocks(executor_, pairs_.size(), 32, [&](std::size_t first, std::size_t own) {
    for (std::size_t k = first; k < first + own; ++k) {
      const auto [a, b] = pairs_[k];
      comparisons[k] = compare(blurred_[a], phases.row(a), blurred_[b], phases.row(b), weights_);
    }
  });
  std::vector<double> squares;
  squares.reserve(comparisons.size());
  for (const Comparison& own : comparisons) squares.push_back(own.square);
  // No pair that happens to agree may rule the rest.
  const double floor = 0.1 * median(squares) + 1e-12;

  // The terms by (run, knot) and (feature, knot), and then by features alone.
  const std::size_t size = count * kKnots;
  Matrix<double> halfway(runs * kKnots, size + 1), system(size, size + 1);
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    const auto& [square, terms] = comparisons[k];
    const double weight = 1 / (square + floor) / static_cast<double>(pairs_.size());
    const std::array own{pairs_[k].first, pairs_[k].second};
    for (std::size_t i = 0; i < terms.rows() && std::isfinite(square); ++i) {
      double* row = &halfway(own[i / kKnots] * kKnots + i % kKnots, 0);
      for (std::size_t f = 0; f < count; ++f) {
        const double of_a = weight * features_(own[0], f), of_b = weight * features_(own[1], f);
        for (std::size_t j = 0; j < kKnots; ++j)
          row[f * kKnots + j] += of_a * terms(i, j) + of_b * terms(i, kKnots + j);
      }
      row[size] += weight * terms(i, 2 * kKnots);
    }
  }
  kernels::multiply(features_, ConstView{halfway.data(), runs, kKnots * (size + 1)},
                    View{system.data(), count, kKnots * (size + 1)}, {.transpose_a = true});
  const Matrix<double> price = price_of_shifts(bending), pulls = product(parameters_, price);
  Matrix<double> change(size, 1);
  for (std::size_t i = 0; i < size; ++i) {
    kernels::axpy(1, price.row(i % kKnots), system.row(i).subspan(i - i % kKnots, kKnots));
    change(i, 0) = system(i, size) - pulls.data()[i];
  }
  Cholesky factor(size, false);
  if (!factor.factor(system.view().col_range(0, size))) return;
  factor.solve(change);
  // The curves' slopes hold only so far.
  constexpr double kLongestMove = 0.15;
  const Matrix<double> moves = product(features_, {change.data(), count, kKnots});
  const double move = std::sqrt(squared_norm(moves) / static_cast<double>(moves.size()));
  kernels::axpy(std::min(kLongestMove / (move + 1e-300), 1.0), change.values(),
                parameters_.values());
}

}  // namespace ifc
