#include "formats/exports/motion_watch.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "formats/positions.hpp"

namespace ifc::formats {
namespace {

/// The positions without this one, if they are a whole set: another column takes its place, as in
/// "r, z, x", or its case is not theirs, as in "x, y, Z".
Shape positions_without(Names names, std::size_t column) {
  const std::size_t count = position_columns(names).size();
  const std::string name = std::exchange(names[column], "");
  const Shape others = position_columns(names);
  const auto is_other_case = [&](std::size_t other) {
    return (names[other][0] < 'a') != (name[0] < 'a');
  };
  const bool is_odd =
      keyword(name).size() == 1 && std::all_of(others.begin(), others.end(), is_other_case);
  return is_odd || others.size() == count ? others : Shape();
}

}  // namespace

bool is_monotonic(const std::vector<double>& values) {
  const auto never = [&](auto order) {
    return std::adjacent_find(values.begin(), values.end(), std::not_fn(order)) == values.end();
  };
  return never(std::less()) || never(std::greater());
}

double spread_of(const std::vector<double>& values) {
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return *high - *low;
}

Shape MotionWatch::find_moving(const Array& table, const Names& names) {
  constexpr std::size_t kFewestRows = 5;
  std::map<std::string, std::vector<double>> now;
  std::map<std::size_t, std::vector<Shape>>
      bases;  // For each column, the sets that may fix the nodes.
  Shape named;
  for (std::size_t column = 0; column < names.size() && table.shape[0] >= kFewestRows; ++column) {
    if (axis_named(names[column]).empty()) continue;
    if (now.try_emplace(names[column], column_of(table, column)).second) named.push_back(column);
  }
  for (const std::size_t base : named) {
    if (!is_monotonic(now[names[base]])) continue;
    for (const std::size_t column : named) {
      if (column != base) bases[column].push_back({base});
    }
  }
  for (const std::size_t column : position_columns(names)) {
    if (Shape others = positions_without(names, column); !others.empty() && !named.empty())
      bases[column].push_back(std::move(others));
  }
  if (bases.empty()) return {};

  auto& before = columns_by_length_[table.shape[0]];
  const auto stays = [&](std::size_t column) {
    return before[names[column]] == now[names[column]];
  };
  Shape moving;
  for (const auto& [column, sets] : bases) {
    const std::vector<double>& own = now[names[column]];
    const std::vector<double>& earlier = before[names[column]];
    if (earlier.empty()) continue;
    // A line may be shifted as a whole, and a plane's third coordinate is rounding.
    const double spread = std::max(spread_of(own), spread_of(earlier));
    const auto fixes_nodes = [&](const Shape& set) {
      return std::all_of(set.begin(), set.end(), stays) &&
             spread > 1e-6 * spread_of(now[names[set[0]]]);
    };
    const auto agree = [&](double a, double b) { return std::abs(a - b) <= 1e-3 * spread; };
    if (std::any_of(sets.begin(), sets.end(), fixes_nodes) &&
        !std::equal(own.begin(), own.end(), earlier.begin(), agree))
      moving.push_back(column);
  }
  before = std::move(now);
  return moving;
}

}  // namespace ifc::formats
