#include "formats/exports/column_roles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/row_labels.hpp"
#include "ifc/limits.hpp"
#include "space/cell_shape.hpp"

namespace ifc::formats {
namespace {

using Column = std::vector<double>;

bool never_changes(const Column& values) {
  return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
}

/// "x [mm]" gives "x".
std::string_view without_unit(std::string_view title) {
  return trimmed(title.substr(0, title.find_first_of("[(", 1)));
}

class RoleFinder {
 public:
  RoleFinder(const RunArray& run, StudyRoles& study, MotionWatch& motion)
      : run_(run), names_(run.array.columns), open_(names_), study_(study), motion_(motion) {}

  ColumnRoles find(const Names& channels, const Names& axes) && {
    const Shape stated = named_columns(channels, names_, run_.array.source);
    for (const std::size_t column : stated) close(column, roles_.channels);
    roles_.are_stated = !stated.empty() && stated.size() == channels.size();
    take_stated_axes(axes);
    for (const std::size_t column : run_.word_columns) {
      if (is_open(column)) close(column, roles_.left_out);
    }
    close_where(roles_.left_out, [&](std::size_t column) {
      return study_.holds_in_all("numbering " + names_[column], is_numbering(column));
    });
    Shape unstated;
    Shape& rest = roles_.are_stated ? unstated : roles_.channels;
    close_where(rest, [&](std::size_t column) { return run_.cell_values.contains(column); });
    if (roles_.positions.empty()) {
      for (const std::size_t column : choose_positions(rest)) close(column, roles_.positions);
    }
    // ParaView adds these two to the positions.
    close_where(roles_.left_out, [&](std::size_t column) {
      return !roles_.positions.empty() &&
             is_one_of(keyword(names_[column]), {"arclength", "pointsmagnitude"});
    });
    close_where(rest, [](std::size_t) { return true; });
    if (roles_.channels.empty()) take_last_position_as_value();
    std::sort(roles_.channels.begin(), roles_.channels.end());
    return std::move(roles_);
  }

 private:
  static constexpr std::string_view kClosed = "\n";

  [[nodiscard]] bool is_open(std::size_t column) const { return open_[column] != kClosed; }
  void close(std::size_t column, Shape& role) {
    role.push_back(column);
    open_[column] = kClosed;
  }
  template <class Test>
  void close_where(Shape& role, const Test& test) {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (is_open(column) && test(column)) close(column, role);
    }
  }
  /// The number of columns if there is none.
  template <class Test>
  [[nodiscard]] std::size_t first_open(const Test& test) const {
    const auto passes = [&](const std::string& name) { return name != kClosed && test(name); };
    return std::find_if(open_.begin(), open_.end(), passes) - open_.begin();
  }
  [[nodiscard]] std::size_t leading() const {
    return first_open([](const std::string&) { return true; });
  }
  [[nodiscard]] std::size_t time_column() const {
    return first_open([](const std::string& name) { return axis_named(name) == "t"; });
  }
  /// After the positions, a lone t may as well be a temperature.
  [[nodiscard]] bool is_plainly_time(std::size_t column) const {
    return axis_named(names_[column]) == "t" &&
           (column == leading() || keyword(names_[column]) != "t");
  }

  [[nodiscard]] Column values(std::size_t column) const {
    const auto at_cells = run_.cell_values.find(column);
    return at_cells == run_.cell_values.end() ? column_of(run_.array, column) : at_cells->second;
  }

  /// Unless the table has them all, they are only titles.
  void take_stated_axes(const Names& axes) {
    const Names open = open_;
    for (const std::string& axis : axes) {
      const std::size_t column = first_open(
          [&](const std::string& name) { return without_unit(name) == without_unit(axis); });
      if (column == names_.size() || contains(run_.word_columns, column)) {
        roles_.positions.clear();
        open_ = open;
        return;
      }
      close(column, roles_.positions);
    }
    roles_.has_stated_axes = !axes.empty();
    if (axes.empty()) return;
    // A plane's third coordinate is no value.
    const Shape places = position_columns(names_);
    const double width = spread_of(values(roles_.positions[0]));
    close_where(roles_.left_out, [&](std::size_t column) {
      return contains(places, column) &&
             study_.holds_in_all("fixed " + names_[column],
                                 spread_of(values(column)) <= 1e-6 * width);
    });
  }

  [[nodiscard]] bool is_numbering(std::size_t column) const {
    const std::string& name = names_[column];
    const std::string word = keyword(name);
    const bool counts_steps =
        is_one_of(word, {"step", "timestep", "frame", "iter", "iteration", "increment"});
    if (counts_steps || word == "timevalue" || is_plainly_time(column)) {
      const Column own = values(column);
      if (own.size() > 1 && never_changes(own)) return true;
      return counts_steps && time_column() < names_.size() && are_whole(own) &&
             2 * count_distinct({column}) >= own.size() && spread_of(own) > 1;
    }
    if (has_physical_unit(name)) return false;
    // These are also nitric oxide, and how many there are of something.
    if (is_one_of(word, {"no", "nr", "num", "number"})) return are_consecutive(values(column));
    const bool has_indices = is_one_of(word, {"i", "j", "k"}) &&
                             find_name(names_, "i") < names_.size() &&
                             find_name(names_, "j") < names_.size();
    if (has_indices || word.empty() || names_numbering(name)) return are_whole(values(column));
    if (may_be_label(name)) {
      const Column own = values(column);
      return (never_changes(own) && are_whole(own)) || are_consecutive(own);
    }
    // A first column that counts the rows of a table with positions, whatever it is called.
    if (column > 0 || run_.array.shape[0] < 5 || !axis_named(name).empty() ||
        position_columns(names_).empty())
      return false;
    const Column own = values(column);
    return are_consecutive(own) && *std::min_element(own.begin(), own.end()) <= 1;
  }

