#include "formats/vtk/vtk_numbers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace ifc::formats::vtk {
namespace {

template <class Number, class Stored>
Number narrowed(Stored value) {
  if constexpr (std::is_floating_point_v<Number>) {
    return static_cast<Number>(value);
  } else {
    const auto wide = static_cast<double>(value);
    if (!(wide >= 0 && wide < UINT32_MAX)) return UINT32_MAX;
    return static_cast<Number>(value) == wide ? static_cast<Number>(value) : UINT32_MAX;
  }
}

template <class Number, class Stored>
std::vector<Number> from_items(std::span<const std::byte> bytes, bool swaps) {
  std::vector<Number> numbers(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::array<std::byte, sizeof(Stored)> item;
    std::memcpy(item.data(), &bytes[i * sizeof(Stored)], sizeof(Stored));
    if (swaps) std::reverse(item.begin(), item.end());
    Stored value;
    std::memcpy(&value, item.data(), sizeof value);
    numbers[i] = narrowed<Number>(value);
  }
  return numbers;
}

bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

}  // namespace

std::optional<NumberType> NumberType::named(std::string_view name) {
  const std::string lower = lowercase(name);
  std::string_view word = lower;
  if (word.starts_with("vtktype")) word.remove_prefix(7);
  if (is_one_of(word, {"float", "float32"})) return NumberType{Kind::real, 4};
  if (is_one_of(word, {"double", "float64"})) return NumberType{Kind::real, 8};
  const Kind kind = word.starts_with('u') ? Kind::natural : Kind::whole;
  for (const std::string_view sign : {"unsigned_", "signed_", "u"}) {
    if (word.starts_with(sign)) word.remove_prefix(sign.size());
  }
  if (is_one_of(word, {"char", "int8"})) return NumberType{kind, 1};
  if (is_one_of(word, {"short", "int16"})) return NumberType{kind, 2};
  if (is_one_of(word, {"int", "int32", "vtkidtype"})) return NumberType{kind, 4};
  if (is_one_of(word, {"long", "int64"})) return NumberType{kind, 8};
  return std::nullopt;
}

template <class Number>
std::vector<Number> from_bytes(std::span<const std::byte> bytes, NumberType type, bool big_endian) {
  const bool swaps = big_endian != (std::endian::native == std::endian::big);
  const auto as = [&]<class Signed>(Signed) {
    return type.kind == NumberType::Kind::whole
               ? from_items<Number, Signed>(bytes, swaps)
               : from_items<Number, std::make_unsigned_t<Signed>>(bytes, swaps);
  };
  if (type.kind == NumberType::Kind::real) {
    return type.size == 4 ? from_items<Number, float>(bytes, swaps)
                          : from_items<Number, double>(bytes, swaps);
  }
  if (type.size <= 2) return type.size == 1 ? as(std::int8_t()) : as(std::int16_t());
  return type.size == 4 ? as(std::int32_t()) : as(std::int64_t());
}

template <class Number>
std::optional<std::vector<Number>> from_text(std::string_view& text, std::size_t count) {
  if (count > (text.size() + 1) / 2) return std::nullopt;
  std::vector<Number> numbers(count);
  for (Number& number : numbers) {
    const std::string_view word = take_word(text);
    const std::optional<double> value = parse_plain_number(word);
    if (!value) return std::nullopt;
    number = narrowed<Number>(*value);
  }
  return numbers;
}

std::string_view take_word(std::string_view& text) {
  const auto* first = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* last = std::find_if(first, text.end(), is_blank);
  text = {last, static_cast<std::size_t>(text.end() - last)};
  return {first, static_cast<std::size_t>(last - first)};
}

template std::vector<float> from_bytes(std::span<const std::byte>, NumberType, bool);
template std::vector<double> from_bytes(std::span<const std::byte>, NumberType, bool);
template std::vector<std::uint32_t> from_bytes(std::span<const std::byte>, NumberType, bool);
template std::optional<std::vector<float>> from_text(std::string_view&, std::size_t);
template std::optional<std::vector<double>> from_text(std::string_view&, std::size_t);
template std::optional<std::vector<std::uint32_t>> from_text(std::string_view&, std::size_t);

}  // namespace ifc::formats::vtk
