// The host reads and writes JSON, which spares the download for predicting the code for both.
#include <cmath>
#include <vector>

#include "base/json.hpp"

/// As wasm/src/host-json.ts numbers them.
enum class Token { null, no, yes, number, text, array, object, end };

extern "C" void ifc_open_json(const char* text, std::size_t size);
/// Writes a number, or a text and its length. An object's keys come as texts.
extern "C" Token ifc_next_token(double* number, char* text);
/// In the same order. Gives the length of the whole text once that is complete.
extern "C" std::size_t ifc_put_token(Token token, double number = 0, const char* text = nullptr);
extern "C" void ifc_take_json(char* text);

namespace {

std::size_t put_text(const std::string& text) {
  return ifc_put_token(Token::text, static_cast<double>(text.size()), text.data());
}

std::size_t put(const ifc::Json& value) {
  using ifc::Json;
  if (const auto* text = value.get_ptr<const std::string*>()) return put_text(*text);
  if (const auto* flag = value.get_ptr<const bool*>())
    return ifc_put_token(*flag ? Token::yes : Token::no);
  if (value.is_number()) return ifc_put_token(Token::number, value.get<double>());
  if (const auto* items = value.get_ptr<const Json::array_t*>()) {
    ifc_put_token(Token::array);
    for (const Json& item : *items) put(item);
  } else if (const auto* members = value.get_ptr<const Json::object_t*>()) {
    ifc_put_token(Token::object);
    for (const auto& [key, member] : *members) put_text(key), put(member);
  }
  return ifc_put_token(value.is_null() ? Token::null : Token::end);
}

ifc::Json typed(double number) {
  if (std::signbit(number) || number > 0x1p64 || number != std::floor(number)) return number;
  // The largest seeds round up to 2^64.
  return number < 0x1p64 ? static_cast<std::uint64_t>(number) : UINT64_MAX;
}

}  // namespace

std::string ifc::json_text(const Json& value) {
  std::string text(put(value), '\0');
  ifc_take_json(text.data());
  return text;
}

ifc::Json ifc::parse_json(std::string_view text) {
  ifc_open_json(text.data(), text.size());
  std::string buffer(text.size(), '\0');
  double number = 0;
  const auto word = [&] { return buffer.substr(0, static_cast<std::size_t>(number)); };
  Json document;
  std::vector<Json*> open;
  do {
    Token token = ifc_next_token(&number, buffer.data());
    if (token == Token::end) {
      open.pop_back();
      continue;
    }
    Json& next = open.empty()              ? document
                 : open.back()->is_array() ? open.back()->emplace_back()
                                           : (*open.back())[word()];
    if (!open.empty() && open.back()->is_object()) token = ifc_next_token(&number, buffer.data());
    if (token >= Token::array) {
      next = Json(token == Token::array ? Json::value_t::array : Json::value_t::object);
      open.push_back(&next);
    } else if (token == Token::text) {
      next = word();
    } else if (token == Token::number) {
      next = typed(number);
    } else if (token != Token::null) {
      next = token == Token::yes;
    }
  } while (!open.empty());
  return document;
}
