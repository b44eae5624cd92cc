#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/message.hpp"
#include "formats/exports/run_text.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/sheet.hpp"
#include "ifc/limits.hpp"
#include "space/geometry.hpp"

namespace ifc::formats {
namespace {

class RoleFinder {
 public:
  RoleFinder(const RunArray& run, const Names& declared)
      : run_(run), names_(run.array.columns), open_(names_) {
    for (const auto place : find_names(declared, names_, run.array.source)) {
      if (place) close(*place, roles_.channels);
    }
    for (const std::size_t column : run.word_columns) {
      if (is_open(column)) close(column, roles_.left_out);
    }
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (is_open(column) && is_numbering(column)) close(column, roles_.left_out);
    }
    choose_positions();
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (is_open(column)) close(column, roles_.channels);
    }
    // In "x, y" or "x, y, z" alone, the last is the value.
    if (roles_.channels.empty() && !roles_.positions.empty()) {
      roles_.channels = {roles_.positions.back()};
      roles_.positions.pop_back();
    }
    std::sort(roles_.channels.begin(), roles_.channels.end());
  }

  [[nodiscard]] const ColumnRoles& roles() const { return roles_; }

 private:
  static constexpr std::string_view kClosed = "\n";

  [[nodiscard]] bool is_open(std::size_t column) const { return open_[column] != kClosed; }
  void close(std::size_t column, Shape& role) {
    role.push_back(column);
    open_[column] = kClosed;
  }

  [[nodiscard]] std::vector<double> values(std::size_t column) const {
    const auto& all = std::get<std::vector<double>>(run_.array.values);
    std::vector<double> own(run_.array.shape[0]);
    for (std::size_t row = 0; row < own.size(); ++row) own[row] = all[row * names_.size() + column];
    return own;
  }

  [[nodiscard]] bool is_constant(std::size_t column) const {
    const std::vector<double> own = values(column);
    return own.size() > 1 && std::count(own.begin(), own.end(), own[0]) == std::ssize(own);
  }

  /// A solver that restarts may write a time twice.
  [[nodiscard]] bool rises(std::size_t column) const {
    std::vector<double> own = values(column);
    return std::is_sorted(own.begin(), own.end()) &&
           4 * (std::unique(own.begin(), own.end()) - own.begin()) > 3 * std::ssize(own);
  }

  [[nodiscard]] bool is_numbering(std::size_t column) const {
    const std::string word = keyword(names_[column]);
    if (is_label_keyword(word)) return true;
    if (is_one_of(word, {"time", "timevalue", "timestep", "step", "frame"}) && is_constant(column))
      return true;
    std::vector<double> own = values(column);
    if (!std::all_of(own.begin(), own.end(),
                     [](double value) { return value == std::floor(value); }))
      return false;
    const bool has_indices =
        find_name(names_, "i") < names_.size() && find_name(names_, "j") < names_.size();
    if (names_numbering(names_[column]) || may_be_label(word) ||
        (has_indices && is_one_of(word, {"i", "j", "k"}))) {
      return true;
    }
    // A first column that counts the rows of a table with positions, whatever it is called.
    if (column > 0 || own.size() < 5 || !axis_named(names_[0]).empty() ||
        position_columns(names_).empty())
      return false;
    std::sort(own.begin(), own.end());
    return own[0] <= 1 && std::adjacent_find(own.begin(), own.end(), [](double a, double b) {
                            return b != a + 1;
                          }) == own.end();
  }

