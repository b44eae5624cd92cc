#include "data/spaces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/runs.hpp"

namespace ifc {
namespace {

void require_runs_within(const Dataset& dataset, std::size_t channel, const ChannelBounds& bounds,
                         const std::string& subject) {
  // Of the channel's range. A solver may overshoot a limit a little, as beside a front.
  constexpr double kOvershoot = 0.05;
  struct Extreme {
    double value;
    RunId run = {};
  };
  Extreme least{HUGE_VAL}, most{-HUGE_VAL};
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const Level& level = dataset.levels[index];
    const std::size_t nodes = level.grid.nodes();
    for (std::size_t row = 0; row < level.runs; ++row) {
      for (std::size_t j = 0; j < nodes; ++j) {
        const double value = level.value((row * dataset.channel_count() + channel) * nodes + j);
        if (value < least.value) least = {value, {index, row}};
        if (value > most.value) most = {value, {index, row}};
      }
    }
  }
  // One step of a series need not show that range.
  const double size = dataset.has_series() ? std::max({std::abs(least.value), std::abs(most.value),
                                                       std::abs(bounds.high.value_or(0))})
                                           : 0;
  const double slack = kOvershoot * std::max(most.value - least.value, size);
  const auto require = [&](bool holds, const Extreme& extreme, const char* side, double limit) {
    if (holds) return;
    fail(subject, " is ", extreme.value, " in run ", extreme.run.row + 1, " of ",
         y_name(dataset, extreme.run.level), ", far ", side, " its bound of ", limit,
         "; correct \"bounds\", or remove that run");
  };
  const double low = bounds.low.value_or(-HUGE_VAL);
  const double high = bounds.high.value_or(HUGE_VAL);
  require(least.value >= low - slack - 1e-6 * std::abs(low), least, "below", low);
  require(most.value <= high + slack + 1e-6 * std::abs(high), most, "above", high);
}

}  // namespace

Places consecutive_places(std::size_t count, std::size_t first) {
  Places places(count);
  std::iota(places.begin(), places.end(), first);
  return places;
}

bool lies_outside(double value, double low, double high) {
  constexpr double kRounding = 1e-6;
  const double size = std::max(std::abs(low), std::abs(high));
  const double slack = kRounding * (high > low ? std::min(size, 1e3 * (high - low)) : size);
  return value < low - slack || value > high + slack;
}

std::size_t FieldSpace::channels(Derived derived) const {
  if (derived == Derived::as_trained || info.derived.empty()) return info.channel_count();
  return std::max(info.channel_count(), info.derived.back().channel + 1);
}

Names FieldSpace::names() const {
  Names names = info.channels;
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel >= info.channels.size()) names.push_back(derived.name);
  }
  return names;
}

std::string FieldSpace::phrase(const Places& channels) const {
  return info.channels.empty() ? "the field" : listed(picked(info.channels, channels));
}

std::size_t FieldSpace::find(const std::string& name) const {
  const Names all = names();
  if (all.empty() && name.empty()) return 0;
  if (const auto place = find_names({name}, all, "the model")[0]) return *place;
  fail("the model has no channel ", in_quotes(name),
       all.empty() ? ": its one field has no name" : ", only " + listed(all));
}

BoundingBox FieldSpace::domain() const {
  return info.changes_shape() ? box_of_extent(info.shape_extent) : bounding_box(info.grid);
}

Places FieldSpace::learned() const {
  Places places = consecutive_places(info.channel_count());
  std::erase_if(places, [&](std::size_t channel) { return derivation(channel) != nullptr; });
  return places;
}

const DerivedChannel* FieldSpace::derivation(std::size_t channel) const {
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel == channel) return &derived;
  }
  return nullptr;
}

std::vector<ChannelBounds> checked_bounds(const Dataset& dataset) {
  const Names& names = dataset.channels;
  std::vector<ChannelBounds> result;
  for (const ChannelBounds& given : dataset.bounds) {
    Places channels = consecutive_places(dataset.channel_count());
    if (!given.channel.empty()) {
      const auto place = find_names({given.channel}, names, "the dataset")[0];
      if (!place) {
        fail("\"bounds\" names the channel ", in_quotes(given.channel), ", but the dataset has ",
             names.empty() ? "one field without a name: write \"bounds\": [low, high]"
                           : "only " + listed(names));
      }
      channels = {*place};
    }
    for (const std::size_t channel : channels) {
      const ChannelBounds own{names.empty() ? "" : names[channel], given.low, given.high};
      const std::string subject = names.empty() ? "the field" : in_quotes(own.channel);
      if (!(own.low.value_or(-HUGE_VAL) < own.high.value_or(HUGE_VAL))) {
        fail("the \"bounds\" of ", subject, " must run from low to high, with null for no limit");
      }
      const auto is_same = [&](const ChannelBounds& other) { return other.channel == own.channel; };
      if (std::any_of(result.begin(), result.end(), is_same)) {
        fail("the \"bounds\" of ", subject, " are given twice");
      }
      require_runs_within(dataset, channel, own, subject);
      result.push_back(own);
    }
  }
  return result;
}

}  // namespace ifc
