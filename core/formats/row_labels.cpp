#include "formats/row_labels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace ifc::formats {
namespace {

/// What a column of numbers needs, beside its name, to be a label.
enum class LabelName {
  none,      ///< To count the rows of several levels.
  certain,   ///< Nothing.
  blank,     ///< Whole numbers.
  run,       ///< To tell the runs apart as well.
  listed,    ///< To rise down the table as well, or else to leave few gaps.
  doubtful,  ///< To leave few gaps: they are also an inner diameter, a refractive index, nitric
             ///< oxide.
  of_words,  ///< Numbers never are.
};

LabelName kind_of_name(std::string_view name) {
  const std::string word = keyword(name);
  if (is_one_of(word, {"runid",     "runno",      "runnumber",   "runname",    "caseid",
                       "caseno",    "casenumber", "casename",    "job",        "jobid",
                       "sampleid",  "evalid",     "nodeid",      "nodenumber", "#",
                       "unnamed:0", "name",       "note",        "notes",      "comment",
                       "comments",  "remarks",    "description", "date",       "status"}))
    return LabelName::certain;
  if (word.empty()) return LabelName::blank;
  if (word == "run") return LabelName::run;
  if (is_one_of(word, {"case", "sample", "trial", "simulation", "experiment", "designpoint"}))
    return LabelName::listed;
  if (is_one_of(word, {"id", "index", "no", "nr", "node", "row"})) return LabelName::doubtful;
  return word == "interface" ? LabelName::of_words : LabelName::none;
}

class LabelFinder {
 public:
  LabelFinder(const Array& table, std::span<const double> levels)
      : table_(table), levels_(levels.begin(), levels.end()) {
    levels_.resize(table.shape[0]);
    std::replace_if(
        levels_.begin(), levels_.end(), [](double level) { return std::isnan(level); }, 0);
    // Where runs have labels of their own, these do not group them.
    level_count_ = std::set(levels_.begin(), levels_.end()).size();
    has_groups_ = 2 * level_count_ <= levels_.size();
  }

  [[nodiscard]] RunLabels find(const Shape& stated) const {
    RunLabels labels;
    Shape guessed, data;
    for (std::size_t column = 0; column < table_.columns.size(); ++column) {
      const bool is_stated = contains(stated, column);
      if (!is_stated && is_plain_label(column)) {
        labels.columns.push_back(column);
      } else {
        (!is_stated && may_number_runs(column) ? guessed : data).push_back(column);
      }
    }
    const Shape plain_data = data;
    std::erase_if(guessed, [&](std::size_t column) {
      if (numbers_runs(column, plain_data)) return false;
      data.push_back(column);
      labels.doubtful.push_back(column);
      return true;
    });
    // If nothing else tells the runs apart, it is a sweep.
    const auto varies = [&](std::size_t column) { return varies_within_level(column); };
    if (!guessed.empty() && std::none_of(data.begin(), data.end(), varies) &&
        (data.empty() || varies(guessed.back()))) {
      guessed.pop_back();
    }
    labels.columns.insert(labels.columns.end(), guessed.begin(), guessed.end());
    std::sort(labels.columns.begin(), labels.columns.end());
    return labels;
  }

 private:
  [[nodiscard]] LabelName kind(std::size_t column) const {
    return kind_of_name(table_.columns[column]);
  }

  [[nodiscard]] bool is_plain_label(std::size_t column) const {
    return kind(column) == LabelName::certain ||
           (kind(column) == LabelName::blank && are_whole(column_of(table_, column)));
  }

  [[nodiscard]] bool may_number_runs(std::size_t column) const {
    if (kind(column) == LabelName::of_words || has_physical_unit(table_.columns[column]))
      return false;
    const std::vector<double> values = column_of(table_, column);
    if (kind(column) != LabelName::none) return are_whole(values);
    return values.size() >= 5 && (values[0] == 0 || values[0] == 1) && are_consecutive(values) &&
           std::is_sorted(values.begin(), values.end());
  }

  [[nodiscard]] bool numbers_runs(std::size_t column, const Shape& data) const {
    // Nobody sweeps an input on from one mesh to the next.
    if (kind(column) == LabelName::none) return level_count_ > 1 && has_groups_;
    std::vector<double> values = column_of(table_, column);
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const std::set<double> distinct(values.begin(), values.end());
    if (distinct.size() < 2) return kind(column) != LabelName::doubtful || values.size() < 2;
    if (!tells_runs_apart(column, data)) return false;
    // A sweep by tens is no numbering.
    std::int64_t step = 0;
    for (const double value : distinct)
      step = std::gcd(step, static_cast<std::int64_t>(value - *distinct.begin()));
    if (step > 1 && distinct.size() > 3) return false;
    const bool has_few_gaps =
        *distinct.rbegin() - *distinct.begin() < 2 * static_cast<double>(distinct.size());
    return has_few_gaps || kind(column) == LabelName::run ||
           (kind(column) == LabelName::listed && std::is_sorted(values.begin(), values.end()));
  }

