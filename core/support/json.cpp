#include "support/json.hpp"

#include <utility>
#include <vector>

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

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text) {
  Json document;
  DocumentBuilder builder(document);
  if (Json::sax_parse(text, &builder)) return document;
  return {};
}

}  // namespace ifc
