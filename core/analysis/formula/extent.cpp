#include "analysis/formula/extent.hpp"

#include <algorithm>
#include <cmath>

#include "space/clip.hpp"
#include "space/regions.hpp"

namespace ifc {
namespace {

void choose_region(const Grid& grid, const std::string& name, Extent& extent) {
  if (extent.on_boundary || extent.region) fail("a statistic takes one region; add up several");
  const Names regions = names_of(grid.regions);
  // The dots and signs of a number are no separators.
  const auto same = std::find(regions.begin(), regions.end(), name);
  extent.region = same != regions.end()         ? std::optional<std::size_t>(same - regions.begin())
                  : name.find('=') == name.npos ? find_names({name}, regions, "the model")[0]
                                                : std::nullopt;
  extent.on_boundary = !extent.region && lowercase(name) == "boundary";
  if (!extent.region && !extent.on_boundary) {
    fail("there is no region ", in_quotes(name), ", only \"boundary\"",
         regions.empty() ? ", since the runs' files named none" : ", " + listed(regions));
  }
  if (grid.shape.empty() || (grid.unstructured() && grid.cells.empty()))
    fail("the field has no cells, and so no boundary");
}

}  // namespace

Names axis_names(const Grid& grid) {
  Names names = grid.axis_names;
  while (names.size() < grid.dimensions()) names.emplace_back(1, "xyz"[names.size()]);
  return names;
}

Extent read_extent(const ModelInfo& info, const Names& settings, bool takes_times) {
  const Grid& grid = info.grid;
  Names axes;
  for (std::size_t k = 0; k < grid.dimensions(); ++k) axes.push_back(axis_title(grid, k));
  Extent extent;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    const std::string key(trimmed(std::string_view(setting).substr(0, equals)));
    std::string_view value = trimmed(std::string_view(setting).substr(equals + 1));
    const bool is_time = takes_times && (key == "t" || key == "time");
    const std::size_t place = find_names({key}, axes, "the model")[0].value_or(axes.size());
    const bool is_axis = place < axes.size();
    const auto numbers = [&](const Region& own) { return own.name.starts_with(key + "="); };
    if (!is_axis &&
        (key == "on" || std::any_of(grid.regions.begin(), grid.regions.end(), numbers))) {
      if (value.size() > 1 && value.front() == '"' && value.back() == '"')
        value = value.substr(1, value.size() - 2);
      choose_region(grid, message(key == "on" ? "" : key + "=", value), extent);
      continue;
    }
    if (!is_axis && !is_time) {
      fail("there is no axis ", in_quotes(key), axes.empty() ? "" : ", only " + listed(axes),
           takes_times ? ", and t" : "");
    }
    if (is_time ? extent.times.has_value() : std::isfinite(extent.box.low[place]))
      fail(in_quotes(key), " is given twice");
    const InputInfo range = parse_range(setting);
    if (range.kind == InputKind::category) fail(in_quotes(setting), " is not a number or a range");
    if (is_time) {
      extent.times = {range.low, range.high};
    } else {
      extent.box.low[place] = range.low, extent.box.high[place] = range.high;
    }
  }
  return extent;
}

void require_half_plane(const Grid& grid, const Extent& extent) {
  if (!is_axisymmetric(grid)) return;
  const std::size_t r = radial_axis(grid);
  const BoundingBox whole = bounding_box(grid);
  const double low = std::max(whole.low[r], extent.box.low[r]),
               high = std::min(whole.high[r], extent.box.high[r]);
  if (std::min(-low, high) > kSideMargin * whole.extent(r)) {
    fail(
        "the plane crosses the axis of revolution, so the body would count twice: give one side, "
        "as ",
        grid.axis_names[r], "=0..", high);
  }
}

bool limits_space(const Extent& extent) {
  return extent.on_boundary || extent.region || !(extent.box == Extent().box);
}

}  // namespace ifc
