#include "formats/tecplot/zone_header.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats::tecplot {
namespace {

struct ElementKind {
  std::string_view name;
  std::size_t corners;
  std::size_t dimensions;
};

constexpr auto kElementKinds = std::to_array<ElementKind>({{"lineseg", 2, 1},
                                                           {"triangle", 3, 2},
                                                           {"quadrilateral", 4, 2},
                                                           {"tetrahedron", 4, 3},
                                                           {"brick", 8, 3}});

/// Some variables, and what is said of them after an equals sign.
struct VariableSet {
  Shape variables;
  std::string_view value;
};

class SettingsReader {
 public:
  SettingsReader(const Settings& settings, std::size_t variables, const std::string& place)
      : settings_(settings), variables_(variables), place_(place) {}

  /// The value of the first of these that is set.
  [[nodiscard]] std::string_view text(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (const auto found = settings_.find(key); found != settings_.end()) return found->second;
    }
    return {};
  }

  [[nodiscard]] std::size_t whole(std::string_view word, std::size_t least,
                                  std::size_t most) const {
    const double value = parse_number(word).value_or(NAN);
    if (!(value == std::floor(value) && value >= static_cast<double>(least) &&
          value <= static_cast<double>(most))) {
      fail(place_, " has ", in_quotes(word), " in its header, in place of a whole number from ",
           least, " to ", most);
    }
    return static_cast<std::size_t>(value);
  }

  [[nodiscard]] std::size_t count(std::initializer_list<const char*> keys) const {
    return text(keys).empty() ? 0 : whole(text(keys), 0, limits::kFieldValues);
  }

  /// From "([1-3,5]=2, [4])". Words outside brackets stand for the variables in turn.
  [[nodiscard]] std::vector<VariableSet> sets(const char* key) const {
    constexpr std::string_view kGaps = "(), \t\r\n";
    std::vector<VariableSet> all;
    for (std::string_view rest = text({key});;) {
      rest.remove_prefix(std::min(rest.find_first_not_of(kGaps), rest.size()));
      if (rest.empty()) return all;
      VariableSet& set = all.emplace_back();
      if (rest.starts_with('[')) {
        const std::size_t close = std::min(rest.find(']'), rest.size());
        set.variables = ranges(rest.substr(1, close - 1));
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n", close + 1), rest.size()));
        if (!rest.starts_with('=')) continue;
        rest.remove_prefix(std::min(rest.find_first_not_of("= \t\r\n"), rest.size()));
      } else {
        set.variables = {all.size() - 1};
      }
      set.value = rest.substr(0, rest.find_first_of(kGaps));
      rest.remove_prefix(set.value.size());
    }
  }

  [[nodiscard]] Shape ranges(std::string_view list) const {
    Shape variables;
    for (std::string_view range : split(list, "()[],")) {
      if (std::string_view rest = range; take_word(rest).empty()) continue;
      std::string_view first = range.substr(0, range.find('-'));
      std::string_view last = range.substr(range.find('-') + 1);
      const std::size_t end = whole(take_word(last), 1, variables_);
      for (std::size_t i = whole(take_word(first), 1, end); i <= end; ++i)
        variables.push_back(i - 1);
      if (variables.size() > variables_) fail(place_, " lists a variable twice in its header");
    }
    return variables;
  }

 private:
  const Settings& settings_;
  std::size_t variables_;
  const std::string& place_;
};

void read_topology(const SettingsReader& reader, const std::string& place, ZoneHeader& header) {
  std::string_view type = reader.text({"zonetype", "et"});
  header.is_ordered =
      type.empty() ? !reader.text({"f"}).starts_with("fe") && reader.text({"e", "elements"}).empty()
                   : type == "ordered";
  if (header.is_ordered) {
    header.cells = 1;
    for (const std::size_t length :
         {reader.count({"k"}), reader.count({"j"}), reader.count({"i", "n", "nodes"})}) {
      header.lengths.push_back(std::max<std::size_t>(length, 1));
      header.dimensions += length > 1 ? 1 : 0;
      header.cells *= std::max<std::size_t>(length, 2) - 1;
      if (length > 0) header.nodes = element_count(header.lengths);
    }
    if (header.nodes <= limits::kFieldValues) return;
    fail(place, " is past the limit of ", limits::kFieldValues, " nodes");
  }
  header.nodes = reader.count({"nodes", "n", "i"});
  header.cells = reader.count({"elements", "e", "j"});
  if (header.nodes == 0) fail(place, " does not give the number of its NODES");
  if (type.empty()) return;
  skip_any(type, {"fe"});
  const auto* kind = std::find_if(kElementKinds.begin(), kElementKinds.end(),
                                  [&](const ElementKind& own) { return own.name == type; });
  if (kind == kElementKinds.end()) {
    fail(place, " is of the type ", in_quotes(reader.text({"zonetype", "et"})),
         ", which is not supported: write lines, triangles, quadrilaterals, tetrahedra or bricks");
  }
  header.corners = kind->corners;
  header.dimensions = kind->dimensions;
}

void read_sharing(const SettingsReader& reader, std::size_t earlier_zones, const std::string& place,
                  ZoneHeader& header) {
  const auto zone = [&](std::string_view number) {
    if (earlier_zones == 0) {
      fail(place, " shares values or cells with an earlier zone, but there is none");
    }
    return (number.empty() ? earlier_zones : reader.whole(number, 1, earlier_zones)) - 1;
  };
  for (const auto& [variables, number] : reader.sets("varsharelist")) {
    for (const std::size_t variable : variables) {
      if (variable < header.shared_from.size()) header.shared_from[variable] = zone(number);
    }
  }
  if (const std::string_view number = reader.text({"connectivitysharezone"}); !number.empty())
    header.cells_shared_from = zone(number);
  for (const VariableSet& duplicate : reader.sets("d")) {
    if (duplicate.value == "feconnect") {
      header.cells_shared_from = zone({});
      continue;
    }
    for (const std::size_t variable : reader.ranges(duplicate.value))
      header.shared_from[variable] = zone({});
  }
}

}  // namespace

ZoneHeader::ZoneHeader(const Settings& settings, std::size_t variables, std::size_t earlier_zones,
                       const std::string& place)
    : at_cells(variables), is_passive(variables), shared_from(variables) {
  const SettingsReader reader(settings, variables, place);
  if (settings.contains("nv")) fail(place, " orders its nodes by NV, which is not supported");
  read_topology(reader, place, *this);
  read_sharing(reader, earlier_zones, place, *this);
  for (const std::size_t variable : reader.ranges(reader.text({"passivevarlist"})))
    is_passive[variable] = true;
  for (const auto& [set, location] : reader.sets("varlocation")) {
    for (const std::size_t variable : set) {
      if (variable >= variables || !is_one_of(location, {"nodal", "cellcentered"}))
        fail(place, " has a VARLOCATION that is not NODAL or CELLCENTERED for its variables");
      at_cells[variable] = location == "cellcentered";
    }
  }
  if (const std::string_view packing = reader.text({"datapacking", "f"}); !packing.empty()) {
    if (!is_one_of(packing, {"point", "block", "fepoint", "feblock"}))
      fail(place, " has the packing ", in_quotes(packing), ", in place of POINT or BLOCK");
    by_point = packing.ends_with("point");
  }
  if (settings.contains("solutiontime")) time = parse_number(settings.at("solutiontime"));
  has_face_neighbours = reader.count({"faceneighborconnections"}) > 0;
}

}  // namespace ifc::formats::tecplot
