#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "fit/constants.hpp"
#include "fit/curve_fit.hpp"
#include "fit/prepare.hpp"
#include "ifc/parallel.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

/// Mean changes of the logarithms from one tier to the next.
struct SizeChange {
  double size = 0;
  double spacing = 0;
  double agreement = 0;  ///< From -1 if every field shrinks to 1 if every field grows.
};

/// Each run is compared with the coarser run at the nearest input, so that a few fine runs with
/// unusual inputs do not pass for an effect of the mesh.
SizeChange size_change(const TrainingSet& data, std::span<const double> sizes, std::size_t tier) {
  constexpr std::size_t kMaxPairs = 64;
  const RunRange& runs = data.tiers[tier];
  SizeChange sum;
  double pairs = 0;
  for (std::size_t n = runs.first; n < runs.end(); n += 1 + runs.count / kMaxPairs) {
    const std::size_t coarser = nearest_run(data.x_view(), n, data.tiers[tier - 1]);
    if (sizes[n] == 0 || sizes[coarser] == 0) continue;
    sum.size += std::log(sizes[n] / sizes[coarser]);
    sum.spacing += std::log(data.spacing[n] / data.spacing[coarser]);
    sum.agreement += sizes[n] > sizes[coarser] ? 1 : -1;
    ++pairs;
  }
  if (pairs == 0) return {};
  return {sum.size / pairs, sum.spacing / pairs, sum.agreement / pairs};
}

/// The power of the spacing that a channel's size follows, from each run's RMS, or 0. The default's
/// curve follows any one power, and a limit besides. So it takes a power only where that foretells
/// the finest level better than a limit does, which four levels can show.
double proven_power(const TrainingSet& data, std::span<const double> sizes) {
  if (data.tiers.size() < 4) return 0;
  std::array<double, 4> size{1};
  std::array<double, 4> spacing{1};
  for (std::size_t t = 1; t < 4; ++t) {
    const SizeChange change = size_change(data, sizes, data.tiers.size() - 4 + t);
    if (change.spacing == 0) return 0;
    size[t] = size[t - 1] * std::exp(change.size);
    spacing[t] = spacing[t - 1] * std::exp(change.spacing);
  }
  const auto power = [&](std::size_t t) {
    return std::log(size[t] / size[t - 1]) / std::log(spacing[t] / spacing[t - 1]);
  };
  const double by_power = size[2] * std::pow(spacing[3] / spacing[2], power(2));
  const double order = order_for_ratio(spacing, 2, (size[2] - size[1]) / (size[1] - size[0]));
  const double by_limit = size[2] + step_ratio(spacing, 3, order) * (size[2] - size[1]);
  const bool proven = std::abs(by_power - size[3]) < std::abs(by_limit - size[3]);
  return proven && std::abs(power(3)) > kOrderShift ? power(3) : 0;
}

/// The paper's models have one output scale for all levels, so they take any lasting change.
double lasting_power(const TrainingSet& data, std::span<const double> sizes) {
  SizeChange total;
  SizeChange last;
  for (std::size_t tier = 1; tier < data.tiers.size(); ++tier) {
    last = size_change(data, sizes, tier);
    total.size += last.size;
    total.spacing += last.spacing;
  }
  if (std::abs(total.size) <= std::numbers::ln2 || last.spacing == 0) return 0;
  const double power = total.size / total.spacing;
  // A poor coarsest level also changes the size, but then the change dies away.
  const bool persists = last.size / last.spacing / power > 0.5 && std::abs(last.agreement) > 0.6;
  return persists ? power : 0;
}

/// Of each node over all runs.
struct NodeMoments {
  std::vector<float> mean;  ///< Weighted towards runs of a small scale.
  std::vector<float> variance;
  std::vector<float> within_tiers;  ///< The variance about each tier's own mean.
};

NodeMoments node_moments(ConstFloatView fields, std::span<const double> run_scales,
                         std::span<const RunRange> tiers, Executor* executor) {
  constexpr std::size_t kBlock = 512;
  NodeMoments moments;
  moments.mean = moments.variance = moments.within_tiers = std::vector<float>(fields.cols);
  const auto runs = static_cast<double>(fields.rows);
  const auto pull = [&](std::size_t n) { return 1 / (run_scales[n] * run_scales[n]); };
  double pulls = 0;
  for (std::size_t n = 0; n < fields.rows; ++n) pulls += pull(n);
  parallel_blocks(executor, fields.cols, kBlock, [&](std::size_t first, std::size_t count) {
    std::array<double, kBlock> sum{};
    std::array<double, kBlock> pulled{};
    std::array<double, kBlock> squares{};
    std::array<double, kBlock> between{};
    for (const RunRange& tier : tiers) {
      std::array<double, kBlock> tier_sum{};
      for (std::size_t n = tier.first; n < tier.end(); ++n) {
        const float* row = fields.row(n) + first;
        const double own_pull = pull(n);
        for (std::size_t j = 0; j < count; ++j) {
          const double value = row[j];
          tier_sum[j] += value;
          pulled[j] += own_pull * value;
          squares[j] += value * value;
        }
      }
      for (std::size_t j = 0; j < count; ++j) {
        sum[j] += tier_sum[j];
        between[j] += tier_sum[j] * tier_sum[j] / static_cast<double>(tier.count);
      }
    }
    for (std::size_t j = 0; j < count; ++j) {
      const double mean = sum[j] / runs;
      moments.mean[first + j] = static_cast<float>(pulled[j] / pulls);
      moments.variance[first + j] =
          static_cast<float>(std::max(squares[j] / runs - mean * mean, 0.0));
      moments.within_tiers[first + j] =
          static_cast<float>(std::max(squares[j] - between[j], 0.0) / runs);
    }
  });
  return moments;
}

