#include "fit/alignment/run_prior.hpp"

#include <algorithm>
#include <cmath>

#include "fit/alignment/raster.hpp"
#include "fit/alignment/separable.hpp"
#include "fit/constants.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// About each knot, how far an edge's value holds: a share of the distance over which the runs that
/// see the place change by as much as the runs differ.
std::vector<float> reaches_of(const Lattice& lattice, ConstFloatView gaps,
                              std::span<const FloatView> channels) {
  const std::size_t count = gaps.cols;
  std::vector<float> spreads(count), slopes(count), seen(count, 1e-3F), means(count);
  const float share = 1 / static_cast<float>(gaps.rows);
  for (const FloatView channel : channels) {
    std::fill(means.begin(), means.end(), 0.0F);
    for (std::size_t n = 0; n < gaps.rows; ++n) {
      for (std::size_t j = 0; j < count; ++j) means[j] += share * channel(n, j);
    }
    for (std::size_t n = 0; n < gaps.rows; ++n) {
      const float* own = channel.row(n);
      for (std::size_t j = 0; j < count; ++j)
        spreads[j] += share * (own[j] - means[j]) * (own[j] - means[j]);
      for (std::size_t k = lattice.axes, step = 1; k-- > 0; step *= lattice.intervals[k] + 1) {
        const std::size_t line = step * (lattice.intervals[k] + 1);
        const auto gain = static_cast<float>(std::pow(lattice.step(k), -2));
        for (std::size_t first = 0; first < count; first += line) {
          for (std::size_t j = first; j + step < first + line; ++j)
            slopes[j] +=
                gain * seen_share(gaps(n, j)) * (own[j + step] - own[j]) * (own[j + step] - own[j]);
        }
      }
    }
  }
  for (std::size_t j = 0; j < gaps.rows * count; ++j) seen[j % count] += seen_share(gaps.data[j]);
  for (std::size_t j = 0; j < count; ++j) slopes[j] /= seen[j];
  // A slope passes through zero on a peak, so both are taken over a neighbourhood.
  Separable blurring(blur_factors(lattice, lattice, 0.02), 1);
  blurring.apply(spreads.data(), means.data());
  blurring.apply(slopes.data(), spreads.data());
  for (std::size_t j = 0; j < count; ++j)
    means[j] = static_cast<float>(
        std::max(kEdgeReach * std::sqrt((means[j] + 1e-12) / (spreads[j] + 1e-12)), 1e-3));
  return means;
}

bool have_same_words(const Encoding& encoding, std::span<const double> a,
                     std::span<const double> b) {
  std::size_t column = 0;
  for (const InputForm& form : encoding.forms) {
    if (!std::equal(&a[column], &a[column] + form.words.size(), &b[column])) return false;
    column += form.columns();
  }
  return true;
}

}  // namespace

Matrix<double> RunPrior::between(const TrainingSet& design, std::span<const std::size_t> rows,
                                 std::span<const std::size_t> columns) const {
  const double gain =
      1 / (Encoding::kInputSpread * Encoding::kInputSpread * static_cast<double>(design.inputs));
  const double finest = design.tiers.back().spacing;
  Matrix<double> result(rows.size(), columns.size());
  for (std::size_t j = 0; j < result.size(); ++j) {
    const std::size_t a = rows[j / columns.size()], b = columns[j % columns.size()];
    const auto own = row_span(design.x_view(), a), other = row_span(design.x_view(), b);
    const double in_x =
        (linear * gain * kernels::dot(own, other) +
         rbf * std::exp(-gain * squared_distance(own, other) / (4 * length * length))) *
        (have_same_words(design.encoding, own, other) ? 1 : kWordCorrelation);
    double shared = 0;
    for (std::size_t t = 1; t < design.tiers.size(); ++t) {
      if (std::max(a, b) < design.tiers[t].first)
        shared += std::pow(design.tiers[t - 1].spacing - design.tiers[t].spacing, 2);
    }
    // Halving the coarsest spacing is a step of 1.
    const double steps =
        4 * std::lerp(shared, (design.spacing[a] - finest) * (design.spacing[b] - finest),
                      step_correlation);
    result.data()[j] = offset + in_x + steps * (step_offset + step_share * in_x);
  }
  return result;
}

