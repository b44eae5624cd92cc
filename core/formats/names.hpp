#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ifc::formats {

std::string lowercase(std::string_view text);
/// Without the spaces around it, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// Text from a file as valid UTF-8 on one line.
std::string printable(std::string_view text);
/// For a message: printable, in quotes and cut short.
std::string in_quotes(std::string_view text);
/// For a message: "a", "b", "c" and 5 more.
std::string listed(const std::vector<std::string>& names);

/// A column's name without case, units or separators: "Field_File" and "field file (csv)" both
/// give "fieldfile".
std::string keyword(std::string_view name);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices);

/// Whether the names differ only in a number, like V1, V2, V3: they count the nodes of a grid.
bool are_numbered(const std::vector<std::string>& names);

/// The place of `name` among `names`, preferring a match in case; names.size() if it is absent.
std::size_t find_name(const std::vector<std::string>& names, std::string_view name);

/// The choice that `word` is probably a misspelling of, or nothing.
std::string_view nearest_word(std::string_view word, const std::vector<std::string>& choices);

}  // namespace ifc::formats
