#include "formats/vtk/vtk_numbers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/large_array.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace ifc::formats::vtk {
namespace {

template <class Number, class Stored>
Number narrowed(Stored value) {
  if constexpr (std::is_floating_point_v<Number>) {
    return static_cast<Number>(value);
  } else if constexpr (std::is_integral_v<Stored>) {
    return std::in_range<Number>(value) ? static_cast<Number>(value) : UINT32_MAX;
  } else {
    const auto wide = static_cast<double>(value);
    if (!(wide >= 0 && wide < UINT32_MAX)) return UINT32_MAX;
    return static_cast<Number>(value) == wide ? static_cast<Number>(value) : UINT32_MAX;
  }
}

template <class Stored, bool kSwaps, class Number>
void convert_items(const std::byte* bytes, std::span<Number> numbers) {
  for (Number& number : numbers) {
    std::array<std::byte, sizeof(Stored)> item;
    std::memcpy(item.data(), bytes, sizeof(Stored));
    bytes += sizeof(Stored);
    if (kSwaps) std::reverse(item.begin(), item.end());
    Stored value;
    std::memcpy(&value, item.data(), sizeof value);
    number = narrowed<Number>(value);
  }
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
void append_stored(std::vector<Number>& numbers, std::span<const std::byte> bytes, NumberType type,
                   bool big_endian) {
  const std::size_t count = bytes.size() / type.size;
  numbers.resize(numbers.size() + count);
  const auto convert = [&]<class Stored>(Stored) {
    const bool swaps = big_endian != (std::endian::native == std::endian::big);
    (swaps ? convert_items<Stored, true, Number>
           : convert_items<Stored, false, Number>)(bytes.data(), std::span(numbers).last(count));
  };
  const auto convert_whole = [&]<class Signed>(Signed) {
    type.kind == NumberType::Kind::whole ? convert(Signed())
                                         : convert(std::make_unsigned_t<Signed>());
  };
  if (type.kind == NumberType::Kind::real) return type.size == 4 ? convert(0.0F) : convert(0.0);
  if (type.size == 1) return convert_whole(std::int8_t{0});
  if (type.size == 2) return convert_whole(std::int16_t{0});
  if (type.size == 4) return convert_whole(std::int32_t{0});
  convert_whole(std::int64_t{0});
}

template <class Number>
std::optional<std::vector<Number>> from_text(std::string_view& text, std::size_t count) {
  if (count > (text.size() + 1) / 2) return std::nullopt;
  auto numbers = with_room_for<std::vector<Number>>(count);
  while (numbers.size() < count) {
    const std::optional<double> value = parse_plain_number(take_word(text));
    if (!value) return std::nullopt;
    numbers.push_back(narrowed<Number>(*value));
  }
  return numbers;
}

std::string_view take_word(std::string_view& text) {
  const auto* first = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* last = std::find_if(first, text.end(), is_blank);
  text = {last, static_cast<std::size_t>(text.end() - last)};
  return {first, static_cast<std::size_t>(last - first)};
}

template void append_stored(std::vector<float>&, std::span<const std::byte>, NumberType, bool);
template void append_stored(std::vector<double>&, std::span<const std::byte>, NumberType, bool);
template void append_stored(std::vector<std::uint32_t>&, std::span<const std::byte>, NumberType,
                            bool);
template std::optional<std::vector<float>> from_text(std::string_view&, std::size_t);
template std::optional<std::vector<double>> from_text(std::string_view&, std::size_t);
template std::optional<std::vector<std::uint32_t>> from_text(std::string_view&, std::size_t);

}  // namespace ifc::formats::vtk
