#include "formats/categories.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/input_space.hpp"
#include "formats/numbers.hpp"
#include "formats/ranges.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats {
namespace {

/// Until finish(), the words that were found count from here, apart from any number in a table.
constexpr double kFirstWord = 0x1p52;

/// What follows a number, as in "5 mm". Empty for any other word.
std::string_view unit_after_number(std::string_view cell) {
  const std::size_t end = std::min(cell.find_first_not_of("0123456789+-.,"), cell.size());
  return is_number(cell.substr(0, end)) ? trimmed(cell.substr(end)) : "";
}

}  // namespace

const InputInfo* Categories::stated(const std::string& name) const {
  const auto place = find_names({name}, names_of(stated_), "\"ranges\"")[0];
  return place ? &stated_[*place] : nullptr;
}

bool Categories::holds(const std::string& name, std::span<const std::string_view> cells) const {
  const auto is_word = [](std::string_view cell) { return !cell.empty() && !is_number(cell); };
  if (std::none_of(cells.begin(), cells.end(), is_word)) return false;
  if (const InputInfo* input = stated(name)) return input->kind == InputKind::category;
  std::set<std::string_view> words, units;
  for (const std::string_view cell : cells) {
    if (is_word(cell)) {
      words.insert(cell);
      units.insert(unit_after_number(cell));
    } else if (std::isfinite(parse_number(cell).value_or(0))) {
      return false;
    }
  }
  if (units.size() == 1 && !units.begin()->empty()) return false;
  // One word for each design would come again on each of its meshes, but no more often.
  constexpr std::size_t kFewWords = 3;
  const bool is_known = find_names({name}, named_, "the inputs")[0] ||
                        std::any_of(found_.begin(), found_.end(),
                                    [&](const InputInfo& own) { return own.name == name; });
  return is_known || kFewWords * words.size() <= cells.size() ||
         (words.size() <= kFewWords && words.size() < cells.size());
}

double Categories::value(const std::string& name, std::string_view cell) {
  const std::string word = printable(without_guard(cell));
  const std::optional<double> number = parse_number(cell);
  if (const InputInfo* input = stated(name)) {
    const Names& words = input->categories;
    return number && std::count(words.begin(), words.end(), word) == 0
               ? *number
               : category_value(*input, word);
  }
  if (number) return NAN;
  auto input = std::find_if(found_.begin(), found_.end(), [&](const InputInfo& own) {
    return keyword(own.name) == keyword(name);
  });
  Names& words = (input == found_.end() ? found_.emplace_back(InputInfo{name}) : *input).categories;
  for (const std::string& other : words) {
    if (other == word) return kFirstWord + static_cast<double>(&other - words.data());
    if (lowercase(other) != lowercase(word)) continue;
    fail(in_quotes(name), " has both ", in_quotes(other), " and ", in_quotes(word),
         ". Spell them alike, or state its categories among the \"ranges\" of a manifest");
  }
  if (words.size() == limits::kCategories)
    fail(in_quotes(name), " is past the limit of ", limits::kCategories, " categories");
  words.push_back(word);
  return kFirstWord + static_cast<double>(words.size() - 1);
}

WordReader Categories::reader() {
  return {[this](const auto& name, auto cells) { return holds(name, cells); },
          [this](const auto& name, auto cell) { return value(name, cell); }};
}

void Categories::finish(Dataset& dataset) const {
  dataset.ranges = stated_;
  const auto places = find_names(names_of(found_), dataset.inputs, "the inputs");
  for (std::size_t k = 0; k < found_.size(); ++k) {
    const std::optional<std::size_t>& place = places[k];
    if (!place) continue;
    Names words = found_[k].categories;
    std::sort(words.begin(), words.end());
    const InputInfo& input =
        dataset.ranges.emplace_back(category_of(dataset.inputs[*place], words));
    const auto renumber = [&](std::vector<double>& x) {
      for (std::size_t j = *place; j < x.size(); j += dataset.inputs.size()) {
        if (std::isnan(x[j])) continue;
        const double word = x[j] - kFirstWord;
        if (word < 0 || word >= static_cast<double>(words.size())) {
          fail(in_quotes(input.name), " holds words in one level and numbers in another. If both ",
               "are categories, state them among the \"ranges\"");
        }
        x[j] = category_value(input, found_[k].categories[static_cast<std::size_t>(word)]);
      }
    };
    for (Level& level : dataset.levels) renumber(level.x);
    for (auto* list : {&dataset.pending, &dataset.failed}) {
      for (UnfinishedRun& run : *list) renumber(run.x);
    }
    dataset.notes.push_back(message(in_quotes(input.name), " is a category, of ", listed(words),
                                    " (to leave a column out, call it notes)"));
  }
}

}  // namespace ifc::formats
