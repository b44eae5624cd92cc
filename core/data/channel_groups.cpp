#include "data/channel_groups.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace ifc {
namespace {

/// For each stem, the channel of each ending.
using Endings = std::map<std::string, std::map<std::string, std::size_t>>;

Endings split_names(const std::vector<std::string>& channels, std::size_t letters) {
  Endings stems;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const std::string_view whole = channels[channel];
    const std::string_view name = trimmed(whole.substr(0, whole.find_first_of("[(", 1)));
    if (name.size() <= letters) continue;
    std::string stem(name.substr(0, name.size() - letters));
    std::string ending = lowercase(name.substr(stem.size()));
    // ParaView counts from 0 after a colon, and Abaqus a tensor's axes from 1.
    if (stem.back() == ':' && letters == 1) ending.insert(0, 1, ':');
    for (char& letter : ending) {
      if (letters == 2 && letter >= '1' && letter <= '3')
        letter = static_cast<char>('x' + letter - '1');
    }
    stem.erase(stem.find_last_not_of("_-.: ") + 1);
    stems[stem].emplace(ending, channel);
  }
  return stems;
}

/// Where a name ends, and its unit or its parameters begin.
std::size_t stem_end(const std::string& name) {
  return name.find_last_not_of(' ', std::min(name.find_first_of("[(@", 1), name.size()) - 1) + 1;
}

std::vector<ChannelGroup> complex_groups(const std::vector<std::string>& channels) {
  std::vector<ChannelGroup> groups;
  std::map<std::string, std::size_t> uses;
  for (std::size_t real = 0; real < channels.size(); ++real) {
    std::string whole = channels[real];
    const std::size_t end = stem_end(whole);
    if (end <= 3 || whole.compare(end - 3, 3, "_re") != 0) continue;
    whole.erase(end - 3, 3);
    const std::size_t imaginary =
        std::find(channels.begin(), channels.end(), complex_part_names(whole)[1]) -
        channels.begin();
    if (imaginary == channels.size()) continue;
    groups.push_back({whole, {real, imaginary}, {"r", "i"}});
    ++uses[whole.substr(0, stem_end(whole))];
  }
  // One quantity at several frequencies needs its whole name.
  for (ChannelGroup& group : groups) {
    const std::string stem = group.name.substr(0, stem_end(group.name));
    if (uses[stem] == 1) group.name = stem;
  }
  return groups;
}

}  // namespace

std::array<std::string, 2> complex_part_names(const std::string& name) {
  const std::size_t end = stem_end(name);
  return {std::string(name).insert(end, "_re"), std::string(name).insert(end, "_im")};
}

std::vector<std::string> component_axes(std::size_t count) {
  if (count == 2) return {"x", "y"};
  if (count == 3) return {"x", "y", "z"};
  if (count == 6) return {"xx", "yy", "zz", "xy", "yz", "zx"};
  if (count == 9) return {"xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"};
  return {};
}

std::vector<ChannelGroup> find_channel_groups(const std::vector<std::string>& channels) {
  std::vector<ChannelGroup> groups = complex_groups(channels);
  std::vector<bool> taken(channels.size());
  for (const std::size_t letters : {2, 1}) {
    for (auto& [stem, endings] : split_names(channels, letters)) {
      const std::vector<std::string> counted = component_axes(endings.size());
      for (std::size_t i = 0; i < counted.size(); ++i) {
        if (auto entry = endings.extract({':', static_cast<char>('0' + i)})) {
          endings.emplace(counted[i], entry.mapped());
        }
      }
      const bool is_full = endings.contains("yx") && endings.contains("zy");
      if (!is_full && endings.contains("xz")) endings.emplace("zx", endings["xz"]);
      ChannelGroup group{stem};
      for (const std::string& axes : component_axes(is_full ? 9 : endings.contains("xx") ? 6 : 3)) {
        const auto found = endings.find(axes);
        if (found == endings.end() || taken[found->second]) continue;
        group.components.push_back(found->second);
        group.axes.push_back(axes);
      }
      const auto has = [&](const char* axes) {
        return std::count(group.axes.begin(), group.axes.end(), axes) > 0;
      };
      if (group.axes.size() < 2 || (group.is_tensor() && !(has("yy") && has("xy")))) continue;
      for (const std::size_t channel : group.components) taken[channel] = true;
      groups.push_back(std::move(group));
    }
  }
  std::sort(groups.begin(), groups.end(), [](const ChannelGroup& a, const ChannelGroup& b) {
    return a.components < b.components;
  });
  return groups;
}

}  // namespace ifc
