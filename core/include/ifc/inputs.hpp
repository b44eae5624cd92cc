#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ifc {

enum class InputKind {
  real,
  whole,
  periodic,  ///< The two ends of its stated range are the same.
  category,
};

struct InputInfo {
  std::string name;
  double low = 0;  ///< The trained range.
  double high = 0;
  InputKind kind = InputKind::real;
  /// Set if it is sampled and learned in its logarithm.
  bool logarithmic = false;
  std::vector<std::string> categories = {};  ///< A category's words.
  /// What stands for each of those in an array: itself if it is a number, and otherwise 0, 1, 2...
  std::vector<double> values = {};
  /// The two ends that the study stated, which samples and designs keep to. If there are none, its
  /// kind follows the runs.
  std::vector<double> stated = {};
  /// Its values at even shares of the runs, if they spread unevenly.
  std::vector<double> quantiles = {};
};

/// Reads "a=1..2", "a=5+-0.1", "a=5+-2%" or "a=3", perhaps followed by log, int, periodic or real;
/// or "a=steel|aluminium". Throws an Error that says what was wanted.
InputInfo parse_range(std::string_view text);

/// The inverse, for the stated ends or else the trained ones.
std::string range_text(const InputInfo& input);

}  // namespace ifc
