#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/tecplot/tecplot_file.hpp"
#include "formats/tecplot/words.hpp"
#include "formats/tecplot/zone_header.hpp"
#include "ifc/limits.hpp"
#include "space/boundary.hpp"

namespace ifc::formats::tecplot {
namespace {

std::optional<double> fortran_number(std::string_view word) {
  if (word.empty()) return std::nullopt;
  if (const auto value = parse_number(word)) return value;
  // An exponent of three digits takes the place of the E.
  const std::size_t sign = word.find_last_of("+-");
  if (sign == word.npos || sign == 0 || sign + 4 != word.size() || word.find('.') == word.npos)
    return std::nullopt;
  return parse_number(std::string(word).insert(sign, "e"));
}

/// The numbers between a zone's header and the next record.
struct ZoneNumbers {
  std::vector<double> values;
  std::vector<bool> starts_line;

  /// Whether each of the first nodes has lines of its own.
  [[nodiscard]] bool look_like_points(std::size_t nodes, std::size_t width) const {
    const auto end = starts_line.begin() + static_cast<std::ptrdiff_t>(nodes * width);
    for (std::size_t node = 1; node < nodes; ++node) {
      if (!starts_line[node * width]) return false;
    }
    return width > 1 && std::find(starts_line.begin() + 1, end, false) != end;
  }
};

class RecordReader {
 public:
  RecordReader(std::string_view text, const std::string& source)
      : words_(text),
        source_(source),
        room_(kValuesPerByte * static_cast<double>(text.size() + 4096)) {}

  std::optional<File> read() && {
    if (!at_record()) return std::nullopt;
    while (!words_.done()) {
      const std::string record = lowercase(words_.word());
      // Some writers leave out the word ZONE, or its whole header.
      if (record == "zone" || at_number() ||
          (!file_.variables.empty() && !at_record() && words_.is_key())) {
        if (file_.variables.empty()) return std::nullopt;
        read_zone();
      } else if (!at_record()) {
        if (!file_.variables.empty()) fail_at_word();
        words_.advance();
      } else {
        words_.advance();
        read_record(record);
      }
    }
    if (file_.variables.empty()) return std::nullopt;
    if (file_.zones.empty()) fail(source_, " has a Tecplot header but no values");
    return std::move(file_);
  }

 private:
  /// Repeat counts and sharing let a few bytes ask for any amount of memory.
  static constexpr double kValuesPerByte = 16;

  [[nodiscard]] bool at_number() const {
    return fortran_number(words_.word().substr(words_.word().find('*') + 1)).has_value();
  }

  [[nodiscard]] bool at_record() const {
    const std::string word = lowercase(words_.word().substr(0, 16));
    if (is_one_of(word, {"title", "variables", "filetype"})) return words_.is_key();
    return is_one_of(word,
                     {"zone", "text", "geometry", "customlabels", "datasetauxdata", "varauxdata"});
  }

  [[noreturn]] void fail_at_word() const {
    fail(source_, ", line ", words_.line(), ": ", in_quotes(words_.word()),
         " is not a number, nor a Tecplot record. Correct it");
  }

  void make_room(double values) {
    if ((room_ -= values) >= 0) return;
    fail(source_, " repeats or shares more than ", kValuesPerByte,
         " values for each of its bytes: write them out");
  }

  /// From the equals sign on.
  std::string take_value() {
    words_.advance();
    return words_.take();
  }

  void read_record(const std::string& record) {
    if (record == "variables") return read_variables();
    if (record == "title" || record == "filetype") {
      const std::string value = lowercase(take_value());
      if (record == "filetype") lacks_cells_ = value == "solution";
      return;
    }
    // Texts, geometries and labels only adorn a plot. Auxiliary data is one name and its value.
    while (!words_.done() && !at_record()) {
      if (words_.word() != "=") {
        words_.advance();
        continue;
      }
      take_value();
      if (record.ends_with("auxdata")) return;
    }
  }

  void read_variables() {
    words_.advance();
    Names names;
    while (!words_.done() && !at_record() && !at_number() && !words_.is_key()) {
      const bool is_unit = !names.empty() && words_.word().find_first_of("([") == 0;
      const std::string name = printable(trimmed(words_.take()));
      if (is_unit) {
        names.back() += " " + name;
      } else {
        names.push_back(name);
      }
    }
    if (!file_.variables.empty() && names != file_.variables)
      fail(source_, " has two different lists of VARIABLES: write one Tecplot file for each");
    if (names.size() > 2 * limits::kChannels)
      fail(source_, " is past the limit of ", limits::kChannels, " channels");
    file_.variables = std::move(names);
  }

