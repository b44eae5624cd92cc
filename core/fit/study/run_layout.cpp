#include "fit/study/run_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"
#include "numerics/random.hpp"

namespace ifc {
namespace {

/// Two measures of how scattered the first `count` of some points are, in the order given.
class Scatter {
 public:
  explicit Scatter(Matrix<double> x) : x_(std::move(x)), nearest_(x_.rows()) {
    constexpr std::size_t kNeighbours = kMinRuns - 1;
    centre_columns(x_);
    for (std::size_t n = 0; n < x_.rows(); ++n) {
      std::vector<std::pair<double, std::size_t>> others;
      for (std::size_t m = 0; m < x_.rows(); ++m) {
        if (m != n) others.emplace_back(squared_distance(x_.row(n), x_.row(m)), m);
      }
      std::sort(others.begin(), others.end());
      for (std::size_t k = 0; k < std::min(kNeighbours, others.size()); ++k)
        nearest_[n].push_back(others[k].second);
    }
  }

  /// The fewest points in a slab that holds the members, across an input or across the way to
  /// their centre; and how many of their nearest neighbours are not members.
  [[nodiscard]] std::array<std::size_t, 2> of(std::span<const std::size_t> members) const {
    Matrix<double> centre(x_.cols(), 1);
    std::vector<bool> is_member(x_.rows());
    for (const std::size_t n : members) {
      kernels::axpy(1, x_.row(n), centre.values());
      is_member[n] = true;
    }
    std::size_t in_slab = count_in_slab(product(x_, centre), members), strangers = 0;
    for (std::size_t i = 0; i < x_.cols(); ++i)
      in_slab = std::min(in_slab, count_in_slab(x_.view().col_range(i, 1), members));
    for (const std::size_t n : members) {
      for (const std::size_t other : nearest_[n]) strangers += is_member[other] ? 0 : 1;
    }
    return {in_slab, strangers};
  }

 private:
  static std::size_t count_in_slab(ConstView along, std::span<const std::size_t> members) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const std::size_t n : members)
      low = std::min(low, along(n, 0)), high = std::max(high, along(n, 0));
    std::size_t count = 0;
    for (std::size_t n = 0; n < along.rows; ++n)
      count += along(n, 0) >= low && along(n, 0) <= high ? 1 : 0;
    return count;
  }

  Matrix<double> x_;
  std::vector<Runs> nearest_;
};

}  // namespace

RunLayout::RunLayout(const TrainingSet& data, std::vector<std::size_t> sites)
    : data_(data),
      sites_(std::move(sites)),
      at_site_(*std::max_element(sites_.begin(), sites_.end()) + 1) {
  for (std::size_t run = 0; run < data.runs; ++run) at_site_[sites_[run]].push_back(run);
}

const RunRange& RunLayout::tier_of(std::size_t run) const {
  return *std::find_if(data_.tiers.begin(), data_.tiers.end(),
                       [&](const RunRange& tier) { return run < tier.end(); });
}

bool RunLayout::is_at_edge(std::size_t run) const {
  constexpr std::size_t kDirections = 2048;
  // Few inputs set most thresholds.
  constexpr std::size_t kMixedInputs = 3;
  const ConstView x = data_.x_view();
  Random random(0);
  std::size_t outermost = 0;
  for (std::size_t k = 0; k < kDirections; ++k) {
    std::array<std::pair<std::size_t, double>, kMixedInputs> direction;
    for (auto& term : direction) term = {random.below(x.cols), random.normal()};
    const auto lies_behind = [&](const Runs& site) {
      if (site.empty() || &site == &at_site_of(run)) return true;
      double lead = 0;
      for (const auto& [i, weight] : direction) lead += weight * (x(run, i) - x(site[0], i));
      return lead > 0;
    };
    outermost += std::all_of(at_site_.begin(), at_site_.end(), lies_behind) ? 1 : 0;
  }
  return kEdgeShare * static_cast<double>(kDirections) <
         static_cast<double>(outermost * at_site_.size());
}

/// A permutation test.
double RunLayout::chance_of(const Runs& runs) const {
  constexpr std::size_t kPermutations = 400;
  constexpr std::size_t kMaxMembers = 64, kMaxOthers = 448;
  std::vector<bool> is_member(at_site_.size());
  for (const std::size_t run : runs) is_member[sites_[run]] = true;
  Runs members, others;
  for (std::size_t site = 0; site < at_site_.size(); ++site) {
    if (!at_site_[site].empty()) (is_member[site] ? members : others).push_back(at_site_[site][0]);
  }
  if (members.size() < 2) return 1;
  Random random(0);
  random.shuffle(members);
  random.shuffle(others);
  const std::size_t count = std::min(members.size(), kMaxMembers);
  members.resize(count);
  others.resize(std::min(others.size(), kMaxOthers));
  members.insert(members.end(), others.begin(), others.end());

  const Scatter scatter(gather_rows(data_.x_view(), members));
  Runs order = consecutive_places(members.size());
  const auto own = scatter.of(std::span(order).first(count));
  std::array<double, 2> as_close{};
  for (std::size_t k = 0; k < kPermutations; ++k) {
    random.shuffle(order);
    const auto by_chance = scatter.of(std::span(order).first(count));
    for (const std::size_t i : {0, 1}) as_close[i] += by_chance[i] <= own[i] ? 1 : 0;
  }
  return 2 * std::min(as_close[0], as_close[1]) / kPermutations;
}

}  // namespace ifc
