#include "analysis/query_text.hpp"

#include <algorithm>
#include <cmath>

#include "data/constraint_text.hpp"

namespace ifc {
namespace {

/// Some of a category's words.
InputInfo chosen_words(const InputInfo& trained, const InputInfo& range) {
  if (range.categories.empty() && range.low < range.high)
    fail(in_quotes(trained.name), " is a category: give some of ", listed(trained.categories),
         ", between bars");
  InputInfo chosen = trained;
  chosen.values.clear();
  for (const std::string& word :
       range.categories.empty() ? Names{exact_text(range.low)} : range.categories)
    chosen.values.push_back(category_value(trained, word));
  chosen.categories.clear();
  for (const double value : chosen.values) chosen.categories.push_back(value_text(trained, value));
  chosen.stated = {chosen.low, chosen.high};
  return chosen;
}

InputInfo restated(const InputInfo& trained, const std::string& text) {
  InputInfo range = parse_range(text);
  range.name = trained.name;
  if (trained.kind == InputKind::category) return chosen_words(trained, range);
  for (const std::string& word : range.categories) finite_number(word);
  if (states_kind(text)) return range;
  range.logarithmic = trained.logarithmic && range.low > 0;
  if (trained.kind == InputKind::whole && range.low == std::floor(range.low) &&
      range.high == std::floor(range.high))
    range.kind = InputKind::whole;
  return range;
}

}  // namespace

InputSpace asked_space(InputSpace space, const Names& ranges, const Names& where) {
  const Names names = names_of(space.inputs);
  std::vector<bool> is_given(names.size());
  for (const std::string& text : where) add_constraints(space, text);
  for (const std::string& text : ranges) {
    const std::string name = parse_range(text).name;
    const auto place = find_names({name}, names, "the model")[0];
    if (!place) fail("there is no input ", in_quotes(name), ", only ", listed(names));
    if (is_given[*place]) fail("the range of ", in_quotes(name), " is given twice");
    is_given[*place] = true;
    space.inputs[*place] = restated(space.inputs[*place], text);
  }
  // A corner that the runs left empty is wanted once all its sides are.
  std::erase_if(space.constraints, [&](const Constraint& constraint) {
    bool is_restated = constraint.is_guessed && !constraint.is_equality;
    for (std::size_t i = 0; i < names.size(); ++i)
      is_restated = is_restated && (is_given[i] || !constraint.involves(i));
    return is_restated;
  });
  return space;
}

}  // namespace ifc
