#include "analysis/formula/formula.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/formula/extent.hpp"
#include "data/functions.hpp"
#include "data/series.hpp"
#include "data/syntax.hpp"
#include "formats/numbers.hpp"
#include "space/cell_shape.hpp"

namespace ifc {
namespace {

using Node = std::shared_ptr<const Formula>;
using Kind = Formula::Kind;

constexpr std::array<std::string_view, 7> kStatistics{"mean",  "integral", "min",   "max",
                                                      "probe", "argmin",   "argmax"};

Node made(Formula formula) {
  // A name may stand for a formula many times over.
  constexpr std::size_t kMaxSize = 10'000;
  for (const Node& part : formula.parts) {
    formula.size += part->size;
    formula.is_timed |= part->is_timed && formula.kind <= Kind::in_space;
    formula.is_field |= part->is_field && formula.kind == Kind::function;
    formula.has_normals |= part->has_normals && formula.kind == Kind::function;
  }
  if (formula.size > kMaxSize) fail("it is past the limit of ", kMaxSize, " operations");
  return std::make_shared<Formula>(std::move(formula));
}

Node apply(const NamedFunction& named, std::vector<Node> parts) {
  const auto is_number = [](const Node& part) { return part->kind == Kind::number; };
  if (std::all_of(parts.begin(), parts.end(), is_number))
    return made({.value = named.function(parts[0]->value, parts.back()->value)});
  return made({.kind = Kind::function,
               .name = named.name,
               .function = named.function,
               .parts = std::move(parts)});
}

class Compiler {
 public:
  Compiler(const ModelInfo& info, const std::map<std::string, Node>& defined)
      : info_(info),
        defined_(defined),
        channels_(FieldSpace{info}.names()),
        axes_(axis_names(info.grid)) {}

  /// Only a statistic's operand may be a field.
  Node compile(const Syntax& syntax, bool in_statistic) const {
    if (syntax.kind == Syntax::Kind::number) return made({.value = finite_number(syntax.text)});
    if (syntax.kind == Syntax::Kind::setting)
      fail(in_quotes(syntax.text), " belongs in a statistic, such as mean(...)");
    if (syntax.kind == Syntax::Kind::name)
      return as_value(named(syntax.text), syntax.text, in_statistic);
    const std::string word = lowercase(syntax.text);
    const auto is_setting = [](const Syntax& part) { return part.kind == Syntax::Kind::setting; };
    const NamedFunction* function = find_function(word, syntax.parts.size());
    if (function != nullptr && std::none_of(syntax.parts.begin(), syntax.parts.end(), is_setting)) {
      std::vector<Node> parts;
      for (const Syntax& part : syntax.parts) parts.push_back(compile(part, in_statistic));
      return apply(*function, std::move(parts));
    }
    std::vector<const Syntax*> arguments;
    Names settings;
    for (const Syntax& part : syntax.parts)
      is_setting(part) ? settings.push_back(part.text) : arguments.push_back(&part);
    if (word == "when") return when(arguments, read_extent(info_, settings, true));
    const auto place = static_cast<std::size_t>(
        std::find(kStatistics.begin(), kStatistics.end(), word) - kStatistics.begin());
    const Extent extent = read_extent(info_, settings, info_.is_series());
    if (place == 4) return probe(nullptr, arguments, extent);
    if (place < kStatistics.size()) return statistic(place, arguments, extent);
    // "T(1, 2)" is short for a probe of T.
    if (defined_.contains(syntax.text) || find_names({syntax.text}, channels_, "the model")[0])
      return probe(named(syntax.text), arguments, extent);
    refuse_call(syntax);
  }

 private:
  [[noreturn]] static void refuse_call(const Syntax& call) {
    std::string names;
    for (const NamedFunction& own : kFunctions) {
      if (own.name == lowercase(call.text))
        fail(own.name, " takes ", own.arguments == 1 ? "one argument" : "two arguments");
      if (own.arguments == 1 && own.name.size() > 1) names += message(", ", own.name);
    }
    fail("there is no ", in_quotes(call.text),
         ", only mean, integral, min, max, probe, argmin, argmax, when", names, " and atan2");
  }

