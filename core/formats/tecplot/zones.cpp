#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "formats/positions.hpp"
#include "formats/tecplot/tecplot_file.hpp"
#include "space/cell_shape.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::tecplot {
namespace {

std::size_t dimensions_of(CellType type) {
  return type == CellType::vertex ? 0 : find_shape(type)->dimensions;
}

class ZoneJoiner {
 public:
  ZoneJoiner(const File& file, const std::string& source)
      : file_(file), source_(source), width_(file.variables.size()) {
    for (const Zone& zone : file.zones) {
      for (const CellType type : zone.cells->types)
        dimensions_ = std::max(dimensions_, dimensions_of(type));
    }
    axes_ = position_columns(file.variables);
    // By Tecplot's custom the positions come first.
    if (axes_.empty() || axes_.size() < dimensions_ ||
        (dimensions_ == 0 && axis_named(file.variables[0]) == "t")) {
      axes_.resize(std::clamp<std::size_t>(dimensions_, 1, width_));
      std::iota(axes_.begin(), axes_.end(), 0);
    }
  }

  RunArray join() && {
    require_one_time();
    require_no_overlap();
    for (std::size_t z = 0; z < file_.zones.size(); ++z) {
      const Zone& zone = file_.zones[z];
      if (z == 0 || !zone.has_nodes_of(file_.zones[z - 1])) add_nodes(zone);
      if (dimensions_ > 0) add_cells(zone);
    }
    if (dimensions_ > 0) keep_nodes_of_cells();
    run_.array = {{table_.size() / width_, width_},
                  std::move(table_),
                  file_.variables,
                  source_,
                  ArrayFormat::text};
    if (file_.zones.size() > 1)
      run_.remarks.push_back(message("joined its ", file_.zones.size(), " zones"));
    if (!file_.assumed.empty()) run_.remarks.push_back(file_.assumed);
    return std::move(run_);
  }

 private:
  /// A node of a zone, which belongs to no cell of the highest dimension there.
  struct LowerNode {
    const Zone* zone;
    std::size_t row;
  };

  /// `value` gives a variable's.
  template <class Value>
  [[nodiscard]] Position position(const Value& value) const {
    Position place{};
    for (std::size_t k = 0; k < axes_.size(); ++k)
      place[k] = std::isnan(value(axes_[k])) ? 0 : value(axes_[k]);
    return place;
  }

  [[nodiscard]] Position position_in_zone(const Zone& zone, std::size_t node) const {
    return position(
        [&](std::size_t v) { return zone.variables[v].at_cells ? 0 : zone.variables[v].at(node); });
  }

  [[nodiscard]] Position position_in_table(std::size_t row) const {
    return position([&](std::size_t v) { return table_[row * width_ + v]; });
  }

  void require_one_time() const {
    std::set<double> times;
    for (const Zone& zone : file_.zones) {
      if (zone.time && !std::isnan(*zone.time)) times.insert(*zone.time);
    }
    if (times.size() < 2) return;
    fail(source_, " has several Tecplot zones at ", times.size(), " solution times, from ",
         *times.begin(), " to ", *times.rbegin(),
         ": write one time, or give each its own variables");
  }

  /// Zones on one mesh are steps or cases, not parts.
  void require_no_overlap() const {
    const auto refuse = [&](const Zone& a, const Zone& b) {
      fail(source_, " has several Tecplot zones in the same place, ", a.name, " and ", b.name,
           ": write one, or give each its own variables");
    };
    std::map<std::vector<Position>, const Zone*> starts;
    for (const Zone& zone : file_.zones) {
      std::vector<Position> start{position_in_zone(zone, 0),
                                  position_in_zone(zone, zone.nodes - 1)};
      if (!zone.cells->empty()) {
        start.clear();
        for (const std::size_t node : zone.cells->nodes_of(0))
          start.push_back(position_in_zone(zone, node));
      }
      std::sort(start.begin(), start.end());
      const auto [first, is_new] = starts.try_emplace(std::move(start), &zone);
      if (!is_new) refuse(*first->second, zone);
    }
    if (dimensions_ > 0 || axes_.size() > 1) return;
    const auto overlap = std::adjacent_find(starts.begin(), starts.end(), [](auto& a, auto& b) {
      return b.first.front() < a.first.back();
    });
    if (overlap != starts.end()) refuse(*overlap->second, *std::next(overlap)->second);
  }

