#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "data/spaces.hpp"
#include "ifc/inputs.hpp"

namespace ifc {

/// A condition on the inputs, as a margin that is positive within it, or zero on an equality.
struct Constraint {
  /// Any other step of a program is a place in kFunctions.
  static constexpr double kNumber = -1, kInput = -2;
  /// A program holds at most this many values at once.
  static constexpr std::size_t kStack = 128;

  /// Pairs of a step and its number, in postfix order.
  std::vector<double> program;
  bool is_equality = false;
  /// It was not stated, but follows the runs.
  bool is_guessed = false;
  double slack = 0;  ///< By which a query may miss it, as one with a few digits does.

  /// Makes no heap allocation.
  [[nodiscard]] double margin(std::span<const double> x) const;
  [[nodiscard]] bool admits(std::span<const double> x) const;
  [[nodiscard]] bool involves(std::size_t input) const;
};

/// The stated ends, or else the trained ones.
inline std::array<double, 2> ends_of(const InputInfo& input) {
  return input.stated.empty() ? std::array{input.low, input.high}
                              : std::array{input.stated[0], input.stated[1]};
}

/// A periodic value, moved by whole periods into the one that starts at `start`.
double wrapped(const InputInfo& input, double value, double start);

/// The place of a value among a category's, or else their count.
std::size_t word_of(const InputInfo& input, double value);

/// Whether no run was made at or on both sides of a value. Throws an Error for one that no run
/// could have, which names the query by its place.
bool is_untrained(const InputInfo& input, double value, std::size_t query);

/// A number, or a category's word.
std::string value_text(const InputInfo& input, double value);

/// The value of a category's word, in any case. Throws an Error that lists the words.
double category_value(const InputInfo& input, std::string_view word);

/// What values the inputs take. Checks, samples and designs all go through it.
struct InputSpace {
  std::vector<InputInfo> inputs;
  std::vector<Constraint> constraints = {};

  /// Whether a constraint involves it.
  [[nodiscard]] bool is_tied(std::size_t input) const;
  /// With all that the runs leave open. Whole values may be the round ones of a sweep, and a model
  /// is asked wherever its runs reach, however few they are there.
  [[nodiscard]] InputSpace widened() const;
};

}  // namespace ifc