  /// How many different rows these columns have, of which there are at most four.
  [[nodiscard]] std::size_t count_distinct(const Shape& columns) const {
    std::vector<std::array<double, limits::kAxes + 1>> rows(run_.array.shape[0]);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const Column own = column_of(run_.array, columns[k]);
      for (std::size_t row = 0; row < own.size(); ++row)
        rows[row][k] = std::isnan(own[row]) ? 0 : own[row];
    }
    std::sort(rows.begin(), rows.end());
    return std::unique(rows.begin(), rows.end()) - rows.begin();
  }

  enum class Timing { history, long_form, neither };

  /// In a history each time has one state, though a solver may write it twice, or both sides of an
  /// event, or step back at a restart. In the long form, the places recur at each time.
  [[nodiscard]] Timing timing(std::size_t time, Shape places) const {
    const Column own = values(time);
    if (is_monotonic(own) && (time == leading() || own.front() <= own.back()))
      return Timing::history;
    const std::size_t times = count_distinct({time});
    const std::size_t place_count = count_distinct(places);
    places.push_back(time);
    const std::size_t states = count_distinct(places);
    if (states >= 2 * times && states >= 2 * place_count) return Timing::long_form;
    std::size_t steps_back = 0;
    for (std::size_t row = 1; row < own.size(); ++row)
      steps_back += own[row] < own[row - 1] ? 1 : 0;
    const bool advances = times > 1 && steps_back <= (time == leading() ? own.size() / 10 : 0);
    if (advances && states <= 2 * times) return Timing::history;
    // Places that move from one time to the next must not make the time a channel.
    return advances && time == leading() && is_plainly_time(time) ? Timing::long_form
                                                                  : Timing::neither;
  }

  void close_moving_columns(Shape& channels) {
    const Shape moving = motion_.find_moving(run_.array, open_);
    const Shape places = position_columns(open_);
    const std::size_t first = leading();
    close_where(channels, [&](std::size_t column) {
      const bool may_be_chosen =
          contains(places, column) || column == first || is_plainly_time(column);
      if (!may_be_chosen ||
          study_.holds_in_all("position " + names_[column], !contains(moving, column)))
        return false;
      roles_.not_positions.push_back(column);
      return true;
    });
  }

  static Shape with_time(Shape places, std::size_t time) {
    places.insert(!places.empty() && time < places[0] ? places.begin() : places.end(), time);
    return places;
  }

  Shape choose_positions(Shape& channels) {
    const std::size_t none = names_.size();
    const std::size_t first = leading();
    std::size_t time = time_column();
    if (!run_.cells.empty()) {
      const Shape places = position_columns(open_);
      return places.size() < cell_dimensions(run_.cells) && time < none ? with_time(places, time)
                                                                        : places;
    }
    if (first == none) return {};
    if (is_one_of(axis_named(names_[first]), {"frequency", "freq", "wavelength"})) time = first;
    const Timing own = time < none ? timing(time, position_columns(open_)) : Timing::neither;
    const bool is_history = time < none && (time == first || is_plainly_time(time)) &&
                            study_.holds_in_all("history", own == Timing::history);
    if (is_history && time == first) return {time};

    close_moving_columns(channels);
    Shape places = position_columns(open_);
    if (time < none && is_open(time)) {
      if (is_history) return {time};
      if (!places.empty() && study_.holds_in_all("long form", own == Timing::long_form)) {
        if (axis_named(names_[time]) == "t") {
          open_[roles_.time.emplace(time)] = kClosed;
          return places;
        }
        if (places.size() < limits::kAxes) return with_time(places, time);
        fail(run_.array.source, " holds a solid at several values of ", in_quotes(names_[time]),
             ": give each its own columns, or keep one");
      }
    }
    if (places.empty() && is_open(first) && !axis_named(names_[first]).empty() && none > 1)
      return {first};
    return places;
  }

  /// In "x, y" or "x, y, z" alone, the last is the value.
  void take_last_position_as_value() {
    for (const std::size_t column : run_.word_columns) {
      if (may_be_label(names_[column])) continue;
      fail(run_.array.source, " has no values beside its positions: the column ",
           in_quotes(names_[column]),
           " holds no numbers. Correct it, or list the \"channels\" in a manifest");
    }
    if (roles_.positions.empty()) return;
    roles_.channels = {roles_.positions.back()};
    roles_.positions.pop_back();
  }

  const RunArray& run_;
  const Names& names_;
  Names open_;  ///< The names of the columns that have no role yet.
  StudyRoles& study_;
  MotionWatch& motion_;
  ColumnRoles roles_;
};

}  // namespace

ColumnRoles NodeColumns::find_roles(const RunArray& run, const Names& channels, const Names& axes) {
  return RoleFinder(run, study_, motion_).find(channels, axes);
}

}  // namespace ifc::formats
