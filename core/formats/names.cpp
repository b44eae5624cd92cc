#include "formats/names.hpp"

#include <algorithm>
#include <numeric>

namespace ifc::formats {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

bool skip_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

bool are_numbered(const std::vector<std::string>& names) {
  const auto stem = [](std::string name) {
    std::erase_if(name, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; });
    return name;
  };
  return std::all_of(names.begin(), names.end(),
                     [&](const std::string& name) { return stem(name) == stem(names[0]); });
}

bool names_numbering(std::string_view name) {
  const std::string whole = keyword(name);
  std::string_view word = whole;
  if (skip_any(word, {"vtk", "gmsh:", "medit:"})) return true;
  skip_any(word, {"global", "local", "original", "orig"});
  const bool names_item =
      skip_any(word, {"node", "point", "vertex", "grid", "cell", "element", "elem", "face", "patch",
                      "zone", "block", "region", "material", "part", "object", "process", "proc",
                      "integrationpoint", "intpt"});
  return is_one_of(word, {"id", "ids", "index", "number", "num", "no", "label", "tag", "tags"}) ||
         (names_item && is_one_of(word, {"", "type"}));
}

std::size_t find_name(const std::vector<std::string>& names, std::string_view name) {
  auto place = std::find(names.begin(), names.end(), name);
  if (place == names.end()) {
    place = std::find_if(names.begin(), names.end(), [&](const std::string& other) {
      return other.size() == name.size() && lowercase(other) == lowercase(name);
    });
  }
  return place - names.begin();
}

std::string_view nearest_word(std::string_view word, const std::vector<std::string>& choices) {
  std::string_view nearest;
  std::size_t least = std::min<std::size_t>(word.size() / 2, 2) + 1;
  for (const std::string& choice : choices) {
    const std::size_t distance = edit_distance(lowercase(word), lowercase(choice));
    if (distance < least) {
      least = distance;
      nearest = choice;
    }
  }
  return nearest;
}

}  // namespace ifc::formats
