#include "formats/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/input_space.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "ifc/limits.hpp"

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

bool take_last_word(std::string_view& text, std::string_view word) {
  if (!lowercase(text).ends_with(word)) return false;
  text = trimmed(text.substr(0, text.size() - word.size()));
  return true;
}

bool has_ends(std::string_view text) {
  return text.find("..") != text.npos || text.find("+-") != text.npos ||
         text.find("±") != text.npos;
}

bool lists_words(std::string_view text) {
  if (text.find_first_of("|\"") != text.npos) return true;
  return !has_ends(text) && !formats::is_number(text) && !text.empty() &&
         std::string_view("0123456789+-.").find(text[0]) == text.npos;
}

/// Between bars. In double quotes a word may hold those, and a quote written twice.
Names split_words(std::string_view text) {
  Names words(1);
  bool is_quoted = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '"' && !(is_quoted && text.substr(k).starts_with("\"\""))) {
      is_quoted = !is_quoted;
    } else if (text[k] == '|' && !is_quoted) {
      words.emplace_back();
    } else {
      words.back() += text[k];
      k += text[k] == '"' ? 1 : 0;
    }
  }
  for (std::string& word : words) word = printable(trimmed(word));
  return words;
}

void read_kind(std::string_view& text, InputInfo& range) {
  range.logarithmic = take_last_word(text, "log");
  if (take_last_word(text, "int")) range.kind = InputKind::whole;
  if (take_last_word(text, "periodic")) range.kind = InputKind::periodic;
  take_last_word(text, "real");
  range.logarithmic = range.logarithmic || take_last_word(text, "log");
}

void read_ends(std::string_view text, InputInfo& range) {
  std::optional<std::string_view> margin = take_after(text, "+-");
  if (!margin) margin = take_after(text, "±");
  const std::optional<std::string_view> end = margin ? std::nullopt : take_after(text, "..");
  range.low = finite_number(text);
  range.high = end ? finite_number(*end) : range.low;
  if (!margin) return;
  const bool relative = margin->ends_with('%');
  const double half = finite_number(margin->substr(0, margin->size() - (relative ? 1 : 0))) *
                      (relative ? std::abs(range.low) / 100 : 1);
  range.low -= half;
  range.high += half;
}

std::size_t sign_in(std::string_view text) { return text.rfind('=', text.find('"')); }

}  // namespace

double finite_number(std::string_view text) {
  const std::optional<double> number = formats::parse_number(trimmed(text));
  if (!number || !std::isfinite(*number)) fail(in_quotes(trimmed(text)), " is not a number");
  return *number;
}

std::string exact_text(double value) {
  std::string text = json_text(value);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

InputInfo category_of(std::string name, Names words) {
  if (words.size() > limits::kCategories)
    fail(in_quotes(name), " is past the limit of ", limits::kCategories, " categories");
  InputInfo input{.name = std::move(name), .kind = InputKind::category};
  std::set<double> taken;
  for (const std::string& word : words) {
    const double value = input.values.emplace_back(formats::parse_number(word).value_or(NAN));
    if (word.empty() || std::count(words.begin(), words.end(), word) > 1 ||
        (std::isfinite(value) && !taken.insert(value).second))
      fail("the categories of ", in_quotes(input.name), " must be different words");
  }
  double next = 0;
  for (double& value : input.values) {
    while (taken.contains(next)) ++next;
    if (!std::isfinite(value)) value = next++;
  }
  input.low = *std::min_element(input.values.begin(), input.values.end());
  input.high = *std::max_element(input.values.begin(), input.values.end());
  input.categories = std::move(words);
  return input;
}

bool states_kind(std::string_view text) {
  std::string_view ends = trimmed(text.substr(sign_in(text) + 1));
  const std::size_t length = ends.size();
  InputInfo ignored;
  read_kind(ends, ignored);
  return ends.size() < length || ends.find("..") == ends.npos;
}

InputInfo parse_range(std::string_view text) {
  const std::size_t equals = sign_in(text);
  if (equals == text.npos || trimmed(text.substr(0, equals)).empty()) {
    fail(in_quotes(text), " is not a range such as a=1..2, a=5+-0.1, a=3 or a=steel|brass");
  }
  InputInfo range{printable(trimmed(text.substr(0, equals)))};
  std::string_view rest = trimmed(text.substr(equals + 1));
  if (lists_words(rest)) {
    range = category_of(range.name, split_words(rest));
  } else {
    read_kind(rest, range);
    read_ends(rest, range);
  }
  if (!(range.low <= range.high && std::isfinite(range.high - range.low)))
    fail(in_quotes(text), " must run from low to high");
  if (range.logarithmic && range.low <= 0)
    fail(in_quotes(text), " must be positive, to be logarithmic");
  if (range.kind == InputKind::whole &&
      (range.low != std::floor(range.low) || range.high != std::floor(range.high)))
    fail(in_quotes(text), " must have whole ends");
  if (range.kind == InputKind::periodic && (range.logarithmic || range.low == range.high))
    fail(in_quotes(text), " must span one period, on a linear scale");
  range.stated = {range.low, range.high};
  return range;
}

std::string range_text(const InputInfo& input) {
  std::string text = input.name + '=';
  for (const std::string& word : input.categories) {
    const bool is_plain = word.find_first_of("|\"=") == word.npos &&
                          (input.categories.size() > 1 || lists_words(word));
    text += message(&word == input.categories.data() ? "" : "|",
                    is_plain ? word : in_double_quotes(word));
  }
  if (input.kind == InputKind::category) return text;
  const auto [low, high] = ends_of(input);
  return message(text, exact_text(low), low < high ? ".." + exact_text(high) : "",
                 input.kind == InputKind::whole      ? " int"
                 : input.kind == InputKind::periodic ? " periodic"
                                                     : "",
                 input.logarithmic ? " log" : "");
}

void add_unstated(std::vector<InputInfo>& ranges, const std::vector<InputInfo>& more) {
  for (const InputInfo& range : more) {
    if (!find_names({range.name}, names_of(ranges), "\"ranges\"")[0]) ranges.push_back(range);
  }
}

std::vector<InputInfo> parse_ranges(const Json& json) {
  std::vector<InputInfo> ranges;
  for (const auto& item : json.items()) {
    const Json& value = item.value();
    const std::string start = json.is_object() ? item.key() + '=' : "";
    const auto holds = [&](bool (Json::*test)() const noexcept) {
      return json.is_object() && value.is_array() && !value.empty() &&
             std::all_of(value.begin(), value.end(),
                         [&](const Json& own) { return (own.*test)(); });
    };
    std::string text;
    if (value.is_string()) {
      text = value.get<std::string>();
    } else if (holds(&Json::is_number) && value.size() == 2) {
      text = exact_text(value[0].get<double>()) + ".." + exact_text(value[1].get<double>());
    } else if (holds(&Json::is_string)) {
      for (const Json& word : value)
        text += (text.empty() ? "" : "|") + in_double_quotes(word.get<std::string>());
    } else {
      fail(R"("ranges" must be such as ["a=0..1", "b=2..6 int", "c=steel|brass"], but it holds )",
           printable(value.dump().substr(0, 60)));
    }
    ranges.push_back(parse_range(start + text));
  }
  return ranges;
}

}  // namespace ifc
