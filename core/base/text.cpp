#include "base/text.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace ifc {

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for (std::size_t first = 0, end = 1; first < text.size(); first = end++) {
    const auto lead = static_cast<unsigned char>(text[first]);
    const std::size_t length = lead < 0x80                  ? 1
                               : lead < 0xC2 || lead > 0xF4 ? 0
                               : lead < 0xE0                ? 2
                               : lead < 0xF0                ? 3
                                                            : 4;
    // The second byte's range rules out overlong forms, surrogates and all above U+10FFFF.
    int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (; end < std::min(first + length, text.size()); ++end, low = 0x80, high = 0xBF) {
      const auto next = static_cast<unsigned char>(text[end]);
      if (next < low || next > high) break;
    }
    valid += end == first + length ? text.substr(first, length) : "\xEF\xBF\xBD";
  }
  return valid;
}

std::string printable(std::string_view text) {
  std::string line(text);
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  std::replace_if(line.begin(), line.end(), is_control, ' ');
  return valid_utf8(line);
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kShown = 60;
  return message("\"", printable(text.substr(0, kShown)), text.size() > kShown ? "...\"" : "\"");
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 16;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i) {
    text += message(i == 0 ? "" : ", ", in_quotes(names[i]));
  }
  return names.size() > kShown ? message(text, " and ", names.size() - kShown, " more") : text;
}

}  // namespace ifc
