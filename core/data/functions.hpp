#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>

namespace ifc {

struct NamedFunction {
  std::string_view name;
  std::size_t arguments;
  double (*function)(double, double);
};

// clang-format off
#define IFC_OF_ONE(name, value) {name, 1, [](double a, double /*b*/) -> double { return value; }}
#define IFC_OF_TWO(name, value) {name, 2, [](double a, double b) -> double { return value; }}
/// The operators and functions of formulas. Model files know them by their places, so a new one
/// goes last.
inline constexpr auto kFunctions = std::to_array<NamedFunction>({
    IFC_OF_TWO("+", a + b), IFC_OF_TWO("-", a - b), IFC_OF_TWO("*", a * b), IFC_OF_TWO("/", a / b),
    IFC_OF_TWO("^", b == 2 ? a * a : std::pow(a, b)), IFC_OF_ONE("+", a), IFC_OF_ONE("-", -a),
    IFC_OF_TWO("<", a < b), IFC_OF_TWO("<=", a <= b), IFC_OF_TWO(">", a > b), IFC_OF_TWO(">=", a >= b),
    IFC_OF_TWO("==", a == b), IFC_OF_TWO("!=", a != b),
    IFC_OF_TWO("and", a != 0 && b != 0), IFC_OF_TWO("or", a != 0 || b != 0),
    IFC_OF_TWO("min", std::min(a, b)), IFC_OF_TWO("max", std::max(a, b)),
    IFC_OF_TWO("atan2", std::atan2(a, b)), IFC_OF_ONE("abs", std::abs(a)),
    IFC_OF_ONE("sqrt", std::sqrt(a)), IFC_OF_ONE("exp", std::exp(a)), IFC_OF_ONE("log", std::log(a)),
    IFC_OF_ONE("log10", std::log10(a)), IFC_OF_ONE("sin", std::sin(a)), IFC_OF_ONE("cos", std::cos(a)),
    IFC_OF_ONE("tan", std::tan(a)), IFC_OF_ONE("tanh", std::tanh(a)),
});
#undef IFC_OF_ONE
#undef IFC_OF_TWO
// clang-format on

/// Null if there is none.
inline const NamedFunction* find_function(std::string_view name, std::size_t arguments) {
  for (const NamedFunction& own : kFunctions) {
    if (own.name == name && own.arguments == arguments) return &own;
  }
  return nullptr;
}

}  // namespace ifc
