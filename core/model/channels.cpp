#include "model/channels.hpp"

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/match_names.hpp"

namespace ifc {

Names all_channels(const ModelInfo& info) {
  Names names = info.channels;
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel >= info.channels.size()) names.push_back(derived.name);
  }
  return names;
}

std::size_t find_channel(const ModelInfo& info, const std::string& name) {
  const Names names = all_channels(info);
  if (const auto place = find_names({name}, names, "the model")[0]) return *place;
  fail("the model has no channel ", in_quotes(name),
       names.empty() ? ": its one field has no name" : ", only " + listed(names));
}

std::size_t learned_place(const ModelInfo& info, std::size_t channel) {
  std::size_t place = channel;
  for (const DerivedChannel& derived : info.derived) place -= derived.channel < channel ? 1 : 0;
  return place;
}

const DerivedChannel* derivation_of(const ModelInfo& info, std::size_t channel) {
  for (const DerivedChannel& derived : info.derived) {
    if (derived.channel == channel) return &derived;
  }
  return nullptr;
}

}  // namespace ifc
