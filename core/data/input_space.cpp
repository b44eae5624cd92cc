#include "data/input_space.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/functions.hpp"

namespace ifc {

/// The stack is a ring, so that no program, however damaged, reads out of bounds.
double Constraint::margin(std::span<const double> x) const {
  std::array<double, kStack> stack{};
  std::size_t top = 0;
  for (std::size_t k = 0; k + 1 < program.size(); k += 2) {
    const double step = program[k];
    double value = program[k + 1];
    if (step == kInput && value >= 0 && value < static_cast<double>(x.size()))
      value = x[static_cast<std::size_t>(value)];
    if (step >= 0 && step < kFunctions.size()) {
      const NamedFunction& named = kFunctions[static_cast<std::size_t>(step)];
      const double last = stack[(top - 1) % kStack];
      top -= named.arguments;
      value = named.function(stack[top % kStack], last);
    }
    stack[top++ % kStack] = value;
  }
  return stack[0];
}

bool Constraint::admits(std::span<const double> x) const {
  const double own = margin(x);
  return own >= -slack && (!is_equality || own <= slack);
}

bool Constraint::involves(std::size_t input) const {
  for (std::size_t k = 0; k + 1 < program.size(); k += 2) {
    if (program[k] == kInput && program[k + 1] == static_cast<double>(input)) return true;
  }
  return false;
}

double wrapped(const InputInfo& input, double value, double start) {
  const auto [low, high] = ends_of(input);
  return value - (high - low) * std::floor((value - start) / (high - low));
}

std::size_t word_of(const InputInfo& input, double value) {
  return std::find(input.values.begin(), input.values.end(), value) - input.values.begin();
}

bool is_untrained(const InputInfo& input, double value, std::size_t query) {
  const bool is_whole = value == std::floor(value);
  if (!std::isfinite(value) ||
      (!input.values.empty() && word_of(input, value) == input.values.size())) {
    fail("input \"", input.name, "\" of query ", query + 1, " is ", value, ", but must be ",
         std::isfinite(value) ? "one of its categories" : "finite");
  }
  if (!lies_outside(value, input.low, input.high))
    return input.kind == InputKind::whole && !input.stated.empty() && !is_whole;
  return input.kind != InputKind::periodic ||
         lies_outside(wrapped(input, value, input.low), input.low, input.high);
}

std::string value_text(const InputInfo& input, double value) {
  const std::size_t word = word_of(input, value);
  return word < input.categories.size() ? input.categories[word] : message(value);
}

double category_value(const InputInfo& input, std::string_view word) {
  const Names& words = input.categories;
  auto found = std::find(words.begin(), words.end(), word);
  const auto is_alike = [&](const std::string& own) { return lowercase(own) == lowercase(word); };
  if (found == words.end() && std::count_if(words.begin(), words.end(), is_alike) == 1)
    found = std::find_if(words.begin(), words.end(), is_alike);
  if (found == words.end())
    fail(in_quotes(input.name), " has no category ", in_quotes(word), ", only ", listed(words));
  return input.values[found - words.begin()];
}

bool InputSpace::is_tied(std::size_t input) const {
  return std::any_of(constraints.begin(), constraints.end(),
                     [&](const Constraint& own) { return own.involves(input); });
}

InputSpace InputSpace::widened() const {
  InputSpace wide = *this;
  const bool has_reals = std::any_of(inputs.begin(), inputs.end(), [](const InputInfo& own) {
    return (own.kind == InputKind::real || own.kind == InputKind::periodic) && own.low < own.high;
  });
  for (InputInfo& input : wide.inputs) {
    // With no real input, every sample could be one of the runs.
    if (input.kind == InputKind::whole && (input.stated.empty() || !has_reals))
      input.kind = InputKind::real;
    input.quantiles.clear();
  }
  return wide;
}

}  // namespace ifc
