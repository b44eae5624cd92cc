#include "formats/complex_values.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/channel_groups.hpp"

namespace ifc::formats {
namespace {

constexpr const char* kUnnamedField = "value";

/// `first` and `size` mark out the values to look at. A program that writes one column of a text
/// table as complex often writes them all so, and there only the values can tell.
bool is_complex_at(const Array& array, std::size_t first, std::size_t size) {
  if (!array.imaginary || array.format != ArrayFormat::text) return array.imaginary.has_value();
  const auto has_part = [&](const auto& parts) {
    return std::any_of(parts.data() + first, parts.data() + first + size,
                       [](double part) { return part != 0; });
  };
  return std::visit(has_part, *array.imaginary);
}

}  // namespace

void separate_parts(Array& pairs) {
  const auto separate = [&](auto& values) {
    std::decay_t<decltype(values)> imaginary(values.size() / 2);
    for (std::size_t i = 0; i < imaginary.size(); ++i) {
      imaginary[i] = values[2 * i + 1];
      values[i] = values[2 * i];
    }
    values.resize(imaginary.size());
    pairs.imaginary = std::move(imaginary);
  };
  std::visit(separate, pairs.values);
}

void require_real(const Array& array, std::string_view things) {
  if (!is_complex_at(array, 0, value_count(array.values))) return;
  fail(array.source, " holds complex numbers, but ", things,
       " must be real: save the real and the imaginary part apart");
}

Names whole_channels(const Names& channels, const Names& header) {
  Names whole = channels;
  for (const std::string& column : header) {
    const auto [real, imaginary] = complex_part_names(column);
    const auto first = std::find(whole.begin(), whole.end(), real);
    if (first == whole.end() || std::count(header.begin(), header.end(), real) > 0) continue;
    *first = column;
    std::erase(whole, imaginary);
  }
  return whole;
}

FieldValues ComplexChannels::take_values(Array& fields, const Names& names) {
  const std::size_t runs = fields.shape[0];
  const std::size_t channels = std::max<std::size_t>(names.size(), 1);
  const std::size_t nodes = value_count(fields.values) / runs / channels;
  const Names& trained = roles_.model().channels;
  is_complex_.clear();
  for (std::size_t c = 0; c < channels; ++c) {
    const std::string name = names.empty() ? kUnnamedField : names[c];
    bool is_real = std::count(trained.begin(), trained.end(), complex_part_names(name)[0]) == 0 ||
                   std::count(trained.begin(), trained.end(), name) > 0;
    for (std::size_t run = 0; run < runs && is_real; ++run)
      is_real = !is_complex_at(fields, (run * channels + c) * nodes, nodes);
    is_complex_.push_back(!roles_.holds_in_all("real " + name, is_real));
  }
  const std::size_t added = std::count(is_complex_.begin(), is_complex_.end(), true);
  if (added == 0) return std::move(fields.values);

  const auto interleave = [&](const auto& real) -> FieldValues {
    std::decay_t<decltype(real)> both(runs * (channels + added) * nodes);
    auto* next = both.data();
    for (std::size_t row = 0; row < runs * channels; ++row) {
      const auto copy_row = [&](const auto& part) { std::copy_n(&part[row * nodes], nodes, next); };
      copy_row(real);
      next += nodes;
      if (!is_complex_[row % channels]) continue;
      if (fields.imaginary) std::visit(copy_row, *fields.imaginary);
      next += nodes;
    }
    return both;
  };
  return std::visit(interleave, fields.values);
}

void ComplexChannels::finish(Dataset& dataset) const {
  if (std::count(is_complex_.begin(), is_complex_.end(), true) == 0) return;
  Names whole = std::exchange(dataset.channels, {});
  whole.resize(is_complex_.size(), kUnnamedField);
  Names parts;
  for (std::size_t c = 0; c < whole.size(); ++c) {
    if (!is_complex_[c]) {
      dataset.channels.push_back(whole[c]);
      continue;
    }
    for (const std::string& part : complex_part_names(whole[c])) {
      dataset.channels.push_back(part);
      parts.push_back(part);
    }
  }
  dataset.notes.push_back("complex values became the channels " + listed(parts));
}

}  // namespace ifc::formats
