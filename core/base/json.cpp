#include "base/json.hpp"

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace ifc {
namespace {

/// Builds the document from the parser's events. Json::parse() does the same, but brings along a
/// second parser for callbacks, which the download for predicting has no room for.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(Json& document) : next_(&document) {}

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(Json::number_integer_t value) { return put(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return put(value); }
  bool number_float(double value, const std::string& /*text*/) { return put(value); }
  bool string(std::string& text) { return put(std::move(text)); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool key(std::string& name) {
    next_ = &(*open_.back())[name];
    return true;
  }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }
  static bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                          const Json::exception& /*error*/) {
    return false;
  }

 private:
  bool put(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(Json::value_t type) {
    put(type);
    open_.push_back(next_);
    return true;
  }

  Json* next_;
  std::vector<Json*> open_;
};

void append_string(std::string& text, std::string_view value) {
  text += '"';
  for (const char letter : valid_utf8(value)) {
    if (letter == '"' || letter == '\\') {
      text += '\\';
    } else if (static_cast<unsigned char>(letter) < ' ') {
      text += letter < 16 ? "\\u000" : "\\u001";
      text += "0123456789abcdef"[letter % 16];
      continue;
    }
    text += letter;
  }
  text += '"';
}

/// Json::dump() does the same, with options that the download for predicting has no room for.
void append_json(std::string& text, const Json& value) {
  if (const auto* members = value.get_ptr<const Json::object_t*>()) {
    text += '{';
    for (const auto& [key, member] : *members) {
      if (text.back() != '{') text += ',';
      append_string(text, key);
      append_json(text += ':', member);
    }
    text += '}';
  } else if (const auto* items = value.get_ptr<const Json::array_t*>()) {
    text += '[';
    for (const Json& item : *items) append_json(&item == items->data() ? text : text += ',', item);
    text += ']';
  } else if (const auto* string = value.get_ptr<const std::string*>()) {
    append_string(text, *string);
  } else if (const auto* flag = value.get_ptr<const bool*>()) {
    text += *flag ? "true" : "false";
  } else if (const auto* count = value.get_ptr<const Json::number_unsigned_t*>()) {
    text += std::to_string(*count);
  } else if (const auto* whole = value.get_ptr<const Json::number_integer_t*>()) {
    text += std::to_string(*whole);
  } else if (const auto* number = value.get_ptr<const double*>();
             number != nullptr && std::isfinite(*number)) {
    std::array<char, 64> digits{};
    text.append(digits.data(), nlohmann::detail::to_chars(digits.data(), &digits.back(), *number));
  } else {
    text += "null";
  }
}

}  // namespace

std::string json_text(const Json& value) {
  std::string text;
  append_json(text, value);
  return text;
}

Json parse_json(std::string_view text) {
  Json document;
  DocumentBuilder builder(document);
  if (Json::sax_parse(text, &builder)) return document;
  return {};
}

}  // namespace ifc
