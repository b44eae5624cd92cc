// The host parses JSON, which spares the download for predicting a parser.
#include <cmath>
#include <vector>

#include "base/json.hpp"

/// As wasm/src/host-json.ts numbers them.
enum class Token { null, no, yes, number, text, array, object, end };

extern "C" void ifc_open_json(const char* text, std::size_t size);
/// Writes a number, or a text and its length. An object's keys come as texts.
extern "C" Token ifc_next_token(double* number, char* text);

namespace {

ifc::Json typed(double number) {
  if (std::signbit(number) || number > 0x1p64 || number != std::floor(number)) return number;
  // The largest seeds round up to 2^64.
  return number < 0x1p64 ? static_cast<std::uint64_t>(number) : UINT64_MAX;
}

}  // namespace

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
