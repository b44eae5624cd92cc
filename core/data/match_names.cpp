#include "data/match_names.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/text.hpp"

namespace ifc {
namespace {

std::size_t unit_start(std::string_view name) {
  return std::min(name.find_first_of("[(", 1), name.size());
}

std::string without_any(std::string text, std::string_view letters) {
  std::erase_if(text, [&](char letter) { return letters.find(letter) != letters.npos; });
  return text;
}

/// "Load [kN]" gives "kn".
std::string unit_of(std::string_view name) {
  return without_any(lowercase(trimmed(name.substr(unit_start(name)))), "[]() ");
}

/// What of a name must agree, from the most to the least.
enum class Likeness { spelling, letters, keyword_and_unit, keyword };

Names reduced_names(Names names, Likeness likeness) {
  for (std::string& name : names) {
    if (likeness == Likeness::letters) name = lowercase(name);
    if (likeness == Likeness::keyword_and_unit) name = keyword(name) + '[' + unit_of(name);
    if (likeness == Likeness::keyword) name = keyword(name);
  }
  return names;
}

/// The first place from `start` on that is still open and holds `key`, or else keys.size().
std::size_t next_open(const Names& keys, const std::vector<char>& taken, const std::string& key,
                      std::size_t start) {
  while (start < keys.size() && (taken[start] != 0 || keys[start] != key)) ++start;
  return start;
}

}  // namespace

std::string keyword(std::string_view name) {
  return without_any(lowercase(trimmed(name.substr(0, unit_start(name)))), " _-.");
}

std::string unit_in(std::string_view name) {
  name = trimmed(name);
  if (!name.ends_with(')') && !name.ends_with(']')) return "";
  std::string_view unit = name.substr(name.rfind(name.back() == ')' ? '(' : '[') + 1);
  unit = unit.substr(0, unit.find_first_of(")]"));
  if (unit.starts_with('(')) unit.remove_prefix(1);
  // STAR-CCM+ puts the axis there.
  return std::string(unit.size() == 1 && unit.find_first_of("XYZ-") == 0 ? "" : trimmed(unit));
}

std::vector<std::optional<std::size_t>> find_names(const Names& wanted, const Names& given,
                                                   std::string_view source) {
  std::vector<std::optional<std::size_t>> places(wanted.size());
  std::vector<char> placed(wanted.size());
  std::vector<char> taken(given.size());
  for (const Likeness likeness :
       {Likeness::spelling, Likeness::letters, Likeness::keyword_and_unit, Likeness::keyword}) {
    const Names wanted_keys = reduced_names(wanted, likeness);
    const Names given_keys = reduced_names(given, likeness);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (placed[i] != 0) continue;
      const std::string& key = wanted_keys[i];
      const std::size_t place = next_open(given_keys, taken, key, 0);
      if (place == given.size()) continue;
      if (const auto other = next_open(given_keys, taken, key, place + 1); other < given.size()) {
        fail(source, " has both ", in_quotes(given[place]), " and ", in_quotes(given[other]),
             " where ", in_quotes(wanted[i]), " is expected: rename one");
      }
      if (const auto other = next_open(wanted_keys, placed, key, i + 1); other < wanted.size()) {
        fail(source, " has ", in_quotes(given[place]), " where both ", in_quotes(wanted[i]),
             " and ", in_quotes(wanted[other]), " are expected: spell it as one of them");
      }
      if (likeness == Likeness::keyword && !unit_of(wanted[i]).empty() &&
          !unit_of(given[place]).empty()) {
        fail(source, " has ", in_quotes(given[place]), " where ", in_quotes(wanted[i]),
             " is expected: use the same units and name");
      }
      places[i] = place;
      placed[i] = taken[place] = 1;
    }
  }
  return places;
}

std::optional<std::vector<std::size_t>> match_names(const Names& wanted, const Names& given,
                                                    std::string_view source) {
  if (wanted.empty() || given.empty()) return std::nullopt;
  std::vector<std::size_t> found;
  bool in_order = given.size() == wanted.size();
  std::size_t own_place = 0;
  for (const std::optional<std::size_t> place : find_names(wanted, given, source)) {
    if (place) found.push_back(*place);
    in_order = in_order && place.value_or(own_place) == own_place;
    ++own_place;
  }
  if (found.size() == wanted.size()) return found;
  if (in_order) return std::nullopt;
  fail(source, " has ", listed(given), " where ", listed(wanted),
       " are expected: correct the names");
}

std::string taken_in_order(const Names& wanted, const Names& given, std::string_view source) {
  return message(source, " has ", listed(given), " where ", listed(wanted),
                 " are expected: taking them in that order");
}

}  // namespace ifc
