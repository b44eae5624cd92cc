#include "analysis/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/match_names.hpp"
#include "formats/numbers.hpp"
#include "numerics/random.hpp"

namespace ifc {
namespace {

std::size_t prime_after(std::size_t number) {
  for (std::size_t divisor = 2, next = number + 1;; ++divisor) {
    if (divisor * divisor > next) return next;
    if (next % divisor != 0) continue;
    ++next;
    divisor = 1;
  }
}

/// Takes `mark` and what follows it off the text, and returns the latter.
std::optional<std::string_view> take_after(std::string_view& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == text.npos) return {};
  const std::string_view rest = text.substr(at + mark.size());
  text = text.substr(0, at);
  return rest;
}

}  // namespace

double NamedRange::at(double share) const {
  return logarithmic ? low * std::pow(high / low, share) : std::lerp(low, high, share);
}

double NamedRange::rounded_at(double share) const {
  const double value = at(share);
  const double width = logarithmic ? value * std::log(high / low) : high - low;
  if (!(width > 0)) return value;
  const double digits = 3 - std::floor(std::log10(width));
  const double power = std::pow(10, std::abs(digits));
  const auto of_steps = [&](double steps) { return digits > 0 ? steps / power : steps * power; };
  const double steps = std::round(digits > 0 ? value * power : value / power);
  const double inward = of_steps(steps) < low ? 1 : of_steps(steps) > high ? -1 : 0;
  return std::clamp(of_steps(steps + inward), low, high);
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

NamedRange parse_range(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == text.npos || trimmed(text.substr(0, equals)).empty()) {
    fail(in_quotes(text), " is not a range such as a=1..2, a=5+-0.1 or a=3");
  }
  NamedRange range{std::string(trimmed(text.substr(0, equals)))};
  std::string_view rest = trimmed(text.substr(equals + 1));
  range.logarithmic = rest.ends_with("log");
  if (range.logarithmic) rest.remove_suffix(3);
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
  if (range.logarithmic && range.low <= 0)
    fail(in_quotes(text), " must be positive, to be logarithmic");
  return range;
}

std::vector<NamedRange> input_ranges(const ModelInfo& info, const std::vector<std::string>& texts) {
  std::vector<NamedRange> ranges;
  ranges.reserve(info.inputs.size());
  for (const auto& [name, low, high] : info.inputs) ranges.push_back({name, low, high});
  std::vector<bool> given(ranges.size());
  for (const std::string& text : texts) {
    NamedRange range = parse_range(text);
    const std::size_t place = place_among(names_of(info.inputs), range.name, "input");
    if (given[place]) fail("the range of ", in_quotes(range.name), " is given twice");
    given[place] = true;
    range.name = ranges[place].name;
    ranges[place] = std::move(range);
  }
  return ranges;
}

Matrix<double> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
  Matrix<double> points(count, dimensions);
  Random random(seed);
  for (std::size_t j = 0, base = 2; j < dimensions; ++j, base = prime_after(base)) {
    std::vector<std::size_t> digits(base);
    std::iota(digits.begin(), digits.end(), 0);
    double weight = 1;
    for (std::size_t place = 1; place < count; place *= base) {
      random.shuffle(digits);
      weight /= static_cast<double>(base);
      for (std::size_t n = 0; n < count; ++n)
        points(n, j) += weight * static_cast<double>(digits[n / place % base]);
    }
    for (std::size_t n = 0; n < count; ++n) points(n, j) += weight * random.uniform();
  }
  return points;
}

}  // namespace ifc
