#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sheet.hpp"

namespace ifc::formats {

/// The words in the inputs of one study's tables, and the numbers that stand for them.
class Categories {
 public:
  /// A column that `ranges` names is as they state it. One among `named` is sure to be an input.
  explicit Categories(std::vector<InputInfo> ranges = {}, Names named = {})
      : stated_(std::move(ranges)), named_(std::move(named)) {}

  /// Whether a column holds categories. Words that nearly never recur are names, a word among
  /// numbers is a slip, and numbers with one unit are numbers.
  [[nodiscard]] bool holds(const std::string& name, std::span<const std::string_view> cells) const;

  /// It must not outlive this.
  [[nodiscard]] WordReader reader();

  /// Gives the dataset the ranges, with those of the words that were found. These are numbered in
  /// alphabetical order, so that the order of the rows changes nothing.
  void finish(Dataset& dataset) const;

 private:
  [[nodiscard]] const InputInfo* stated(const std::string& name) const;
  double value(const std::string& name, std::string_view cell);

  std::vector<InputInfo> stated_;
  Names named_;
  std::vector<InputInfo> found_;  ///< Only their names, and their words as they came.
};

}  // namespace ifc::formats
