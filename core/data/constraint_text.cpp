#include "data/constraint_text.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/functions.hpp"
#include "data/input_sampler.hpp"
#include "data/syntax.hpp"

namespace ifc {
namespace {

/// Of how far a margin varies over the ranges: what rounding may do to a sum, and what typing three
/// digits may.
constexpr double kRounding = 1e-12, kTyping = 1e-3;

bool is_call(const Syntax& syntax, std::string_view name) {
  return syntax.kind == Syntax::Kind::call && syntax.text == name;
}

/// People write an equality with one sign.
std::string with_double_signs(const std::string& text) {
  std::string result;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const bool is_alone = text[k] == '=' && text[k + 1] != '=' && k > 0 &&
                          std::string_view("<>=!").find(text[k - 1]) == std::string_view::npos;
    result.append(is_alone ? 2 : 1, text[k]);
  }
  return result;
}

class MarginWriter {
 public:
  explicit MarginWriter(const std::vector<InputInfo>& inputs) : inputs_(inputs) {}

  Constraint constraint(const Syntax& syntax) {
    result_ = {.is_equality = is_call(syntax, "==")};
    const double spread = result_.is_equality ? difference(syntax, 0) : condition(syntax);
    result_.slack = (result_.is_equality ? kTyping : 1e6 * kRounding) * spread;
    return result_;
  }

 private:
  void push(double step, double number) {
    result_.program.insert(result_.program.end(), {step, number});
  }
  void call(std::string_view name, std::size_t arguments) {
    push(static_cast<double>(find_function(name, arguments) - kFunctions.data()), 0);
  }

  /// Writes a margin, and returns how far it varies.
  double condition(const Syntax& syntax) {
    if (is_call(syntax, "and") || is_call(syntax, "or")) {
      const double first = condition(syntax.parts[0]), second = condition(syntax.parts[1]);
      call(syntax.text == "and" ? "min" : "max", 2);
      return std::min(first, second);
    }
    const bool is_order = syntax.text.starts_with('<') || syntax.text.starts_with('>');
    if (syntax.kind != Syntax::Kind::call || !(is_order || syntax.text.ends_with('=')))
      fail("it must be a comparison, such as a + b < 1");
    const double spread = difference(syntax, syntax.text.starts_with('<') ? 1 : 0);
    if (!is_order) call("abs", 1);
    if (syntax.text == "==") call("-", 1);
    const bool is_strict = syntax.text.size() == 1 || syntax.text == "!=";
    push(Constraint::kNumber, (is_strict ? -kRounding : kRounding) * spread);
    call("+", 2);
    return spread;
  }

  /// One side of a comparison less the other. Returns how far that varies over the ranges.
  double difference(const Syntax& comparison, std::size_t first) {
    const auto start = std::ssize(result_.program);
    side(comparison.parts[first], comparison.parts[1 - first]);
    side(comparison.parts[1 - first], comparison.parts[first]);
    call("-", 2);
    const Constraint own{{result_.program.begin() + start, result_.program.end()}};
    const Matrix<double> x = sample_ranges(inputs_, 32, 0, 2);
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (std::size_t n = 0; n < x.rows(); ++n) {
      const double margin = own.margin(x.row(n));
      if (std::isfinite(margin)) low = std::min(low, margin), high = std::max(high, margin);
    }
    return high > low ? high - low : 1;
  }

  [[nodiscard]] std::optional<std::size_t> input_named(const Syntax& syntax) const {
    if (syntax.kind != Syntax::Kind::name) return {};
    return find_names({syntax.text}, names_of(inputs_), "the study")[0];
  }

  /// Beside a category stands one of its words.
  void side(const Syntax& own, const Syntax& other) {
    const std::optional<std::size_t> input = input_named(other);
    if (!input || inputs_[*input].kind != InputKind::category || input_named(own))
      return value(own);
    push(Constraint::kNumber, category_value(inputs_[*input], own.text));
  }

  void value(const Syntax& syntax) {
    if (syntax.kind == Syntax::Kind::number)
      return push(Constraint::kNumber, std::strtod(syntax.text.c_str(), nullptr));
    if (const auto input = input_named(syntax))
      return push(Constraint::kInput, static_cast<double>(*input));
    if (syntax.kind == Syntax::Kind::name) {
      if (syntax.text == "pi") return push(Constraint::kNumber, std::numbers::pi);
      fail("there is no input ", in_quotes(syntax.text), ", only ", listed(names_of(inputs_)));
    }
    const std::string word = lowercase(syntax.text);
    if (syntax.kind != Syntax::Kind::call || find_function(word, syntax.parts.size()) == nullptr)
      fail(in_quotes(syntax.text), " is no function of ", syntax.parts.size(), " numbers");
    if (syntax.parts.size() == 1) {
      value(syntax.parts[0]);
    } else {
      side(syntax.parts[0], syntax.parts[1]);
      side(syntax.parts[1], syntax.parts[0]);
    }
    call(word, syntax.parts.size());
  }

  const std::vector<InputInfo>& inputs_;
  Constraint result_;
};

/// The most values that its program holds at once.
std::size_t stack_needed(const Syntax& syntax) {
  std::size_t most = 1;
  for (std::size_t k = 0; k < syntax.parts.size(); ++k)
    most = std::max(most, k + stack_needed(syntax.parts[k]));
  return most;
}

void add_each(InputSpace& space, const Syntax& syntax, bool is_guessed) {
  if (is_call(syntax, "and")) {
    for (const Syntax& part : syntax.parts) add_each(space, part, is_guessed);
    return;
  }
  if (stack_needed(syntax) + 2 > Constraint::kStack) fail("it is nested too deeply");
  space.constraints.push_back(MarginWriter(space.inputs).constraint(syntax));
  space.constraints.back().is_guessed = is_guessed;
}

}  // namespace

void add_constraints(InputSpace& space, const std::string& text, bool is_guessed) {
  if (trimmed(text) == kAnywhere) {
    std::erase_if(space.constraints, [](const Constraint& own) { return own.is_guessed; });
    return;
  }
  try {
    Names known = names_of(space.inputs);
    for (const InputInfo& input : space.inputs)
      known.insert(known.end(), input.categories.begin(), input.categories.end());
    for (const Syntax& syntax : parse_formulas(with_double_signs(text), known))
      add_each(space, syntax, is_guessed);
  } catch (const Error& fault) {
    fail("the constraint ", in_quotes(text), ": ", fault.what());
  }
}

std::string formula_name(const std::string& name) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  const bool is_word = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                       std::all_of(name.begin(), name.end(), is_plain);
  return is_word ? name : '"' + name + '"';
}

}  // namespace ifc
