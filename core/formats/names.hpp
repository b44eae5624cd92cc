#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "data/match_names.hpp"

namespace ifc::formats {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices);

/// Takes the first of these that `text` starts with off it, and returns whether there was one.
bool skip_any(std::string_view& text, std::initializer_list<std::string_view> prefixes);

/// Whether the names differ only in a number, like V1, V2, V3: they count the nodes of a grid.
bool are_numbered(const std::vector<std::string>& names);

/// Whether whole numbers under this name number nodes, cells or regions, like "Node Label".
bool names_numbering(std::string_view name);

/// The place of `name` among `names`, preferring a match in case; names.size() if it is absent.
std::size_t find_name(const std::vector<std::string>& names, std::string_view name);

/// The choice that `word` is probably a misspelling of, or nothing.
std::string_view nearest_word(std::string_view word, const std::vector<std::string>& choices);

}  // namespace ifc::formats