  void add_nodes(const Zone& zone) {
    first_row_ = table_.size() / width_;
    table_.resize(table_.size() + zone.nodes * width_);
    cells_at_.resize(first_row_ + zone.nodes);
    for (std::size_t v = 0; v < width_; ++v) {
      const Variable& variable = zone.variables[v];
      for (std::size_t node = 0; node < zone.nodes && !variable.at_cells; ++node)
        table_[(first_row_ + node) * width_ + v] = variable.at(node);
    }
    for (std::size_t node = 0; node < zone.nodes && zone.cells->empty() && dimensions_ > 0; ++node)
      lower_nodes_.push_back({&zone, first_row_ + node});
  }

  /// The table gets the mean of a variable's values at the cells round each node.
  void add_cells(const Zone& zone) {
    std::vector<std::uint32_t> rows;
    for (std::size_t cell = 0; cell < zone.cells->size(); ++cell) {
      rows.clear();
      for (const std::size_t node : zone.cells->nodes_of(cell))
        rows.push_back(static_cast<std::uint32_t>(first_row_ + node));
      if (dimensions_of(zone.cells->types[cell]) < dimensions_) {
        for (const std::size_t row : rows) lower_nodes_.push_back({&zone, row});
        continue;
      }
      run_.cells.add(zone.cells->types[cell], rows);
      for (const std::size_t row : rows) ++cells_at_[row];
      for (std::size_t v = 0; v < width_; ++v) {
        if (!zone.variables[v].at_cells) continue;
        const double value = zone.variables[v].at(cell);
        run_.cell_values[v].push_back(value);
        for (const std::size_t row : rows) {
          double& mean = table_[row * width_ + v];
          mean += (value - mean) / cells_at_[row];
        }
      }
    }
  }

  void keep_nodes_of_cells() {
    leave_out_boundaries();
    std::erase_if(run_.cell_values,
                  [&](const auto& column) { return column.second.size() < run_.cells.size(); });
    Submesh kept = extract_cells(std::move(table_), width_, std::move(run_.cells));
    table_ = std::move(kept.grid.coords);
    run_.cells = std::move(kept.grid.cells);
  }

  /// Solvers write each boundary as a zone of its own, on the nodes of the domain.
  void leave_out_boundaries() {
    if (lower_nodes_.empty()) return;
    std::vector<Position> inside;
    for (std::size_t row = 0; row < cells_at_.size(); ++row) {
      if (cells_at_[row] > 0) inside.push_back(position_in_table(row));
    }
    std::sort(inside.begin(), inside.end());
    Names zones;
    for (const auto& [zone, row] : lower_nodes_) {
      if (!std::binary_search(inside.begin(), inside.end(), position_in_table(row))) {
        fail(source_, " has cells of ", dimensions_, " dimensions and, off their nodes, shells, ",
             "lines or points in Tecplot zone ", zone->name, ": write one kind only");
      }
      if (zones.empty() || zones.back() != zone->name) zones.push_back(zone->name);
    }
    run_.remarks.push_back(
        message("left out the lower-dimensional cells on its nodes, in zone ", zones[0],
                zones.size() > 1 ? message(" and ", zones.size() - 1, " more") : ""));
  }

  const File& file_;
  const std::string& source_;
  std::size_t width_;
  std::size_t dimensions_ = 0;  ///< The highest of any cell.
  Shape axes_;                  ///< The variables that tell where a node lies.
  std::vector<double> table_;
  std::size_t first_row_ = 0;  ///< Of the latest zone.
  std::vector<std::uint32_t> cells_at_;
  std::vector<LowerNode> lower_nodes_;
  RunArray run_;
};

}  // namespace

bool Zone::has_nodes_of(const Zone& other) const {
  const auto agree = [](const Variable& a, const Variable& b) {
    return a.at_cells == b.at_cells && (a.at_cells || a.values == b.values);
  };
  return nodes == other.nodes &&
         std::equal(variables.begin(), variables.end(), other.variables.begin(), agree);
}

RunArray join_zones(const File& file, const std::string& source) {
  return ZoneJoiner(file, source).join();
}

}  // namespace ifc::formats::tecplot
