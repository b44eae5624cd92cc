#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/large_array.hpp"
#include "formats/numbers.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats::vtk {

/// Takes the words and the arrays of a legacy file in turn. Headings are words, whatever lines they
/// stand on, and binary data starts on the line after its heading.
class LegacyText {
 public:
  /// Passes over the file's header.
  LegacyText(std::string_view text, std::string path);

  /// The next word in lower case, which messages then quote; empty at the end.
  const std::string& start_section();
  [[noreturn]] void fail_damaged(const char* cause) const;

  std::string_view word() { return take_word(rest_); }
  /// Takes the next word if it is this one, in any case.
  bool take(std::string_view keyword);
  std::size_t count(std::size_t most = limits::kFieldValues);
  /// The count of components and the lookup table that may follow the type of SCALARS.
  std::size_t scalar_components();
  /// Numbers that are text even in a binary file.
  std::vector<double> heading_numbers(std::size_t size);

  template <class Number>
  std::vector<Number> numbers(std::uint64_t size, NumberType stored) {
    if (is_binary_ && size > 0) take_line();
    if (size * (is_binary_ ? stored.size : 1) <= rest_.size()) {
      const auto items = static_cast<std::size_t>(size);
      if (is_binary_) {
        auto values = with_room_for<std::vector<Number>>(items);
        append_stored(values, take_bytes(items * stored.size), stored, true);
        return values;
      }
      if (auto values = from_text<Number>(rest_, items)) return *std::move(values);
    }
    fail_damaged("has too few numbers");
  }

  /// Takes a type's name, rows of that type and their metadata.
  template <class Number>
  std::vector<Number> typed_rows(std::size_t rows, std::size_t components) {
    auto values = numbers<Number>(std::uint64_t{rows} * components, number_type(word()));
    take_metadata(components);
    return values;
  }

  /// Sets the values and the components' names. Returns false if the type is one of text.
  bool read_array(DataArray& array, std::size_t rows, std::string_view type);
  /// Bytes, which as text are fractions of 255.
  std::vector<double> colours(std::uint64_t size);
  /// Returns the components' names, if it has them.
  Names take_metadata(std::size_t components);

 private:
  std::string_view take_line();
  std::span<const std::byte> take_bytes(std::uint64_t size);
  [[nodiscard]] NumberType number_type(std::string_view name) const;
  void skip_texts(std::uint64_t count, bool are_lines);

  std::string_view rest_;
  std::string path_;
  std::string section_;
  bool is_binary_ = false;
};

/// Decodes %20 and its like.
std::string legacy_name(std::string_view word);

}  // namespace ifc::formats::vtk
