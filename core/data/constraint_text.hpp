#pragma once

#include <string_view>

#include "data/input_space.hpp"

namespace ifc {

/// As a constraint, this sets aside those that follow the runs.
inline constexpr std::string_view kAnywhere = "anywhere";

/// Adds the constraints of a text such as "a + b < 1 and material != steel". Throws an Error that
/// quotes the text, and says what is wrong with it.
void add_constraints(InputSpace& space, const std::string& text, bool is_guessed = false);

/// The name as a formula must spell it.
std::string formula_name(const std::string& name);

}  // namespace ifc
