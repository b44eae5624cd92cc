#include "analysis/query_text.hpp"

#include <algorithm>
#include <array>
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

double finite_number(std::string_view text) {
  const std::optional<double> number = formats::parse_number(trimmed(text));
  if (!number || !std::isfinite(*number)) fail(in_quotes(trimmed(text)), " is not a number");
  return *number;
}

std::size_t place_among(const Names& names, const std::string& name, const char* noun) {
  if (const auto place = find_names({name}, names, "the model")[0]) return *place;
  fail("there is no ", noun, " ", in_quotes(name), ", only ", listed(names));
}

constexpr std::array<std::string_view, 5> kStatistics{"mean", "integral", "min", "max", "probe"};

/// Takes "(a, b)" off the front of the text. A name may hold brackets of its own.
std::vector<std::string_view> take_arguments(std::string_view& text) {
  std::vector<std::string_view> arguments;
  int depth = 0;
  for (std::size_t i = 0, start = 1; i < text.size(); ++i) {
    depth += text[i] == '(' || text[i] == '[' ? 1 : text[i] == ')' || text[i] == ']' ? -1 : 0;
    if (depth > 1 || (depth == 1 && text[i] != ',')) continue;
    const std::string_view argument = trimmed(text.substr(start, i - start));
    if (!argument.empty() || depth == 1 || !arguments.empty()) arguments.push_back(argument);
    start = i + 1;
    if (depth > 0) continue;
    text = trimmed(text.substr(start));
    return arguments;
  }
  fail("a bracket is never closed");
}

std::string channel_called(const ModelInfo& info, std::string_view name) {
  const Names channels = FieldSpace{info}.names();
  if (!name.empty()) return channels[FieldSpace{info}.find(std::string(name))];
  if (info.channels.size() > 1) fail("name one of the channels ", listed(channels));
  return channels.empty() ? "" : channels[0];
}

/// From such as "x=0..2", or for a probe from numbers in the order of the axes.
BoundingBox box_from(const Grid& grid, const std::vector<std::string_view>& arguments,
                     bool is_probe) {
  Names axes;
  for (std::size_t k = 0; k < grid.dimensions(); ++k) axes.push_back(axis_title(grid, k));
  const BoundingBox empty;
  BoundingBox box{empty.high, empty.low};
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (k >= axes.size()) fail("the field has ", axes.size(), axes.size() == 1 ? " axis" : " axes");
    const bool by_order = is_probe && arguments[k].find('=') == std::string_view::npos;
    const InputInfo range = parse_range(message(by_order ? axes[k] + "=" : "", arguments[k]));
    const std::size_t axis = place_among(axes, range.name, "axis");
    if (std::isfinite(box.low[axis])) fail(in_quotes(range.name), " is given twice");
    box.low[axis] = range.low;
    box.high[axis] = range.high;
  }
  for (std::size_t k = 0; is_probe && k < axes.size(); ++k) {
    if (box.low[k] != box.high[k]) fail("a probe needs one number for each of ", listed(axes));
  }
  return box;
}

QuantityTerm take_term(const ModelInfo& info, std::string_view& text) {
  QuantityTerm term{.factor = text.starts_with('-') ? -1.0 : 1.0};
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t open = std::min(text.find('('), text.size());
  std::string_view head = trimmed(text.substr(0, open));
  if (const std::size_t star = head.find('*'); star != head.npos) {
    term.factor *= finite_number(head.substr(0, star));
    head = trimmed(head.substr(star + 1));
  }
  text.remove_prefix(open);
  if (text.empty() && info.grid.nodes() > 1) {
    fail("write it as mean(", head, "), integral(", head, "), min(", head, "), max(", head,
         ") or probe(", head, ", position)");
  }
  std::vector<std::string_view> arguments;
  if (!text.empty()) arguments = take_arguments(text);

  const auto place = static_cast<std::size_t>(
      std::find(kStatistics.begin(), kStatistics.end(), lowercase(head)) - kStatistics.begin());
  const auto is_position = [](std::string_view word) {
    return word.find('=') != word.npos || formats::is_number(word);
  };
  // "T(1, 2)" is short for a probe of T.
  std::string_view name = place < kStatistics.size() ? "" : head;
  term.statistic = static_cast<Statistic>(std::min(place, kStatistics.size() - 1));
  const Names channels = FieldSpace{info}.names();
  const bool is_named =
      !arguments.empty() && (!is_position(arguments[0]) ||
                             std::count(channels.begin(), channels.end(), arguments[0]) > 0);
  if (is_named && !name.empty())
    fail("there is no ", in_quotes(head), ", only mean, integral, min, max and probe");
  if (is_named) {
    name = arguments[0];
    arguments.erase(arguments.begin());
  }
  term.channel = channel_called(info, name);
  term.box = box_from(info.grid, arguments, term.statistic == Statistic::probe);
  return term;
}

}  // namespace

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

std::vector<QuantityTerm> parse_quantity(const ModelInfo& info, const std::string& text) {
  std::vector<QuantityTerm> terms;
  naming_quantity(text, [&] {
    std::string_view rest = trimmed(text);
    do {
      if (!terms.empty() && rest[0] != '+' && rest[0] != '-') fail("join its terms by + or -");
      terms.push_back(take_term(info, rest));
    } while (!rest.empty());
  });
  return terms;
}

}  // namespace ifc
