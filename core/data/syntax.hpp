#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/match_names.hpp"

namespace ifc {

/// A formula as it was written, with as yet no meaning for its names.
struct Syntax {
  enum class Kind {
    number,
    name,
    call,     ///< Of a function, or of an operator such as "+".
    setting,  ///< Among a call's arguments, such as "x=0..2". Its text is all of that.
    definition,
  };

  Kind kind;
  std::string text;
  std::vector<Syntax> parts = {};
  std::size_t depth = 1;
};

/// Gives each of the text's formulas, which semicolons part. The `known` names may hold spaces,
/// brackets and signs. Throws an Error that says where the text goes wrong, or that it is past the
/// limits.
std::vector<Syntax> parse_formulas(std::string_view text, const Names& known);

}  // namespace ifc
