#include "fit/amplitude.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "fit/curve_fit.hpp"
#include "fit/run_sample.hpp"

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
  constexpr std::size_t kMostPairs = 64;
  const RunRange& runs = data.tiers[tier];
  SizeChange sum;
  double pairs = 0;
  for (std::size_t n = runs.first; n < runs.end(); n += 1 + runs.count / kMostPairs) {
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

}  // namespace

double proven_power(const TrainingSet& data, std::span<const double> sizes) {
  constexpr double kLeastPower = 0.5;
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
  return proven && std::abs(power(3)) > kLeastPower ? power(3) : 0;
}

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

}  // namespace ifc
