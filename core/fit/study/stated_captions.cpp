#include "fit/study/stated_captions.hpp"

#include <algorithm>
#include <map>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/captions.hpp"
#include "data/channel_groups.hpp"
#include "data/spaces.hpp"

namespace ifc {
namespace {

/// Lays the parts that `given` has over what is stated under its name.
void overlay(std::vector<Caption>& stated, const Caption& given) {
  auto own = std::find_if(stated.begin(), stated.end(),
                          [&](const Caption& other) { return other.name == given.name; });
  if (own == stated.end()) own = stated.insert(own, {given.name});
  if (!given.title.empty()) own->title = given.title;
  if (!given.unit.empty()) own->unit = given.unit;
}

void require_same_unit(const Caption& given, const Caption& known) {
  const auto letters = [](std::string unit) { return std::erase(unit, ' '), unit; };
  if (given.unit.empty() || known.unit.empty() || letters(given.unit) == letters(known.unit))
    return;
  fail("\"units\" has ", in_quotes(given.name), " in ", in_quotes(given.unit),
       ", but it is also said to be in ", in_quotes(known.unit),
       ". Nothing is converted, so correct one of them");
}

/// What the model names, as its files describe it.
std::vector<Caption> subjects_of(const ModelInfo& info) {
  const Captions plain = captions_of(info);
  std::vector<Caption> subjects{plain.level};
  for (const auto* group : {&plain.axes, &plain.channels, &plain.inputs})
    subjects.insert(subjects.end(), group->begin(), group->end());
  if (info.is_series()) subjects.push_back(plain.time);
  return subjects;
}

/// For each word that a manifest may use, the name that it stands for.
std::map<std::string, std::string> caption_keys(const Dataset& dataset, const Names& names,
                                                const std::vector<ChannelGroup>& groups) {
  std::map<std::string, std::string> keys;
  for (const std::string& name : names) keys.emplace(name, name);
  for (const ChannelGroup& group : groups) keys.emplace(group.name, group.name);
  if (keys.contains("time")) keys.emplace("t", "time");
  if (keys.contains("t")) keys.emplace("time", "t");
  // The one output of a run table has its heading only as a title.
  const auto field = std::find_if(dataset.captions.begin(), dataset.captions.end(),
                                  [](const Caption& own) { return own.name == "value"; });
  if (field != dataset.captions.end() && !field->title.empty() && dataset.channels.empty() &&
      !find_names({field->title}, names, "the study")[0])
    keys.emplace(field->title, "value");
  return keys;
}

/// For each component, and for what is derived from them.
std::vector<Caption> parts_of(const ChannelGroup& group, const Caption& whole,
                              const ModelInfo& info) {
  std::vector<Caption> parts;
  const auto add = [&](const std::string& name, const std::string& part) {
    parts.push_back({name, whole.title.empty() ? "" : whole.title + " " + part, whole.unit});
  };
  for (std::size_t k = 0; k < group.axes.size(); ++k) {
    const std::string& axes = group.axes[k];
    add(info.channels[group.components[k]], axes == "r" ? "re" : axes == "i" ? "im" : axes);
  }
  for (const DerivedChannel& derived : info.derived) {
    if (derived.components[0] == group.components[0])
      add(derived.name, group.is_tensor() ? "(von Mises)" : "magnitude");
  }
  return parts;
}

/// One length serves for all the axes of space.
void share_length(ModelInfo& info) {
  std::vector<Caption> axes = captions_of(info).axes;
  std::erase_if(axes, [](const Caption& axis) {
    return axis.name.size() != 1 || axis.name.find_first_of("xyzr") != 0;
  });
  Names lengths;
  for (const Caption& axis : axes) {
    if (!caption_of(axis.name, info.captions).unit.empty()) lengths.push_back(axis.unit);
  }
  for (const Caption& axis : axes) {
    if (lengths.size() == 1 && axis.unit.empty())
      overlay(info.captions, {axis.name, "", lengths[0]});
  }
}

}  // namespace

void adopt_captions(const Dataset& dataset, ModelInfo& info) {
  if (dataset.captions.empty()) return;
  const std::vector<Caption> subjects = subjects_of(info);
  const std::vector<ChannelGroup> groups = find_channel_groups(info.channels);
  const auto meanings = caption_keys(dataset, names_of(subjects), groups);
  Names keys;
  for (const auto& entry : meanings) keys.push_back(entry.first);

  const auto give = [&](std::vector<Caption>& stated, const Caption& given) {
    for (const Caption& subject : subjects) {
      if (subject.name != given.name) continue;
      require_same_unit(given, subject);
      require_same_unit(given, caption_of(given.name, stated));
      overlay(stated, given);
    }
  };
  std::vector<Caption> own;
  for (Caption given : dataset.captions) {
    const auto place = find_names({given.name}, keys, "the study")[0];
    if (!place) {
      info.training.warnings.push_back(message("the unit or title of ", in_quotes(given.name),
                                               " is not used: there are only ", listed(keys)));
      continue;
    }
    given.name = meanings.at(keys[*place]);
    give(own, given);
    for (const ChannelGroup& group : groups) {
      if (group.name != given.name) continue;
      for (const Caption& part : parts_of(group, given, info)) give(info.captions, part);
    }
  }
  // What is said of one component comes before what is said of all.
  for (const Caption& caption : own) overlay(info.captions, caption);
  share_length(info);
}

}  // namespace ifc
