#include "fit/study/find_derived.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "data/channel_groups.hpp"
#include "data/match_names.hpp"
#include "transform/transform.hpp"

namespace ifc {
namespace {

DerivedChannel formula_for(const ChannelGroup& group) {
  DerivedChannel derived{group.name + (group.is_tensor() ? "_von_mises" : "_magnitude")};
  std::vector<std::size_t> shears;
  for (std::size_t i = 0; i < group.axes.size(); ++i) {
    const std::string& axes = group.axes[i];
    if (axes.front() == axes.back()) derived.components.push_back(group.components[i]);
    if (axes == "xy" || axes == "yz" || axes == "zx") shears.push_back(group.components[i]);
  }
  derived.normals = derived.components.size();
  derived.components.insert(derived.components.end(), shears.begin(), shears.end());
  return derived;
}

/// A strain's von Mises value has another formula, and most tensors have none.
bool is_stress(const std::string& name) {
  const std::string word = keyword(name);
  return word.find("stress") != word.npos || word.starts_with("sig") || word == "s" || word == "ss";
}

/// A formula's values in a field, (channels, nodes).
std::vector<double> values_of(DerivedChannel formula, std::span<const double> field,
                              std::size_t channels) {
  const std::size_t nodes = field.size() / channels;
  formula.channel = channels;
  std::vector<double> all(field.begin(), field.end());
  all.resize(field.size() + nodes);
  make_derived({formula})->apply({1, channels + 1, nodes}, {all.data(), 1, all.size()});
  return {all.end() - static_cast<std::ptrdiff_t>(nodes), all.end()};
}

bool agree(std::span<const double> exact, const double* values) {
  // Of the largest value: a table may have only five digits.
  const double rounding = 2e-4 * *std::max_element(exact.begin(), exact.end());
  return std::equal(exact.begin(), exact.end(), values,
                    [&](double a, double b) { return std::abs(a - b) <= rounding; });
}

/// Those of the candidates that hold the formula's values at every node of every run. There are
/// none if those values are all zero.
Places holders_of(const Dataset& dataset, const DerivedChannel& formula, Places candidates) {
  const std::size_t channels = dataset.channels.size();
  bool is_ever_positive = false;
  std::vector<double> field;
  for (const Level& level : dataset.levels) {
    const std::size_t nodes = level.grid.nodes();
    for (std::size_t row = 0; row < level.runs && !candidates.empty(); ++row) {
      field.resize(channels * nodes);
      level.read_field(row, field);
      const std::vector<double> exact = values_of(formula, field, channels);
      is_ever_positive = is_ever_positive || *std::max_element(exact.begin(), exact.end()) > 0;
      std::erase_if(candidates, [&](std::size_t c) { return !agree(exact, &field[c * nodes]); });
    }
  }
  return is_ever_positive ? candidates : Places();
}

}  // namespace

bool holds_formula(const DerivedChannel& derived, std::span<const double> field,
                   std::size_t channels) {
  return agree(values_of(derived, field, channels),
               &field[derived.channel * field.size() / channels]);
}

std::vector<DerivedChannel> find_derived(const Dataset& dataset,
                                         std::span<const std::size_t> refuted) {
  const Names& names = dataset.channels;
  const std::vector<ChannelGroup> groups = find_channel_groups(names);
  std::vector<bool> is_taken(names.size());
  for (const std::size_t channel : refuted) is_taken[channel] = true;
  for (const ChannelGroup& group : groups) {
    for (const std::size_t channel : group.components) is_taken[channel] = true;
  }

  std::vector<DerivedChannel> all;
  std::size_t next_place = names.size();
  for (const ChannelGroup& group : groups) {
    DerivedChannel derived = formula_for(group);
    Places others = consecutive_places(names.size());
    std::erase_if(others, [&](std::size_t c) { return is_taken[c]; });
    if (const Places holders = holders_of(dataset, derived, others); !holders.empty()) {
      derived.channel = holders.front();
      derived.name = names[derived.channel];
      is_taken[derived.channel] = true;
    } else if ((!group.is_tensor() || is_stress(group.name)) &&
               std::count(names.begin(), names.end(), derived.name) == 0) {
      derived.channel = next_place++;
    } else {
      continue;
    }
    all.push_back(std::move(derived));
  }
  std::sort(all.begin(), all.end(),
            [](const DerivedChannel& a, const DerivedChannel& b) { return a.channel < b.channel; });
  return all;
}

}  // namespace ifc
