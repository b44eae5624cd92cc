#include "fit/study/absurd_runs.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Above what sorted sizes are absurd. Real ones may span any range, but evenly, and may leap from
/// a solver's rounding of zero. Users choose units in which they are moderate, so the side of a
/// leap that is farther from 1 is the one to distrust.
double absurd_above(std::span<const double> sizes) {
  const auto far_above = [](double size) { return kAbsurdLeap * std::max(size, 1 / size); };
  const std::size_t bulk = sizes.size() / kRunsPerOutlier, middle = (sizes.size() - 1) / 2;
  double limit = HUGE_VAL;
  if (bulk >= 2) {
    limit = std::max(far_above(sizes[middle]),
                     sizes[middle] * std::pow(sizes[middle] / sizes[0], kStandardErrors));
  }
  for (std::size_t k = 1; k < sizes.size(); ++k) {
    // Among values that span many decades, a gap of a few is chance.
    const double leap = k >= bulk
                            ? std::max(kAbsurdRatio * kAbsurdRatio, sizes[k - 1] / sizes[k / 2])
                            : kAbsurdLeap * kAbsurdLeap;
    if (sizes[k] > leap * sizes[k - 1]) limit = std::min(limit, far_above(sizes[k - 1]));
  }
  return limit;
}

}  // namespace

Judgements find_absurd(const RunLayout& layout, std::span<const PartFields> fields) {
  Judgements absurd;
  for (const PartFields& part : fields) {
    const std::vector<double> sizes = row_norms(part.sizes);
    Runs order = consecutive_places(sizes.size());
    std::erase_if(order, [&](std::size_t run) { return sizes[run] == 0; });
    if (order.empty()) continue;
    std::sort(order.begin(), order.end(), [&](auto a, auto b) { return sizes[a] < sizes[b]; });
    const double limit = absurd_above(picked(sizes, order));
    std::erase_if(order, [&](std::size_t run) { return sizes[run] <= limit; });
    // Runs that diverge together do not stop at one size.
    const bool is_regime = layout.chance_of(order) < kRegimeChance / 10 &&
                           sizes[order.back()] < kAbsurdLeap * sizes[order[0]];
    for (const std::size_t run : order) {
      const Runs& site = layout.at_site_of(run);
      const auto agrees = [&](std::size_t other) {
        return other != run && std::abs(std::log2(sizes[other] / sizes[run])) < 1;
      };
      if (sizes[run] > kLargestReal ||
          !(is_regime || std::any_of(site.begin(), site.end(), agrees)))
        absurd[run] = {};
    }
  }
  return absurd;
}

}  // namespace ifc
