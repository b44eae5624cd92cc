#include "model/timing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/series.hpp"
#include "numerics/dense.hpp"

namespace ifc {

// Weak, so that a program's own definition takes its place.
[[gnu::weak]] bool has_all_features() { return true; }

Timing Timing::load(const PartReader& file, const ModelInfo& info, std::size_t inputs) {
  const std::size_t rates = info.is_series() ? 0 : info.channel_count();
  Timing timing{file.doubles("knots", PartReader::kAny),
                file.matrix("runs", PartReader::kAny, inputs + 2 + rates), inputs};
  file.require(rise_strictly(timing.knots), "knots");
  return timing;
}

void Timing::save(const PartWriter& file) const {
  file.array("knots", knots);
  file.matrix("runs", runs);
}

Timing Timing::with_rates_of(const Places& channels) const {
  Places columns = consecutive_places(inputs + 2);
  for (const std::size_t channel : channels) columns.push_back(inputs + 2 + channel);
  return {knots, transposed(gather_rows(transposed(runs), columns)), inputs};
}

Timing::Seen Timing::nearest_seen(std::span<const double> x, double time) const {
  // A few more than it takes to surround a point.
  constexpr std::size_t kMaxNear = 16;
  const std::size_t count = std::min({inputs + 3, kMaxNear, runs.rows()});
  std::array<std::pair<double, std::size_t>, kMaxNear> near;
  near.fill({HUGE_VAL, 0});
  for (std::size_t n = 0; n < runs.rows(); ++n) {
    std::pair own{squared_distance(x, runs.row(n).first(inputs)), n};
    for (std::size_t k = 0; k < count; ++k) {
      if (own < near[k]) std::swap(own, near[k]);
    }
  }
  Seen seen{time, HUGE_VAL, nullptr};
  for (const auto& [square, n] : std::span(near).first(count)) {
    const double* ends = &runs(n, inputs);
    const double own = std::max(ends[0], std::min(time, ends[1]));
    const double excess = lies_outside(time, ends[0], ends[1]) ? time - own : 0;
    if (seen.rates == nullptr || std::abs(excess) < std::abs(seen.excess))
      seen = {own, excess, ends + 2};
  }
  return seen;
}

}  // namespace ifc