  Settings read_settings() {
    Settings settings;
    if (lowercase(words_.word()) == "zone") words_.advance();
    while (!words_.done() && !at_number() && !at_record()) {
      const bool is_auxiliary = lowercase(words_.word()) == "auxdata";
      if (is_auxiliary) words_.advance();
      if (!words_.is_key()) {
        // The rest of a title without quotes.
        if (words_.starts_line()) fail_at_word();
        words_.advance();
        continue;
      }
      const std::string key = lowercase(words_.take());
      const std::string value = take_value();
      if (!is_auxiliary) settings[key] = key == "t" ? value : lowercase(value);
    }
    return settings;
  }

  ZoneNumbers read_numbers() {
    ZoneNumbers numbers;
    for (; !words_.done(); words_.advance()) {
      const std::string_view word = words_.word();
      std::optional<double> value = fortran_number(word);
      if (const std::size_t star = value ? word.npos : word.find('*'); star != word.npos) {
        value = fortran_number(word.substr(star + 1));
        const double count = parse_plain_number(word.substr(0, star)).value_or(0);
        if (!value || count < 1 || count != std::floor(count)) fail_at_word();
        make_room(count);
        numbers.values.insert(numbers.values.end(), static_cast<std::size_t>(count) - 1, *value);
      }
      if (!value) break;
      numbers.starts_line.push_back(words_.starts_line());
      numbers.values.push_back(*value);
      if (numbers.starts_line.size() < numbers.values.size())
        numbers.starts_line.resize(numbers.values.size());
    }
    if (!words_.done() && !at_record()) fail_at_word();
    return numbers;
  }

  void read_zone() {
    Settings settings = read_settings();
    Zone zone{trimmed(settings["t"]).empty() ? message(file_.zones.size() + 1)
                                             : in_quotes(settings["t"])};
    const std::string place = message(source_, ", Tecplot zone ", zone.name, ",");
    ZoneHeader header(settings, file_.variables.size(), file_.zones.size(), place);
    const ZoneNumbers numbers = read_numbers();
    const std::size_t used = take_variables(header, numbers, place, zone);
    take_cells(header, std::span(numbers.values).subspan(used), place, zone);
    zone.time = header.time;
    file_.zones.push_back(std::move(zone));
  }

  /// Fills in the shared variables, and returns those whose values the zone must give.
  Shape share_variables(const ZoneHeader& header, const std::string& place, Zone& zone) const {
    Shape own;
    for (std::size_t v = 0; v < file_.variables.size(); ++v) {
      Variable& variable = zone.variables.emplace_back(Variable{{}, header.at_cells[v]});
      const std::optional<std::size_t> owner = header.shared_from[v];
      if (!owner) {
        if (!header.is_passive[v]) own.push_back(v);
        continue;
      }
      variable = file_.zones[*owner].variables[v];
      if (variable.values &&
          variable.values->size() != (variable.at_cells ? header.cells : header.nodes)) {
        fail(place, " shares ", in_quotes(file_.variables[v]), " with a zone of another size");
      }
    }
    return own;
  }

