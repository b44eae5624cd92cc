#include "fit/paper/basis_anchors.hpp"

#include <algorithm>
#include <iterator>
#include <numbers>

namespace ifc {

BasisAnchors::BasisAnchors(const TrainingSet& data) : shares(data.runs, kMostPerGroup) {
  for (const RunRange& tier : data.tiers) {
    const std::size_t first = std::max(tier.first, data.levels.front().end());
    if (first >= tier.end()) continue;
    std::vector<double> own;
    std::unique_copy(&data.spacing[first], data.spacing.data() + tier.end(),
                     std::back_inserter(own));
    if (own.size() > kMostPerGroup) {
      // Chebyshev's points make the largest error of a quadratic least.
      const double middle = (own.front() + own.back()) / 2;
      const double offset = (own.front() - middle) * std::numbers::sqrt3 / 2;
      own = {middle + offset, middle, middle - offset};
    }
    groups.push_back({{first, tier.end() - first}, spacing.size(), own.size()});
    spacing.insert(spacing.end(), own.begin(), own.end());

    for (std::size_t n = first; n < tier.end(); ++n) {
      for (std::size_t a = 0; a < own.size(); ++a) {
        shares(n, a) = 1;
        for (std::size_t b = 0; b < own.size(); ++b) {
          if (b != a) shares(n, a) *= (data.spacing[n] - own[b]) / (own[a] - own[b]);
        }
      }
    }
  }
}

}  // namespace ifc