  [[nodiscard]] bool is_line() const { return !info_.is_series() && is_time_line(info_.grid); }

  [[nodiscard]] Node channel(std::size_t place) const {
    return made(
        {.kind = Kind::channel, .index = place, .is_field = true, .is_timed = info_.is_series()});
  }

  /// A name's own spelling comes first, so that T is a channel and t is the time.
  [[nodiscard]] Node named(const std::string& name) const {
    if (const auto found = defined_.find(name); found != defined_.end()) return found->second;
    const Names inputs = names_of(info_.inputs);
    for (const bool is_exact : {true, false}) {
      const auto find = [&](const Names& names) -> std::optional<std::size_t> {
        if (!is_exact) return find_names({name}, names, "the model")[0];
        const auto found = std::find(names.begin(), names.end(), name);
        return found == names.end() ? std::nullopt
                                    : std::optional<std::size_t>(found - names.begin());
      };
      if (const auto place = find(channels_)) return channel(*place);
      if (const auto place = find(inputs)) return made({.kind = Kind::input, .index = *place});
      if (const auto place = find(axes_))
        return made({.kind = Kind::position, .index = *place, .is_field = true});
      Names normals = axes_;
      for (std::string& axis : normals) axis.insert(0, "n_");
      if (const auto place = find(normals))
        return made({.kind = Kind::normal, .index = *place, .is_field = true, .has_normals = true});
      if (name == "pi") return made({.value = std::numbers::pi});
      if (name == "value" && channels_.empty()) return channel(0);
      if ((name == "t" || name == "time") && info_.is_series())
        return made({.kind = Kind::time, .is_timed = true});
    }
    fail("there is no channel or input ", in_quotes(name), ", only ",
         channels_.empty() ? "\"value\"" : listed(channels_), " and ", listed(inputs));
  }

  /// A scalar output and a history need no statistic.
  [[nodiscard]] Node as_value(Node node, const std::string& name, bool in_statistic) const {
    if (node->kind == Kind::channel && info_.grid.nodes() == 1)
      return made({.kind = Kind::in_space, .parts = {std::move(node)}});
    if (!node->is_field || in_statistic) return node;
    if (is_line() && node->kind != Kind::normal)
      return made({.kind = node->kind == Kind::channel ? Kind::history : Kind::time,
                   .index = node->index,
                   .is_timed = true});
    fail("write it as mean(", name, "), integral(", name, "), min(", name, "), max(", name,
         ") or probe(", name, ", position)");
  }

  [[nodiscard]] Node only_channel() const {
    if (info_.channels.size() > 1) fail("name one of the channels ", listed(channels_));
    return as_value(channel(0), "", true);
  }

  /// A channel may be called by a number.
  [[nodiscard]] Node operand(const Syntax& syntax) const {
    const bool is_channel = std::count(channels_.begin(), channels_.end(), syntax.text) > 0;
    return syntax.kind == Syntax::Kind::number && is_channel
               ? as_value(named(syntax.text), "", true)
               : compile(syntax, true);
  }

  [[nodiscard]] Node when(std::span<const Syntax* const> arguments, const Extent& extent) const {
    if (!info_.is_series() && !is_line()) fail("this model has no time");
    const Node condition = arguments.size() == 1 ? compile(*arguments[0], false) : nullptr;
    if (!condition || !is_condition(*condition) || !condition->is_timed || limits_space(extent))
      fail(
          "when takes one comparison that changes in time, such as when(max(T) > 350), and perhaps "
          "t=a..b");
    return made({.kind = Kind::when, .extent = extent, .parts = {condition}});
  }

  static bool is_condition(const Formula& formula) {
    if (formula.name != "and" && formula.name != "or")
      return formula.name.starts_with('<') || formula.name.starts_with('>');
    return is_condition(*formula.parts[0]) && is_condition(*formula.parts[1]);
  }

