#include <algorithm>

#include "formats/names.hpp"
#include "support/json.hpp"

namespace ifc::formats {

std::string printable(std::string_view text) {
  std::string line(text);
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  std::replace_if(line.begin(), line.end(), is_control, ' ');
  if (std::all_of(line.begin(), line.end(), [](unsigned char c) { return c < 0x80; })) return line;
  // The JSON writer replaces whatever is not UTF-8.
  return parse_json(json_text(line));
}

}  // namespace ifc::formats
