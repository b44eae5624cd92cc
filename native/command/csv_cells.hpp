#pragma once

#include <array>
#include <charconv>
#include <string>

#include "base/text.hpp"

namespace ifc::command {

/// A name as a cell that a spreadsheet shows as text, and never runs as a formula.
inline std::string csv_text(const std::string& name) {
  std::string text(trimmed(printable(name)));
  if (text.find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// In the fewest digits that read back exactly.
template <class Number>
void append_cell(std::string& line, Number value) {
  std::array<char, 32> digits{};
  line.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  line += ',';
}

}  // namespace ifc::command