Matrix<double> RunPrior::among(const TrainingSet& design, const Runs& runs) const {
  Matrix<double> result = between(design, runs, runs);
  for (std::size_t n = 0; n < runs.size(); ++n) result(n, n) += nugget;
  return result;
}

Matrix<double> RunPrior::precision(const TrainingSet& design, const Runs& runs) const {
  Matrix<double> result = among(design, runs);
  Cholesky factor(runs.size());
  factor.factor_or_fail(result, 0, 0);
  factor.inverse(result);
  return result;
}

Matrix<double> centred(Matrix<double> square) {
  centre_columns(square);
  square = transposed(square);
  centre_columns(square);
  return square;
}

Completion::Completion(const TrainingSet& design, Runs runs)
    : design_(design),
      runs_(std::move(runs)),
      precision_(kCompletionPrior.precision(design, runs_)) {}

/// An edge value is the truth plus (gap / reach) d, where d has the prior of the truth. So the
/// correction c of those runs has the least  (y - c)^T Q (y - c) + (w c)^T Q (w c),  w = reach /
/// gap.
void Completion::complete(const Lattice& lattice, ConstFloatView gaps,
                          std::span<const FloatView> channels, Executor* executor) const {
  constexpr std::size_t kBlock = 256;
  const std::vector<float> reaches = reaches_of(lattice, gaps, channels);
  const std::size_t runs = runs_.size();
  const Matrix<float> precision(precision_.view());
  parallel_blocks(executor, gaps.cols, kBlock, [&](std::size_t first, std::size_t count) {
    std::vector<Matrix<float>> pulls;
    for (const FloatView channel : channels)
      pulls.push_back(product<float>(precision, channel.col_range(first, count)));
    Matrix<double> system(runs, runs), corrections(runs, channels.size());
    Cholesky factor(runs, false);
    Runs outside;
    std::vector<double> holds(runs);
    for (std::size_t j = first; j < first + count; ++j) {
      outside.clear();
      for (std::size_t n = 0; n < runs; ++n) {
        holds[outside.size()] = reaches[j] / gaps(n, j);
        if (gaps(n, j) > reaches[j] / 6) outside.push_back(n);
      }
      const std::size_t size = outside.size();
      if (size == 0 || size == runs) continue;
      for (std::size_t a = 0; a < size; ++a) {
        for (std::size_t b = 0; b <= a; ++b)
          system(a, b) = precision_(outside[a], outside[b]) * (1 + holds[a] * holds[b]);
        for (std::size_t c = 0; c < channels.size(); ++c)
          corrections(a, c) = pulls[c](outside[a], j - first);
      }
      if (!factor.factor(system.view().block(0, 0, size, size))) continue;
      factor.solve(corrections.view().row_range(0, size));
      for (std::size_t c = 0; c < channels.size(); ++c) {
        // A few runs that see a place cannot vouch for values far beyond all that the runs have.
        float low = HUGE_VALF, high = -low;
        for (std::size_t n = 0; n < runs; ++n) {
          low = std::min(low, channels[c](n, j));
          high = std::max(high, channels[c](n, j));
        }
        const float more = high - low;
        for (std::size_t a = 0; a < size; ++a) {
          float& own = channels[c](outside[a], j);
          own = std::clamp(own - static_cast<float>(corrections(a, c)), low - more, high + more);
        }
      }
    }
  });
}

Matrix<float> Completion::weights(std::size_t run) const {
  return Matrix<float>(
      product(kCompletionPrior.between(design_, {&run, 1}, runs_), precision_).view());
}

}  // namespace ifc
