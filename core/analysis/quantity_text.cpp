#include "analysis/quantity_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/ranges.hpp"
#include "base/message.hpp"
#include "base/text.hpp"
#include "data/match_names.hpp"
#include "data/spaces.hpp"
#include "formats/numbers.hpp"

namespace ifc {
namespace {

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

std::vector<QuantityTerm> parse_quantity(const ModelInfo& info, const std::string& text) {
  try {
    std::vector<QuantityTerm> terms;
    std::string_view rest = trimmed(text);
    do {
      if (!terms.empty() && rest[0] != '+' && rest[0] != '-') fail("join its terms by + or -");
      terms.push_back(take_term(info, rest));
    } while (!rest.empty());
    return terms;
  } catch (const Error& error) {
    fail("the quantity ", in_quotes(text), ": ", error.what());
  }
}

}  // namespace ifc
