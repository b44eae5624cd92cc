#include "analysis/query_text.hpp"

#include <algorithm>
#include <cmath>

#include "data/match_names.hpp"
#include "formats/numbers.hpp"

namespace ifc {
namespace {

/// Takes `mark` and what follows it off the text, and returns the latter.
std::optional<std::string_view> take_after(std::string_view& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == text.npos) return {};
  const std::string_view rest = text.substr(at + mark.size());
  text = text.substr(0, at);
  return rest;
}

std::size_t place_among(const Names& names, const std::string& name, const char* noun) {
  if (const auto place = find_names({name}, names, "the model")[0]) return *place;
  fail("there is no ", noun, " ", in_quotes(name), ", only ", listed(names));
}

}  // namespace

double finite_number(std::string_view text) {
  const std::optional<double> number = formats::parse_number(trimmed(text));
  if (!number || !std::isfinite(*number)) fail(in_quotes(trimmed(text)), " is not a number");
  return *number;
}

InputInfo parse_range(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == text.npos || trimmed(text.substr(0, equals)).empty()) {
    fail(in_quotes(text), " is not a range such as a=1..2, a=5+-0.1 or a=3");
  }
  InputInfo range{std::string(trimmed(text.substr(0, equals)))};
  std::string_view rest = trimmed(text.substr(equals + 1));
  if (rest.ends_with("log")) {
    range.kind = InputKind::logarithmic;
    rest.remove_suffix(3);
  }
  std::optional<std::string_view> margin = take_after(rest, "+-");
  if (!margin) margin = take_after(rest, "±");
  const std::optional<std::string_view> end = margin ? std::nullopt : take_after(rest, "..");
  range.low = finite_number(rest);
  range.high = end ? finite_number(*end) : range.low;
  if (margin) {
    const bool relative = margin->ends_with('%');
    const double half = finite_number(margin->substr(0, margin->size() - (relative ? 1 : 0))) *
                        (relative ? std::abs(range.low) / 100 : 1);
    range.low -= half;
    range.high += half;
  }
  if (!(range.low <= range.high && std::isfinite(range.high - range.low)))
    fail(in_quotes(text), " must run from low to high");
  if (range.kind == InputKind::logarithmic && range.low <= 0)
    fail(in_quotes(text), " must be positive, to be logarithmic");
  return range;
}

std::vector<InputInfo> input_ranges(const ModelInfo& info, const std::vector<std::string>& texts) {
  std::vector<InputInfo> ranges = info.inputs;
  std::vector<bool> given(ranges.size());
  for (const std::string& text : texts) {
    InputInfo range = parse_range(text);
    const std::size_t place = place_among(names_of(info.inputs), range.name, "input");
    if (given[place]) fail("the range of ", in_quotes(range.name), " is given twice");
    given[place] = true;
    range.name = ranges[place].name;
    ranges[place] = std::move(range);
  }
  return ranges;
}

}  // namespace ifc
