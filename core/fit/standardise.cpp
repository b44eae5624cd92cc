#include "fit/standardise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fit/resample.hpp"
#include "numerics/matrix.hpp"

namespace ifc {
namespace {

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
  parallel_for(executor, (fields.cols + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::size_t first = block * kBlock;
    const std::size_t count = std::min(kBlock, fields.cols - first);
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

void standardise_part(StandardFields& own, TrainingSet& data, Executor* executor) {
  const FloatView fields{own.values.data(), data.runs, data.outputs};
  const NodeMoments moments = node_moments(fields, own.run_scales, data.tiers, executor);
  const std::size_t nodes = data.nodes();
  data.field_scale.weight.resize(data.outputs);
  for (std::size_t c = 0; c < data.channels; ++c) {
    const std::vector<float> factors = scale_channel(moments, c, data);
    const float* mean = &moments.mean[c * nodes];
    for (std::size_t n = 0; n < data.runs; ++n) {
      float* row = fields.row(n) + c * nodes;
      const auto gain = static_cast<float>(1 / own.run_scales[n]);
      for (std::size_t j = 0; j < nodes; ++j) row[j] = (row[j] - mean[j]) * factors[j] * gain;
    }
  }
}

}  // namespace

std::vector<StandardFields> standardise(const Dataset& dataset, const TrainOptions& options,
                                        PreparedStudy& study) {
  std::vector<StandardFields> fields = resample(dataset, options, study);
  for (std::size_t k = 0; k < fields.size(); ++k) {
    standardise_part(fields[k], study.parts[k], options.executor);
  }
  return fields;
}

}  // namespace ifc