  /// A formula of fields at a point is that formula of their probes.
  [[nodiscard]] Node at_point(const Node& node, const Extent& extent) const {
    if (node->kind == Kind::position) return made({.value = extent.box.low[node->index]});
    if (node->kind == Kind::channel)
      return made({.kind = Kind::in_space,
                   .statistic = Statistic::probe,
                   .extent = {extent.box},
                   .parts = {node}});
    if (!node->is_field) return node;
    std::vector<Node> parts;
    for (const Node& part : node->parts) parts.push_back(at_point(part, extent));
    return apply({node->name, parts.size(), node->function}, parts);
  }

  [[nodiscard]] Node probe(Node field, std::span<const Syntax* const> arguments,
                           Extent extent) const {
    if (!field && !arguments.empty())
      field = operand(*arguments[0]),
      arguments = arguments.subspan(field->kind == Kind::number ? 0 : 1);
    if (!field || field->kind == Kind::number) field = only_channel();
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const Node position = compile(*arguments[k], true);
      if (k >= axes_.size())
        fail("the field has ", axes_.size(), axes_.size() == 1 ? " axis" : " axes",
             info_.is_series() ? "; give a time as t=..." : "");
      if (position->kind != Kind::number || !std::isfinite(position->value))
        fail("a probe's position must be numbers");
      if (std::isfinite(extent.box.low[k])) fail(in_quotes(axes_[k]), " is given twice");
      extent.box.low[k] = extent.box.high[k] = position->value;
    }
    for (std::size_t k = 0; k < axes_.size() && field->is_field; ++k) {
      if (extent.box.extent(k) != 0) fail("a probe needs one number for each of ", listed(axes_));
    }
    if (field->has_normals || extent.on_boundary || extent.region ||
        (!field->is_field && limits_space(extent)))
      fail("a probe reads a field at a point, and knows no boundary");
    if (extent.times && (*extent.times)[0] != (*extent.times)[1])
      fail("a probe takes one time; for several, write such as max(probe(...), t=0..1)");
    return over_times(at_point(field, extent), {.extent = extent});
  }

  /// `how` has the statistic and the times.
  static Node over_times(Node node, Formula how) {
    if (!how.extent.times && how.kind != Kind::in_time) return node;
    const bool is_instant = how.extent.times && (*how.extent.times)[0] == (*how.extent.times)[1];
    how.kind = is_instant && !how.gives_place ? Kind::at_time : Kind::in_time;
    how.parts = {std::move(node)};
    return made(std::move(how));
  }

  [[nodiscard]] Node statistic(std::size_t place, std::span<const Syntax* const> arguments,
                               Extent extent) const {
    const bool gives_place = place > 4;
    if (arguments.size() > (gives_place ? 2 : 1))
      fail(kStatistics[place], " takes one formula, and then ranges such as x=0..2");
    const Node field = arguments.empty() ? only_channel() : operand(*arguments[0]);
    const Node axis = arguments.size() == 2 ? compile(*arguments[1], true) : nullptr;
    Formula how{.statistic = static_cast<Statistic>(gives_place ? place - 3 : place),
                .gives_place = gives_place};
    how.extent.times = extent.times;
    if (!field->is_field && (field->is_timed || info_.grid.nodes() == 1)) {
      if (limits_space(extent) || (axis && axis->kind != Kind::time))
        fail("a number that is no field has only a time, and no place");
      if (!field->is_timed && gives_place) fail("a single number has no place");
      how.kind = Kind::in_time;
      return field->is_timed ? over_times(field, how) : field;
    }
    const bool asks_time = axis && axis->kind == Kind::time;
    if (gives_place && !asks_time && (axis ? axis->kind != Kind::position : axes_.size() > 1))
      fail("name the axis of the place, as in ", kStatistics[place], "(T, ", axes_[0], ")");
    if (gives_place && !asks_time && extent.times && (*extent.times)[0] != (*extent.times)[1])
      fail("the place of an extreme takes one time");
    if (how.statistic == Statistic::integral) require_half_plane(info_.grid, extent);
    // A shell faces one way by itself.
    const Cells& cells = info_.grid.cells;
    const bool is_shell = !cells.empty() && cell_dimensions(cells) < info_.grid.dimensions();
    const bool has_sides =
        extent.on_boundary || (extent.region && !info_.grid.regions[*extent.region].sides.empty());
    if (field->has_normals && (is_shell ? has_sides || cell_dimensions(cells) + 1 < axes_.size()
                                        : extent.region && !has_sides))
      fail("only the faces of a solid or of a shell, and the edges of a plane, have a normal");
    extent.on_boundary |= field->has_normals && !is_shell && !extent.region;
    const Node inner = made({.kind = Kind::in_space,
                             .index = axis ? axis->index : 0,
                             .statistic = how.statistic,
                             .gives_place = gives_place && !asks_time,
                             .extent = extent,
                             .parts = {field}});
    how.gives_place = asks_time;
    if (asks_time) how.kind = Kind::in_time;
    return over_times(inner, how);
  }

