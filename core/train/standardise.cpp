#include "train/standardise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <variant>

#include "mesh/transfer.hpp"
#include "numerics/matrix.hpp"

namespace ifc {
namespace {

/// From at most a few thousand evenly spread values, which is close enough for a size.
template <class Real>
double rough_rms(std::span<const Real> values) {
  const std::size_t stride = 1 + 2 * (values.size() / 2048);
  double largest = 0;
  for (std::size_t j = 0; j < values.size(); j += stride) {
    largest = std::max<double>(largest, std::abs(values[j]));
  }
  double sum = 0;
  double count = 0;
  const double inverse = largest > 0 ? 1 / largest : 0;
  for (std::size_t j = 0; j < values.size(); j += stride, ++count) {
    sum += (values[j] * inverse) * (values[j] * inverse);
  }
  return largest * std::sqrt(sum / count);
}

/// Sets each channel's power, and a provisional unit that keeps its values within a float's range.
void fit_amplitudes(const Dataset& dataset, std::span<const std::size_t> order, TrainingSet& data) {
  for (std::size_t c = 0; c < data.channels; ++c) {
    std::vector<double> sizes;
    for (const std::size_t index : order) {
      const Level& level = dataset.levels[index];
      const std::size_t nodes = level.grid.nodes();
      for (std::size_t run = 0; run < level.runs; ++run) {
        const auto size = [&](const auto& y) {
          return rough_rms(std::span(y).subspan((run * data.channels + c) * nodes, nodes));
        };
        sizes.push_back(std::visit(size, level.y));
      }
    }
    const double power = amplitude_power(data, sizes);
    double unit = 0;
    for (std::size_t n = 0; n < data.runs; ++n) {
      unit = std::max(unit, sizes[n] / std::pow(data.spacing[n], power));
    }
    data.field_scale.power.push_back(power);
    data.field_scale.unit.push_back(unit > 0 ? unit : 1);
  }
}

/// Reads one level's runs on the finest grid, with the amplitude divided out.
class FieldReader {
 public:
  FieldReader(const Level& level, const Transfer& transfer, const TrainingSet& data)
      : level_(level),
        transfer_(transfer),
        data_(data),
        own_(transfer.is_identity() ? 0 : data.channels * level.grid.nodes()),
        scratch_(transfer.scratch_size()) {}

  void read(std::size_t run, std::span<double> field) {
    level_.read_field(run, transfer_.is_identity() ? field : own_);
    const double spacing = data_.encoding.fidelity.spacing(level_.label);
    const std::size_t nodes = data_.grid.nodes();
    const std::size_t own_nodes = level_.grid.nodes();
    for (std::size_t c = 0; c < data_.channels; ++c) {
      const std::span<double> channel = field.subspan(c * nodes, nodes);
      if (!transfer_.is_identity()) {
        transfer_.apply(std::span(own_).subspan(c * own_nodes, own_nodes), channel, scratch_);
      }
      if (data_.field_scale.power[c] == 0) continue;
      const double factor = std::pow(spacing, -data_.field_scale.power[c]);
      for (double& value : channel) value *= factor;
    }
  }

 private:
  const Level& level_;
  const Transfer& transfer_;
  const TrainingSet& data_;
  std::vector<double> own_;
  std::vector<double> scratch_;
};

/// Fills `fields` with differences from one fine run, which is left in scale.mean. Floats then
/// keep a small signal on a large offset.
void resample_runs(const Dataset& dataset, std::span<const std::size_t> order, TrainingSet& data,
                   FloatView fields, Executor* executor) {
  FieldScale& scale = data.field_scale;
  const std::size_t nodes = data.grid.nodes();
  std::size_t first = data.runs;
  std::optional<Transfer> transfer;
  for (std::size_t k = order.size(); k-- > 0;) {
    const Level& level = dataset.levels[order[k]];
    first -= level.runs;
    if (!transfer || level.grid != dataset.levels[order[k + 1]].grid) {
      transfer.emplace(level.grid, data.grid, dataset.centering);
    }
    if (scale.mean.empty()) {
      scale.mean.resize(data.outputs);
      FieldReader(level, *transfer, data).read(0, scale.mean);
    }
    const std::size_t tasks = std::clamp<std::size_t>(level.runs / 8, 1, 16);
    parallel_for(executor, tasks, [&](std::size_t task) {
      FieldReader reader(level, *transfer, data);
      std::vector<double> field(data.outputs);
      for (std::size_t run = level.runs * task / tasks; run < level.runs * (task + 1) / tasks;
           ++run) {
        reader.read(run, field);
        float* row = fields.row(first + run);
        for (std::size_t c = 0; c < data.channels; ++c) {
          const double inverse = 1 / scale.unit[c];
          for (std::size_t j = c * nodes; j < (c + 1) * nodes; ++j) {
            row[j] = static_cast<float>((field[j] - scale.mean[j]) * inverse);
          }
        }
      }
    });
  }
}

/// Of each node over all runs.
struct NodeMoments {
  std::vector<float> mean;
  std::vector<float> variance;
  std::vector<float> within_tiers;  ///< The variance about each tier's own mean.
};

NodeMoments node_moments(ConstFloatView fields, std::span<const RunRange> tiers,
                         Executor* executor) {
  constexpr std::size_t kBlock = 512;
  NodeMoments moments;
  moments.mean = moments.variance = moments.within_tiers = std::vector<float>(fields.cols);
  const auto runs = static_cast<double>(fields.rows);
  parallel_for(executor, (fields.cols + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::size_t first = block * kBlock;
    const std::size_t count = std::min(kBlock, fields.cols - first);
    std::array<double, kBlock> sum{};
    std::array<double, kBlock> squares{};
    std::array<double, kBlock> between{};
    for (const RunRange& tier : tiers) {
      std::array<double, kBlock> tier_sum{};
      for (std::size_t n = tier.first; n < tier.end(); ++n) {
        const float* row = fields.row(n) + first;
        for (std::size_t j = 0; j < count; ++j) {
          const double value = row[j];
          tier_sum[j] += value;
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
      moments.mean[first + j] = static_cast<float>(mean);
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
  const std::size_t nodes = data.grid.nodes();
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

}  // namespace

std::vector<float> standardise(const Dataset& dataset, std::span<const std::size_t> order,
                               TrainingSet& data, Executor* executor) {
  fit_amplitudes(dataset, order, data);
  std::vector<float> values(data.runs * data.outputs);
  const FloatView fields{values.data(), data.runs, data.outputs};
  resample_runs(dataset, order, data, fields, executor);

  const NodeMoments moments = node_moments(fields, data.tiers, executor);
  const std::size_t nodes = data.grid.nodes();
  data.field_scale.weight.resize(data.outputs);
  for (std::size_t c = 0; c < data.channels; ++c) {
    const std::vector<float> factors = scale_channel(moments, c, data);
    const float* mean = &moments.mean[c * nodes];
    for (std::size_t n = 0; n < data.runs; ++n) {
      float* row = fields.row(n) + c * nodes;
      for (std::size_t j = 0; j < nodes; ++j) row[j] = (row[j] - mean[j]) * factors[j];
    }
  }
  return values;
}

}  // namespace ifc
