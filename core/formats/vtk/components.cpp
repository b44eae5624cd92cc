#include "formats/vtk/components.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/message.hpp"
#include "data/channel_groups.hpp"
#include "formats/names.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats::vtk {
namespace {

/// The axes that a name such as "X", "D1" or "S12" ends in, spelt as in `usual`.
std::string axes_in(const std::string& name, const Names& usual) {
  std::string axes = lowercase(name.substr(name.size() - std::min(name.size(), usual[0].size())));
  for (char& letter : axes) {
    if (letter >= '1' && letter <= '3') letter = static_cast<char>('x' + letter - '1');
  }
  // A symmetric tensor has only one of xy and yx.
  if (std::count(usual.begin(), usual.end(), axes) == 0) std::reverse(axes.begin(), axes.end());
  return axes;
}

bool count_from(const Names& names, std::size_t first) {
  return std::all_of(names.begin(), names.end(),
                     [&](const std::string& name) { return name == message(first++); });
}

/// A vector's or a tensor's axes, in the array's own order, unless its names say that it is
/// neither.
Names component_endings(const DataArray& array) {
  Names given = array.component_names;
  given.resize(array.components);
  if (Names usual = component_axes(array.components); !usual.empty()) {
    if (count_from(given, 0) || count_from(given, 1)) return usual;
    Names axes = usual;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!given[i].empty()) axes[i] = axes_in(given[i], usual);
    }
    if (std::is_permutation(axes.begin(), axes.end(), usual.begin())) return axes;
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].empty()) given[i] = message(i);
  }
  return given;
}

Names component_names(const DataArray& array) {
  const std::string stem = array.name.empty() ? "value" : array.name;
  if (array.components == 1) return {stem};
  Names names = component_endings(array);
  for (std::string& name : names) name = message(stem, "_", name);
  return names;
}

/// An array called U_x may stand beside a vector U, whose components then keep their names.
void rename_namesakes(std::vector<Component>& all, Names& notes) {
  std::set<std::string> taken;
  for (const bool scalars : {false, true}) {
    for (Component& own : all) {
      if ((own.array().components == 1) != scalars) continue;
      const std::string given = own.name;
      for (int count = 2; !taken.insert(own.name).second; ++count)
        own.name = message(given, "_", count);
      if (own.name == given) continue;
      notes.push_back(message("two values are called ", in_quotes(given), ", so that of the array ",
                              in_quotes(own.array().name), " is read as ", in_quotes(own.name)));
    }
  }
}

std::vector<Component> all_components(File& file) {
  std::vector<Component> all;
  for (const auto* arrays : {&file.point_data, &file.cell_data}) {
    for (const DataArray& array : *arrays) {
      std::size_t index = 0;
      for (const std::string& name : component_names(array)) {
        auto same = std::find_if(all.begin(), all.end(), [&](const Component& other) {
          return other.name == name && other.index == index && other.array().name == array.name;
        });
        if (same == all.end()) same = all.insert(same, {name, index});
        (arrays == &file.point_data ? same->at_points : same->at_cells) = &array;
        ++index;
      }
      if (all.size() > 2 * limits::kChannels)
        fail(file.source, " is past the limit of ", limits::kChannels, " channels");
    }
  }
  rename_namesakes(all, file.notes);
  return all;
}

bool has_whole_values(const DataArray& array) {
  const auto all_whole = [](const auto& values) {
    return std::all_of(values.begin(), values.end(),
                       [](auto value) { return value == std::floor(value); });
  };
  return array.is_whole || std::visit(all_whole, array.values);
}

/// Integers count as values only where there is nothing else.
void leave_out_numbering(std::vector<Component>& components, Names& left_out) {
  const auto leave_out = [&](const auto& is_numbering) {
    std::erase_if(components, [&](const Component& component) {
      if (!is_numbering(component.array())) return false;
      if (component.index == 0) left_out.push_back(component.array().name);
      return true;
    });
  };
  leave_out([](const DataArray& array) {
    return array.describes_mesh ||
           is_one_of(array.name, {"HigherOrderDegrees", "RationalWeights"}) ||
           (names_numbering(array.name) && has_whole_values(array));
  });
  const auto is_real = [](const Component& component) { return !component.array().is_whole; };
  if (std::any_of(components.begin(), components.end(), is_real)) {
    leave_out([](const DataArray& array) { return array.is_whole; });
  }
}

std::vector<Component> pick_components(const std::vector<Component>& all, const Names& wanted,
                                       const std::string& source) {
  const Names names = names_of(all);
  const auto places = find_names(wanted, names, source);
  std::vector<Component> picked;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::size_t before = picked.size();
    if (const auto place = places[i]) {
      picked.push_back(all[*place]);
      continue;
    }
    std::copy_if(all.begin(), all.end(), std::back_inserter(picked),
                 [&](const Component& own) { return own.array().name == wanted[i]; });
    if (picked.size() == before)
      fail(source, " has no ", in_quotes(wanted[i]), ", only ", listed(names));
  }
  return picked;
}

}  // namespace

std::vector<Component> choose_components(File& file, const Names& wanted, Names& left_out) {
  std::vector<Component> components = all_components(file);
  if (!wanted.empty()) return pick_components(components, wanted, file.source);
  leave_out_numbering(components, left_out);
  left_out.insert(left_out.end(), file.passed_over.begin(), file.passed_over.end());
  return components;
}

}  // namespace ifc::formats::vtk