  /// Returns how many numbers they took.
  std::size_t take_variables(ZoneHeader& header, const ZoneNumbers& numbers,
                             const std::string& place, Zone& zone) {
    const Shape own = share_variables(header, place, zone);
    const std::size_t given = numbers.values.size();
    const std::size_t at_cells =
        std::count_if(own.begin(), own.end(), [&](std::size_t v) { return header.at_cells[v]; });
    if (header.nodes == 0 && at_cells == 0 && !own.empty()) {
      header.nodes = given / own.size();
      header.lengths = {header.nodes};
    }
    const std::uint64_t needed = std::uint64_t{header.nodes} * (own.size() - at_cells) +
                                 std::uint64_t{header.cells} * at_cells;
    if (header.nodes == 0 || needed > given) fail_count(place, given);
    zone.nodes = header.nodes;
    const bool has_new_nodes =
        own.size() > at_cells || file_.zones.empty() || !zone.has_nodes_of(file_.zones.back());
    make_room(static_cast<double>(has_new_nodes ? zone.nodes : 1) *
              static_cast<double>(zone.variables.size()));
    if (at_cells > 0 && header.by_point.value_or(false))
      fail(place, " has cell-centred variables, which need DATAPACKING=BLOCK");
    if (!header.by_point && at_cells == 0 && own.size() > 1 && header.nodes > 1) {
      // The guide's default is BLOCK, but it was POINT when many writers were made.
      header.by_point = numbers.look_like_points(header.nodes, own.size());
      file_.assumed = message("took its packing for ", *header.by_point ? "POINT" : "BLOCK",
                              " by its lines (DATAPACKING states it)");
    }

    const bool by_point = header.by_point.value_or(false);
    const std::size_t stride = by_point ? own.size() : 1;
    std::size_t first = 0;
    for (const std::size_t v : own) {
      std::vector<double> values(header.at_cells[v] ? header.cells : header.nodes);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = numbers.values[first + i * stride];
      first += by_point ? 1 : values.size();
      zone.variables[v].values = std::make_shared<std::vector<double>>(std::move(values));
    }
    return static_cast<std::size_t>(needed);
  }

  [[noreturn]] void fail_count(const std::string& place, std::size_t given) const {
    fail(place, " has numbers that do not fit its header, with its ", file_.variables.size(),
         " variables: ", given, " are left for values or elements. Is the file cut short?");
  }

  void take_cells(ZoneHeader& header, std::span<const double> numbers, const std::string& place,
                  Zone& zone) {
    const bool lists_elements =
        !header.is_ordered && !header.cells_shared_from && !lacks_cells_ && header.cells > 0;
    if (lists_elements && header.corners == 0) guess_elements(header, numbers.size(), place);
    const std::size_t needed = lists_elements ? header.cells * header.corners : 0;
    if (needed > numbers.size() || (needed < numbers.size() && !header.has_face_neighbours))
      fail_count(place, numbers.size());

    const bool has_cell_values = std::any_of(zone.variables.begin(), zone.variables.end(),
                                             [](const Variable& own) { return own.at_cells; });
    if (lists_elements) {
      zone.cells = std::make_shared<Cells>(elements(header, numbers.first(needed), place));
    } else if (header.is_ordered) {
      // Along I alone, the points may be in any order.
      if (header.dimensions > 1 || has_cell_values) {
        make_room(static_cast<double>(header.nodes));
        zone.cells = std::make_shared<Cells>(lattice_cells(Grid{header.lengths}));
      }
    } else if (header.cells_shared_from) {
      const Zone& owner = file_.zones[*header.cells_shared_from];
      if (owner.nodes != zone.nodes) fail(place, " shares the cells of a zone of another size");
      make_room(static_cast<double>(owner.cells->size()));
      zone.cells = owner.cells;
    }
    if (has_cell_values && (zone.cells->empty() || zone.cells->size() != header.cells))
      fail(place, " has cell-centred variables but not their cells: write the grid with them");
  }

  static void guess_elements(ZoneHeader& header, std::size_t numbers, const std::string& place) {
    header.corners = numbers / header.cells;
    header.dimensions = header.corners == 8 ? 3 : header.corners - 1;
    if (header.corners == 2 || header.corners == 3 || header.corners == 8) return;
    fail(place, " does not say what its elements are: add a ZONETYPE, such as FEQUADRILATERAL");
  }

  static Cells elements(const ZoneHeader& header, std::span<const double> numbers,
                        const std::string& place) {
    Cells cells;
    std::vector<std::uint32_t> nodes;
    for (const double number : numbers) {
      if (!(number >= 1 && number <= static_cast<double>(header.nodes) &&
            number == std::floor(number))) {
        fail(place, " has the node ", number, " in element ", cells.size() + 1,
             ", but its nodes run from 1 to ", header.nodes);
      }
      nodes.push_back(static_cast<std::uint32_t>(number) - 1);
      if (nodes.size() < header.corners) continue;
      add_element(cells, header.dimensions, nodes);
      nodes.clear();
    }
    return cells;
  }

  Words words_;
  const std::string& source_;
  double room_;
  bool lacks_cells_ = false;
  File file_;
};

}  // namespace

std::optional<File> read_file(std::string_view text, const std::string& source) {
  return RecordReader(text, source).read();
}

}  // namespace ifc::formats::tecplot