  /// Whether a number stands for one setting of the data, throughout or on each level.
  [[nodiscard]] bool tells_runs_apart(std::size_t column, const Shape& data) const {
    const auto& all = std::get<std::vector<double>>(table_.values);
    const auto at = [&](std::size_t row, std::size_t own) {
      return all[row * table_.shape[1] + own];
    };
    std::map<std::pair<double, double>, std::size_t> first_rows;
    std::size_t clashes = 0;
    for (std::size_t row = 0; row < levels_.size(); ++row) {
      if (std::isnan(at(row, column))) continue;
      const std::size_t first =
          first_rows.try_emplace({has_groups_ ? levels_[row] : 0, at(row, column)}, row)
              .first->second;
      // Sizes of meshes differ between a run's levels.
      const auto agrees = [&](std::size_t own) { return at(row, own) == at(first, own); };
      const bool is_same_run = levels_[row] == levels_[first]
                                   ? std::all_of(data.begin(), data.end(), agrees)
                                   : std::any_of(data.begin(), data.end(), agrees);
      clashes += first == row || is_same_run ? 0 : 1;
    }
    // A number or two may have been typed twice.
    return 10 * clashes <= levels_.size();
  }

  [[nodiscard]] bool varies_within_level(std::size_t column) const {
    const std::vector<double> values = column_of(table_, column);
    std::map<double, double> firsts;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (firsts.try_emplace(levels_[row], values[row]).first->second != values[row]) return true;
    }
    return false;
  }

  const Array& table_;
  std::vector<double> levels_;
  std::size_t level_count_ = 0;
  bool has_groups_ = false;
};

}  // namespace

bool may_be_label(std::string_view name) { return kind_of_name(name) != LabelName::none; }

bool has_physical_unit(std::string_view name) {
  return !is_one_of(keyword(unit_in(name)), {"", "#", "1", "no", "id"});
}

bool holds_label_words(const Rows& rows, std::size_t column, std::string_view name) {
  if (!may_be_label(name)) return false;
  std::size_t words = 0, numbers = 0, fractions = 0;
  for (const Row* row : rows) {
    const std::string_view cell = row->cell(column);
    if (cell.empty()) continue;
    ++(is_number(cell) ? numbers : words);
    fractions += is_number(cell) && cell.find_first_of(".,") != cell.npos ? 1 : 0;
  }
  // A word among measurements is a slip.
  const bool is_measured =
      kind_of_name(name) != LabelName::certain && 2 * fractions > words + numbers;
  return numbers == 0 || (words > 0 && !is_measured);
}

void refuse_totals(const Sheet& sheet, const Rows& rows, std::string_view name) {
  if (!may_be_label(name)) return;
  for (const Row* row : rows) {
    if (is_one_of(keyword(row->cell(0)), {"total", "sum", "mean", "average"}))
      fail(sheet.place(*row), ": ", in_quotes(row->cell(0)), " is not a run. Remove the line");
  }
}

bool are_whole(std::span<const double> values) {
  // Larger doubles cannot have a fraction.
  constexpr double kLargest = 0x1p52;
  return std::all_of(values.begin(), values.end(), [](double value) {
    return std::isnan(value) || (value == std::floor(value) && std::abs(value) < kLargest);
  });
}

bool are_consecutive(std::vector<double> values) {
  const auto is_gap = [](double value) { return std::isnan(value); };
  if (!are_whole(values) || std::any_of(values.begin(), values.end(), is_gap)) return false;
  std::sort(values.begin(), values.end());
  const auto skips = [](double a, double b) { return b != a + 1; };
  return std::adjacent_find(values.begin(), values.end(), skips) == values.end();
}

RunLabels find_run_labels(const Array& table, std::span<const double> levels, const Names& stated) {
  return LabelFinder(table, levels).find(named_columns(stated, table.columns, table.source));
}

void leave_out_labels(Array& table, const Names& stated, StudyRoles* study) {
  if (table.columns.size() + table.left_out.size() < 2 ||
      std::none_of(table.columns.begin(), table.columns.end(), may_be_label))
    return;
  const Shape labels = find_run_labels(table, {}, stated).columns;
  const Shape stated_columns = named_columns(stated, table.columns, table.source);
  Shape kept;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::string& name = table.columns[column];
    bool is_label = contains(labels, column);
    if (study != nullptr && may_be_label(name) && !contains(stated_columns, column)) {
      const bool is_proof = !is_label && !are_whole(column_of(table, column));
      is_label =
          study->decide("label " + keyword(name), is_label, is_proof ? SIZE_MAX : table.shape[0]);
    }
    if (is_label) {
      table.left_out.push_back(name);
    } else {
      kept.push_back(column);
    }
  }
  if (kept.empty()) fail(table.source, " has only columns that label its rows, and no data");
  select_columns(table, kept);
  if (std::count(table.columns.begin(), table.columns.end(), "") > 0) table.columns.clear();
}

std::string note_on_labels(const Names& left_out, std::string_view key) {
  return message("left out ", listed(left_out),
                 ", as labelling the runs; to keep numbers, list them among the ", key,
                 " of a manifest");
}

}  // namespace ifc::formats