/// Sets one channel's weights, mean and unit, and returns the factor that standardises each node.
std::vector<float> scale_channel(const NodeMoments& moments, std::size_t c, TrainingSet& data) {
  // Variation this far below a channel's size is rounding, as from resampling a constant.
  constexpr double kRounding = 1e-14;
  FieldScale& scale = data.field_scale;
  const std::size_t nodes = data.nodes();
  const std::size_t first = c * nodes;
  double typical = 0;
  for (std::size_t j = first; j < first + nodes; ++j) typical += moments.within_tiers[j];
  typical /= static_cast<double>(nodes);

  double square = 0;
  for (std::size_t j = first; j < first + nodes; ++j) {
    const double share =
        (typical > 0 ? moments.within_tiers[j] / typical : 1) + data.variance_floor;
    scale.weight[j] = static_cast<float>(std::sqrt(share));
    scale.mean[j] += scale.unit[c] * moments.mean[j];
    square += moments.variance[j] / share;
  }
  const double spread = std::sqrt(square / static_cast<double>(nodes));
  const bool varies = spread > kRounding;
  scale.unit[c] *= varies ? spread : 0;
  std::vector<float> factors(nodes);
  for (std::size_t j = 0; varies && j < nodes; ++j) {
    factors[j] = static_cast<float>(1 / (spread * scale.weight[first + j]));
  }
  return factors;
}

/// Sets a channel's power, and as a first unit its largest size without that. Raises each run's
/// share to its size in that unit.
void measure_channel(const Matrix<double>& all_sizes, std::size_t c, ModelKind kind,
                     TrainingSet& part, std::vector<double>& shares) {
  std::vector<double> sizes(part.runs);
  for (std::size_t n = 0; n < part.runs; ++n) sizes[n] = all_sizes(n, c);
  const double power = (kind == ModelKind::gpode ? proven_power : lasting_power)(part, sizes);
  for (std::size_t n = 0; n < part.runs; ++n) sizes[n] /= std::pow(part.spacing[n], power);
  const double largest = *std::max_element(sizes.begin(), sizes.end());
  const double unit = largest > 0 ? largest : 1;
  for (std::size_t n = 0; n < part.runs; ++n) shares[n] = std::max(shares[n], sizes[n] / unit);
  part.field_scale.power.push_back(power);
  part.field_scale.unit.push_back(unit);
}

/// Puts each run in the scale's units and without its power. A channel
/// that has one is taken about zero, since its runs share no offset.
void rescale_runs(PartFields& own, TrainingSet& part) {
  FieldScale& scale = part.field_scale;
  scale.mean = own.reference;
  const std::size_t nodes = part.nodes();
  for (std::size_t c = 0; c < part.channels; ++c) {
    const double* reference = &own.reference[c * nodes];
    if (scale.power[c] != 0) std::fill_n(&scale.mean[c * nodes], nodes, 0);
    for (std::size_t n = 0; n < part.runs; ++n) {
      const double gain = std::pow(part.spacing[n], -scale.power[c]) / scale.unit[c];
      const double offset = scale.power[c] == 0 ? 0 : gain;
      const double unit = own.units(n, c) * gain;
      float* to = &own.values[n * part.outputs + c * nodes];
      for (std::size_t j = 0; j < nodes; ++j)
        to[j] = static_cast<float>(unit * to[j] + offset * reference[j]);
    }
  }
}

}  // namespace

void standardise(PartFields& fields, const TrainOptions& options, TrainingSet& part) {
  // A float has digits to spare for runs down to this share of the largest.
  constexpr double kSmallRun = 1e-2;
  // Smaller values than this share of the largest are a solver's rounding of zero.
  constexpr double kRoundedZero = 1e-12;
  std::vector<double>& shares = fields.run_scales = std::vector<double>(part.runs);
  for (std::size_t c = 0; c < part.channels; ++c)
    measure_channel(fields.sizes, c, options.model, part, shares);
  for (double& share : shares) {
    part.is_zero.push_back(share == 0);
    const bool keeps_digits = options.model == ModelKind::gpode && share > kRoundedZero;
    share = keeps_digits ? std::min(share / kSmallRun, 1.0) : 1;
  }
  rescale_runs(fields, part);

  const FloatView values{fields.values.data(), part.runs, part.outputs};
  const NodeMoments moments = node_moments(values, shares, part.tiers, options.executor);
  const std::size_t nodes = part.nodes();
  part.field_scale.weight.resize(part.outputs);
  for (std::size_t c = 0; c < part.channels; ++c) {
    const std::vector<float> factors = scale_channel(moments, c, part);
    const float* mean = &moments.mean[c * nodes];
    for (std::size_t n = 0; n < part.runs; ++n) {
      float* row = values.row(n) + c * nodes;
      const auto gain = static_cast<float>(1 / shares[n]);
      for (std::size_t j = 0; j < nodes; ++j) row[j] = (row[j] - mean[j]) * factors[j] * gain;
    }
  }
}

}  // namespace ifc