  const ModelInfo& info_;
  const std::map<std::string, Node>& defined_;
  Names channels_, axes_;
};

bool add_linear(const Formula& formula, double factor, const ModelInfo& info, LinearQuantity& sum) {
  const auto add = [&](std::size_t k, double gain) {
    return add_linear(*formula.parts[k], factor * gain, info, sum);
  };
  const auto is_number = [&](std::size_t k) { return formula.parts[k]->kind == Kind::number; };
  if (formula.kind == Kind::number) return sum.constant += factor * formula.value, true;
  if (std::optional<QuantityTerm> term = formula.as_term(info); term && !formula.gives_place) {
    term->factor = factor;
    return sum.terms.push_back(*term), true;
  }
  if (formula.name == "+" || formula.name == "-") {
    const std::size_t last = formula.parts.size() - 1;
    return (last == 0 || add(0, 1)) && add(last, formula.name == "-" ? -1 : 1);
  }
  if (formula.name == "*" && is_number(0)) return add(1, formula.parts[0]->value);
  if ((formula.name == "*" || formula.name == "/") && is_number(1))
    return add(0, formula.function(1, formula.parts[1]->value));
  return false;
}

}  // namespace

std::optional<QuantityTerm> Formula::as_term(const ModelInfo& info) const {
  if (kind != Kind::in_space || parts[0]->kind != Kind::channel || extent.on_boundary ||
      extent.region)
    return {};
  const Names channels = FieldSpace{info}.names();
  return QuantityTerm{1, statistic, channels.empty() ? "" : channels[parts[0]->index], extent.box,
                      gives_place ? std::optional(index) : std::nullopt};
}

std::optional<LinearQuantity> as_linear(const Formula& formula, const ModelInfo& info) {
  LinearQuantity sum;
  return add_linear(formula, 1, info, sum) ? std::optional(sum) : std::nullopt;
}

FormulaReader::Named FormulaReader::read(const std::string& text) {
  Named result{text, nullptr};
  naming_quantity(text, [&] {
    Names known = FieldSpace{info_}.names();
    for (const InputInfo& input : info_.inputs) known.push_back(input.name);
    const std::vector<Syntax> all = parse_formulas(text, known);
    for (const Syntax& syntax : all) {
      const bool defines = syntax.kind == Syntax::Kind::definition;
      if (!defines && &syntax != &all.back())
        fail("only a definition, such as a = max(T), may come before a semicolon");
      result = {defines ? syntax.text : text,
                Compiler(info_, defined_).compile(defines ? syntax.parts[0] : syntax, false)};
      if (defines && (std::count(known.begin(), known.end(), syntax.text) > 0 ||
                      !defined_.emplace(syntax.text, result.formula).second))
        fail("the name ", in_quotes(syntax.text), " is taken");
      // "rise [K]" may be called "rise".
      if (const std::size_t unit = syntax.text.find('['); defines && unit != std::string::npos)
        defined_.emplace(trimmed(syntax.text.substr(0, unit)), result.formula);
    }
  });
  return result;
}

}  // namespace ifc