  /// Whether most rows share their place with another, as several times of each node do.
  [[nodiscard]] bool repeats_places(const Shape& columns) const {
    std::vector<Position> places(run_.array.shape[0]);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const std::vector<double> own = values(columns[k]);
      for (std::size_t row = 0; row < own.size(); ++row)
        places[row][k] = std::isnan(own[row]) ? 0 : own[row];
    }
    std::sort(places.begin(), places.end());
    return 2 * (std::unique(places.begin(), places.end()) - places.begin()) <= std::ssize(places);
  }

  void choose_positions() {
    Shape chosen = position_columns(open_);
    const auto is_time = [](const std::string& name) { return axis_named(name) == "t"; };
    const auto time =
        static_cast<std::size_t>(std::find_if(open_.begin(), open_.end(), is_time) - open_.begin());
    const auto first = static_cast<std::size_t>(
        std::find_if(open_.begin(), open_.end(),
                     [](const std::string& name) { return name != kClosed; }) -
        open_.begin());
    // After the positions, a lone t may as well be a temperature.
    const bool is_plainly_time =
        time < open_.size() && (time == first || keyword(names_[time]) != "t");
    if (is_plainly_time && rises(time)) {
      chosen = {time};
    } else if (time < open_.size() && !is_constant(time) && !chosen.empty() &&
               repeats_places(chosen) && repeats_places({time})) {
      if (chosen.size() == limits::kAxes)
        fail(run_.array.source,
             " holds several times of a solid: give each time its own columns, or keep one");
      chosen.insert(time < chosen[0] ? chosen.begin() : chosen.end(), time);
    } else if (chosen.empty() && first < open_.size() && !axis_named(names_[first]).empty() &&
               names_.size() > 1) {
      chosen = {first};
    }
    for (const std::size_t column : chosen) close(column, roles_.positions);
    // ParaView adds these two to the positions.
    for (std::size_t column = 0; column < open_.size() && !chosen.empty(); ++column) {
      if (is_one_of(keyword(open_[column]), {"arclength", "pointsmagnitude"}))
        close(column, roles_.left_out);
    }
  }

  const RunArray& run_;
  const Names& names_;
  Names open_;  ///< The names of the columns that have no role yet.
  ColumnRoles roles_;
};

}  // namespace

ColumnRoles find_roles(const RunArray& run, const Names& declared) {
  return RoleFinder(run, declared).roles();
}

Grid positions_of(const RunArray& run, const Shape& columns) {
  if (columns.empty()) return {};
  Array table = run.array;
  select_columns(table, columns);
  const Names titles = std::exchange(table.columns, {});
  Grid grid = to_coords(std::move(table));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    grid.axis_names.push_back(axis_named(titles[k]));
    const std::string unit = unit_in(titles[k]);
    grid.axis_units.push_back(unit.empty() && !run.units.empty() ? run.units[columns[k]] : unit);
  }
  if (std::count(grid.axis_units.begin(), grid.axis_units.end(), "") == std::ssize(columns))
    grid.axis_units.clear();
  return without_constant_axes(std::move(grid));
}

void UnnamedNodeWatch::see(const Array& table) {
  const std::size_t rows = table.shape[0];
  if (files_++ == 0) {
    first_source_ = table.source;
    has_header_ = !table.columns.empty();
    columns_ = table.shape[1];
  }
  may_be_nodes_ = may_be_nodes_ && table.shape[1] == columns_ && columns_ > 1;
  if (!may_be_nodes_) return;
  min_rows_ = std::min(min_rows_, rows);
  max_rows_ = std::max(max_rows_, rows);
  const auto values =
      Eigen::ArrayXXd::Map(std::get<std::vector<double>>(table.values).data(),
                           static_cast<Eigen::Index>(columns_), static_cast<Eigen::Index>(rows));
  const auto first = values.row(0);
  const auto last = values.bottomRows(1);
  const std::array ranges{first.minCoeff(), first.maxCoeff(), last.minCoeff(), last.sum()};
  const double width = ranges[1] - ranges[0];
  const bool counts_rows = ranges[0] == 1 && width + 1 == static_cast<double>(rows);
  const bool keeps_range =
      std::abs(ranges[0] - last_ranges_[0]) + std::abs(ranges[1] - last_ranges_[1]) < 1e-6 * width;
  alike_ += counts_rows || (keeps_range && ranges != last_ranges_) ? 1 : 0;
  sorted_ += std::is_sorted(first.begin(), first.end()) ? 1 : 0;
  last_ranges_ = ranges;
}

void UnnamedNodeWatch::require_none() const {
  if (!may_be_nodes_ || alike_ < 2 || 2 * alike_ < files_ ||
      max_rows_ < std::max<std::size_t>(columns_, 5))
    return;
  // Nothing is resampled between tables of one size, unless their rows come in any order.
  if (min_rows_ == max_rows_ && (has_header_ ? sorted_ == files_ : max_rows_ < 2 * columns_))
    return;
  fail(first_source_,
       " names no positions, yet its first column spans the same range in run after run, ",
       "as a list of nodes would. For nodes, name the columns (such as x y u) in a header or as ",
       "\"columns\" in a manifest; for a regular grid, name its \"axes\" there");
}

}  // namespace ifc::formats
