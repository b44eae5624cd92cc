#include "analysis/formula/units.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "space/cell_shape.hpp"
#include "space/regions.hpp"

namespace ifc {
namespace {

/// The power of each unit that is in it; or nothing, if it is not known.
using Powers = std::optional<std::map<std::string, double>>;

Powers simple(const std::string& unit) { return unit.empty() ? Powers() : Powers({{unit, 1}}); }

Powers product(Powers a, const Powers& b, double power = 1) {
  if (!a || !b) return {};
  for (const auto& [unit, own] : *b) (*a)[unit] += power * own;
  std::erase_if(*a, [](const auto& entry) { return entry.second == 0; });
  return a;
}

struct UnitFinder {
  const ModelInfo& info;
  Captions captions = captions_of(info);
  Powers none = Powers(std::in_place);

  [[nodiscard]] Powers time() const {
    return simple(info.is_series() || captions.axes.empty() ? captions.time.unit
                                                            : captions.axes[0].unit);
  }

  /// Of the length, area or volume that an integral is over.
  [[nodiscard]] Powers measure(const Extent& extent) const {
    const Grid& grid = info.grid;
    Powers all = none;
    double flat = 0;
    for (std::size_t k = 0; k < captions.axes.size(); ++k) {
      if (extent.box.extent(k) != 0) all = product(all, simple(captions.axes[k].unit));
      flat += extent.box.extent(k) == 0 ? 1 : 0;
    }
    const bool on_sides =
        extent.on_boundary || (extent.region && !grid.regions[*extent.region].sides.empty());
    const std::size_t missing =
        grid.cells.empty() ? 0 : grid.dimensions() - cell_dimensions(grid.cells);
    const double extra =
        (is_axisymmetric(grid) ? 1 : 0) - (on_sides ? 1 : 0) - static_cast<double>(missing);
    if (extra == 0) return all;
    // A plane may cut a shell or a side, or lie in it.
    if (!all || all->size() != 1 || (flat > 0 && extra < 0)) return {};
    return product(all, simple(all->begin()->first), extra);
  }

  [[nodiscard]] Powers of_function(const Formula& formula) const {
    const std::string_view name = formula.name;
    const Formula& last = *formula.parts.back();
    Powers a = of(*formula.parts[0]);
    const Powers b = formula.parts.size() > 1 ? of(last) : a;
    if (formats::is_one_of(name, {"+", "-", "min", "max", "abs"})) return a == b ? a : Powers();
    if (name == "*" || name == "/") return product(a, b, name == "*" ? 1 : -1);
    if (name == "sqrt") return product(none, a, 0.5);
    if (name == "^")
      return last.kind == Formula::Kind::number ? product(none, a, last.value) : Powers();
    return none;
  }

  [[nodiscard]] Powers of(const Formula& formula) const {
    using Kind = Formula::Kind;
    const bool sums = formula.statistic == Statistic::integral;
    switch (formula.kind) {
      case Kind::number:
        return {};
      case Kind::normal:
        return none;
      case Kind::input:
        return simple(captions.inputs[formula.index].unit);
      case Kind::channel:
      case Kind::history:
        return simple(captions.channels[formula.index].unit);
      case Kind::position:
        return simple(captions.axes[formula.index].unit);
      case Kind::time:
      case Kind::when:
        return time();
      case Kind::function:
        return of_function(formula);
      case Kind::in_space:
        if (formula.gives_place) return simple(captions.axes[formula.index].unit);
        return product(of(*formula.parts[0]), sums ? measure(formula.extent) : none);
      case Kind::in_time:
        return formula.gives_place ? time() : product(of(*formula.parts[0]), sums ? time() : none);
      case Kind::at_time:
        return of(*formula.parts[0]);
    }
    return {};
  }
};

}  // namespace

std::string unit_of(const Formula& formula, const ModelInfo& info) {
  const Powers powers = UnitFinder{info}.of(formula);
  if (!powers) return "";
  std::string text;
  for (const auto& [unit, power] : *powers) {
    const bool is_compound = unit.find_first_of("/ *^.") != std::string::npos;
    text += message(text.empty() ? "" : " ",
                    is_compound && (power != 1 || powers->size() > 1) ? "(" + unit + ")" : unit,
                    power == 1 ? "" : message("^", power));
  }
  return text;
}

}  // namespace ifc
