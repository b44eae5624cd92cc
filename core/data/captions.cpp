#include "data/captions.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/spaces.hpp"

namespace ifc {
namespace {

bool is_small_letter(char letter) { return letter >= 'a' && letter <= 'z'; }

}  // namespace

Caption caption_of(std::string_view name, std::span<const Caption> stated) {
  Caption caption{std::string(name), std::string(name), unit_in(name)};
  std::string& title = caption.title;
  // "u(0.5)", "U[0]" and "T(inlet)" say which one is meant.
  const std::size_t start = name.find_last_of("[(");
  if (caption.unit.find_first_not_of("0123456789.,+-") == std::string::npos || start == 0 ||
      start == std::string::npos || (name[start] == '(' && name[start - 1] != ' '))
    caption.unit.clear();
  else
    title = trimmed(name.substr(0, start));
  // A short word is a symbol, whose case matters.
  if (title.size() > 3 && std::all_of(title.data(), title.data() + 4, is_small_letter))
    title[0] += 'A' - 'a';
  std::replace(title.begin(), title.end(), '_', ' ');
  for (const Caption& own : stated) {
    if (own.name != name) continue;
    if (!own.title.empty()) title = own.title;
    if (!own.unit.empty()) caption.unit = own.unit;
  }
  return caption;
}

std::string heading_of(const Caption& caption) {
  const bool is_plain = caption.unit.empty() || !caption_of(caption.name).unit.empty();
  return is_plain ? caption.name : message(caption.name, " [", caption.unit, "]");
}

std::string unit_suffix(const std::string& unit) { return message(unit.empty() ? "" : " ", unit); }

Captions captions_of(const ModelInfo& info) {
  const auto stated = [&](std::string_view name, std::string_view title = {}) {
    Caption caption = caption_of(name, info.captions);
    if (!title.empty() && caption.title == caption_of(name).title) caption.title = title;
    return caption;
  };
  const bool is_spacing = info.fidelity_kind == FidelityKind::spacing;
  Captions all{.level = stated(name(info.fidelity_kind), is_spacing ? "Element size" : ""),
               .time = stated("time")};
  if (!info.time_unit.empty()) all.time.unit = info.time_unit;
  for (const InputInfo& input : info.inputs) all.inputs.push_back(stated(input.name));
  for (const std::string& channel : FieldSpace{info}.names())
    all.channels.push_back(stated(channel));
  if (all.channels.empty()) all.channels.push_back(stated("value"));
  for (const DerivedChannel& derived : info.derived) {
    std::string& unit = all.channels[derived.channel].unit;
    if (unit.empty()) unit = all.channels[derived.components[0]].unit;
  }
  const Grid& grid = info.grid;
  for (std::size_t k = 0; k < grid.dimensions(); ++k) {
    const std::string axis = axis_name(grid, k);
    all.axes.push_back(stated(axis, axis == "t" ? "Time" : ""));
    if (!grid.axis_units.empty() && !grid.axis_units[k].empty())
      all.axes.back().unit = grid.axis_units[k];
  }
  return all;
}

}  // namespace ifc
