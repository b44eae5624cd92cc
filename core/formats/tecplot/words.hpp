#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace ifc::formats::tecplot {

/// Words, quoted text and equals signs, without the comments. Brackets keep a word together.
class Words {
 public:
  explicit Words(std::string_view text) : text_(text) { advance(); }

  [[nodiscard]] bool done() const { return start_ == text_.size(); }
  [[nodiscard]] bool is_quoted() const { return !done() && is_quote(text_[start_]); }
  [[nodiscard]] bool starts_line() const { return starts_line_; }
  /// With any quotes.
  [[nodiscard]] std::string_view word() const { return text_.substr(start_, end_ - start_); }
  [[nodiscard]] std::size_t line() const {
    return 1 + std::count(text_.begin(), text_.begin() + start_, '\n');
  }
  /// Whether an equals sign follows.
  [[nodiscard]] bool is_key() const {
    Words ahead = *this;
    ahead.advance();
    return ahead.word() == "=";
  }

  /// Without quotes and escapes.
  std::string take() {
    std::string taken;
    const char quote = is_quoted() ? text_[start_] : '\0';
    for (std::size_t i = start_ + (is_quoted() ? 1 : 0); i < end_ && text_[i] != quote; ++i) {
      if (is_quoted() && is_escape(i, quote)) ++i;
      taken += text_[i];
    }
    advance();
    return taken;
  }

  void advance() {
    starts_line_ = false;
    for (start_ = end_; !done(); ++start_) {
      if (text_[start_] == '#')
        start_ = std::min(text_.find_first_of("\r\n", start_), text_.size());
      if (done() || !(is_gap(text_[start_]) || text_[start_] == '\\')) break;
      starts_line_ = starts_line_ || is_break(text_[start_]);
    }
    end_ = done() ? start_ : is_quoted() ? quote_end() : word_end();
  }

 private:
  static bool is_quote(char letter) { return letter == '"' || letter == '\''; }
  static bool is_break(char letter) { return letter == '\n' || letter == '\r'; }
  static bool is_gap(char letter) {
    return static_cast<unsigned char>(letter) <= ' ' || letter == ',';
  }

  [[nodiscard]] bool is_escape(std::size_t place, char quote) const {
    return text_[place] == '\\' && place + 1 < text_.size() &&
           (text_[place + 1] == quote || text_[place + 1] == '\\');
  }

  [[nodiscard]] std::size_t quote_end() const {
    const char quote = text_[start_];
    std::size_t end = start_ + 1;
    while (end < text_.size() && text_[end] != quote) end += is_escape(end, quote) ? 2 : 1;
    return std::min(end + 1, text_.size());
  }

  [[nodiscard]] std::size_t word_end() const {
    if (text_[start_] == '=') return start_ + 1;
    std::size_t end = start_;
    for (std::size_t depth = 0; end < text_.size(); ++end) {
      const char letter = text_[end];
      if (letter >= '-' && letter <= '9') continue;
      if (depth == 0 && (is_gap(letter) || letter == '=' || letter == '"')) break;
      if (letter == '(' || letter == '[') ++depth;
      if ((letter == ')' || letter == ']') && depth > 0) --depth;
    }
    return end;
  }

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool starts_line_ = false;
};

}  // namespace ifc::formats::tecplot
