#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "data/match_names.hpp"
#include "ifc/inputs.hpp"

// These throw an Error that says what was wanted.
namespace ifc {

double finite_number(std::string_view text);

/// In the fewest digits that read back exactly.
std::string exact_text(double value);

/// A word that is a number has that value. The others count from 0, past those.
InputInfo category_of(std::string name, Names words);

/// Whether a range says more than its two ends.
bool states_kind(std::string_view text);

/// Appends those of `more` whose inputs have no range yet.
void add_unstated(std::vector<InputInfo>& ranges, const std::vector<InputInfo>& more);

/// The value of a manifest's "ranges": a list of texts, or an object such as
/// {"a": [0, 1], "b": "2..6 int", "c": ["steel", "aluminium"]}.
std::vector<InputInfo> parse_ranges(const Json& json);

}  // namespace ifc
