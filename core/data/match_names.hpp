#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The one place where names of inputs and channels are matched: in headers, in datasets, on the
// command line and in the bindings. `source` says where the given names stand, for messages.
namespace ifc {

using Names = std::vector<std::string>;

/// A name without case, units or separators: "Field_File" and "field file (csv)" both give
/// "fieldfile".
std::string keyword(std::string_view name);

/// "x [ mm ]" and "x (mm)" give "mm".
std::string unit_in(std::string_view name);

/// The place of each wanted name among the given ones, if it is there. The same spelling comes
/// first, then another case, then other separators, and then a unit on one side only. Throws an
/// Error where two names fit equally well, or where the units differ.
std::vector<std::optional<std::size_t>> find_names(const Names& wanted, const Names& given,
                                                   std::string_view source);

/// The places of all the wanted names. Gives nothing where some are absent, and the columns can be
/// taken in their order instead. Throws an Error where the names contradict that order.
std::optional<std::vector<std::size_t>> match_names(const Names& wanted, const Names& given,
                                                    std::string_view source);

/// The warning for columns that are taken in their order, under other names.
std::string taken_in_order(const Names& wanted, const Names& given, std::string_view source);

/// The `name` of each item.
Names names_of(const auto& items) {
  Names names;
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace ifc
