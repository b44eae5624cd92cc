#include "formats/exports/run_text.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "data/channel_groups.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/positions.hpp"
#include "formats/sheet.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {
namespace {

/// Words, quoted text, bracketed lists and equals signs, without the comments.
class TecplotWords {
 public:
  explicit TecplotWords(std::string_view text) : rest_(text) { advance(); }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] bool is_quoted() const { return is_quoted_; }
  [[nodiscard]] std::string_view word() const { return word_; }
  [[nodiscard]] bool is(std::string_view keyword) const {
    return !is_quoted_ && lowercase(word_) == keyword;
  }
  [[nodiscard]] bool is_number() const { return !is_quoted_ && formats::is_number(word_); }

  std::string_view take() {
    const std::string_view taken = word_;
    advance();
    return taken;
  }

 private:
  void advance() {
    skip_to(rest_.find_first_not_of(" \t\r\n,"));
    while (rest_.starts_with('#')) {
      skip_to(rest_.find_first_of("\r\n"));
      skip_to(rest_.find_first_not_of(" \t\r\n,"));
    }
    done_ = rest_.empty();
    is_quoted_ = rest_.starts_with('"');
    if (is_quoted_ || rest_.starts_with('(')) {
      const std::size_t close = std::min(rest_.find(is_quoted_ ? '"' : ')', 1), rest_.size());
      word_ = rest_.substr(1, close - 1);
      return skip_to(close + 1);
    }
    word_ = rest_.substr(0, std::max<std::size_t>(rest_.find_first_of(" \t\r\n,=\""), 1));
    skip_to(word_.size());
  }
  void skip_to(std::size_t place) { rest_.remove_prefix(std::min(place, rest_.size())); }

  std::string_view rest_, word_;
  bool is_quoted_ = false;
  bool done_ = false;
};

struct TecplotHeader {
  Names variables;
  std::map<std::string, std::string> settings;  ///< In lower case.

  [[nodiscard]] bool says(std::string_view word, std::initializer_list<const char*> keys) const {
    return std::any_of(keys.begin(), keys.end(), [&](const char* key) {
      const auto found = settings.find(key);
      return found != settings.end() && found->second.find(word) != std::string::npos;
    });
  }
  /// The first of these that is set, or else 0.
  [[nodiscard]] double size(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (settings.contains(key)) return std::max(0.0, parse_number(settings.at(key)).value_or(0));
    }
    return 0;
  }
};

TecplotHeader read_tecplot_header(TecplotWords& words) {
  TecplotHeader header;
  bool lists_variables = false;
  while (!words.done() && !words.is_number()) {
    const bool is_zone = words.is("zone");
    const bool is_record = is_zone || words.is("datasetauxdata") || words.is("varauxdata");
    const std::string_view word = words.take();
    if (words.is("=")) {
      words.take();
      lists_variables = lowercase(word) == "variables";
      if (!lists_variables) header.settings[lowercase(word)] = lowercase(words.take());
    } else if (is_record) {
      lists_variables = false;
      if (!is_zone && words.is_number()) words.take();
    } else if (lists_variables) {
      header.variables.push_back(printable(trimmed(word)));
    }
  }
  return header;
}

std::vector<double> read_tecplot_numbers(TecplotWords& words, const std::string& source) {
  std::vector<double> numbers;
  while (!words.done()) {
    if (words.is("zone"))
      fail(source, " has several Tecplot zones: write one, or convert them to .vtu in ParaView");
    const std::optional<double> value = parse_number(words.word());
    if (!value) fail(source, ": ", in_quotes(words.word()), " is not a number. Correct it");
    numbers.push_back(*value);
    words.take();
  }
  return numbers;
}

/// Gives nothing unless the text has Tecplot's header.
std::optional<RunArray> read_tecplot(std::string_view text, const std::string& source) {
  TecplotWords words(text);
  if (!words.is("title") && !words.is("variables") && !words.is("filetype")) return std::nullopt;
  const TecplotHeader header = read_tecplot_header(words);
  const std::size_t width = header.variables.size();
  if (width == 0) return std::nullopt;
  if (header.says("cellcentered", {"varlocation"})) {
    fail(source, " has cell-centred Tecplot variables: convert it with 'meshio convert ", source,
         " out.vtu'");
  }
  std::vector<double> numbers = read_tecplot_numbers(words, source);
  const double cells = header.size({"e", "elements"});
  double nodes = header.size({"n", "nodes"});
  if (nodes == 0)
    nodes =
        header.size({"i"}) * std::max(header.size({"j"}), 1.0) * std::max(header.size({"k"}), 1.0);
  const std::size_t max_rows = numbers.size() / width;
  const std::size_t rows = nodes > 0 && nodes <= static_cast<double>(max_rows)
                               ? static_cast<std::size_t>(nodes)
                               : max_rows;
  const std::size_t rest = numbers.size() - rows * width;
  if (rows == 0 || nodes > static_cast<double>(rows) ||
      (cells < 1
           ? rest > 0
           : cells > static_cast<double>(rest) || rest % static_cast<std::size_t>(cells) != 0)) {
    fail(source, " has ", numbers.size(), " numbers, which do not fit its Tecplot header of ",
         width, " variables");
  }

  RunArray run;
  if (cells >= 1) {
    std::vector<double> corners(numbers.end() - static_cast<std::ptrdiff_t>(rest), numbers.end());
    for (double& corner : corners) corner -= 1;
    const auto count = static_cast<std::size_t>(cells);
    run.cells = Array{{count, rest / count}, std::move(corners), {}, source};
  }
  numbers.resize(rows * width);
  const bool by_variable = header.says("block", {"f", "datapacking"});
  run.array = {by_variable ? Shape{width, rows} : Shape{rows, width},
               std::move(numbers),
               {},
               source,
               ArrayFormat::text};
  if (by_variable) move_axis(run.array, 1, 0);
  run.array.columns = header.variables;
  return run;
}

/// A time, then a number or a bracketed vector or tensor for each probe.
std::string probe_header(std::string_view row) {
  std::string header = "#Time";
  take_word(row);
  for (std::size_t probe = 0;; ++probe) {
    const std::string_view first = take_word(row);
    if (first.empty()) return header;
    std::size_t count = 1;
    for (auto word = first; first[0] == '(' && !word.empty() && !word.ends_with(')'); ++count) {
      word = take_word(row);
    }
    // OpenFOAM's own order.
    const Names axes =
        count == 6 ? Names{"xx", "xy", "zx", "yy", "yz", "zz"} : component_axes(count);
    if (axes.empty()) header += message(" probe", probe);
    for (const std::string& axis : axes) header += message(" probe", probe, "_", axis);
  }
}

/// Lines keep their numbers, for messages.
std::string from_openfoam(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, "\n");
  const auto is_row = [](std::string_view line) {
    return !trimmed(line).empty() && line[0] != '#';
  };
  const auto first = std::find_if(lines.begin(), lines.end(), is_row);
  std::string plain;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const bool heads_probes =
        line + 1 == first && first != lines.end() && text.starts_with("# Probe");
    std::string own = heads_probes ? probe_header(*first) : std::string(*line);
    std::replace_if(
        own.begin(), own.end(), [](char c) { return c == '(' || c == ')' || c == '\t'; }, ' ');
    plain += own + '\n';
  }
  return plain;
}

std::string from_fluent_plot(std::string_view text) {
  constexpr std::string_view kLabels = "(labels";
  std::string plain;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with(kLabels)) {
      std::string names(trimmed(line.substr(kLabels.size(), line.rfind(')') - kLabels.size())));
      if (const std::size_t gap = names.find("\" \""); gap != names.npos) names[gap + 1] = '\t';
      plain += names;
    } else if (!line.starts_with('(') && !line.starts_with(')')) {
      plain += line;
    }
    plain += '\n';
  }
  return plain;
}

bool has_bracketed_rows(std::string_view text) {
  if (!text.starts_with('#')) return false;
  for (const std::string_view line : split(text.substr(0, 1U << 16U), "\n")) {
    if (line.starts_with('#') || trimmed(line).empty()) continue;
    std::string_view rest = line;
    return is_number(take_word(rest)) && line.find('(') != line.npos &&
           line.find_first_of(",;#") == line.npos;
  }
  return false;
}

struct SolverFormat {
  std::string_view extensions;  ///< Each followed by a space.
  std::string_view mark;        ///< Text near the start of such a file, or nothing.
  std::string_view kind;
  std::string_view cure;
};

constexpr std::string_view kByMeshio = "convert it with 'meshio convert FILE out.vtu'";
constexpr std::string_view kByParaView =
    "convert it with pvpython -c \"from paraview.simple import *; "
    "SaveData('out.vtu', MergeBlocks(OpenDataFile('FILE')))\"";

constexpr auto kSolverFormats = std::to_array<SolverFormat>({
    {".foam ", "FoamFile", "part of an OpenFOAM case",
     "run 'foamToVTK -latestTime' in the case, and name the internal.vtu that it writes"},
    {".frd ", "    1C", "a CalculiX result", "convert it with 'ccx2paraview FILE vtu'"},
    {".msh ", "$MeshFormat", "a Gmsh or Fluent mesh", kByMeshio},
    {".xdmf .xmf .med .rmed .e .exo .ex2 .inp .bdf .nas .su2 .mesh .meshb .ply .stl .obj .h5m ", "",
     "a solver's own mesh or result", kByMeshio},
    {".pvtu .pvtp .pvti .pvtr .pvts .vtm .pvd ", "<VTKFile", "a list of other VTK files",
     kByParaView},
    {".cgns .case .encas .cas .vtkhdf .plt .szplt .pos ", "#!TDV", "a solver's own result",
     kByParaView},
    {".odb ", "", "an Abaqus database", "export the field with Report > Field Output, as CSV"},
    {".rst .rth ", "", "an Ansys result",
     "export it as text with the nodes' locations, or with PyAnsys's save_as_vtk"},
    {".mph ", "", "a COMSOL model", "export the field with Results > Export > Data, as .vtu"},
    {".op2 ", "", "a Nastran result", "convert it to .vtu with pyNastran's nastran_to_vtk"},
    {".h5 .hdf5 ", "\x89HDF", "an HDF5 file",
     "convert the .xdmf beside it with 'meshio convert', or save its arrays as .npy"},
});

/// Rewrites what OpenFOAM's probes and function objects, Fluent's XY plots and Abaqus's reports put
/// around their numbers as a plain header. Other text comes back as it is.
std::string to_plain_table(std::string text) {
  if (text.starts_with("# Probe 0") || has_bracketed_rows(text)) return from_openfoam(text);
  if (text.starts_with("(title")) return from_fluent_plot(text);
  if (std::string_view(text).substr(0, 400).find("Field Output Report") != text.npos) {
    text.erase(std::min(text.find("  Minimum  "), text.size()));
  }
  return text;
}

bool has_open_bracket(std::string_view name) {
  const auto count = [&](char letter) { return std::count(name.begin(), name.end(), letter); };
  return count('(') + count('[') > count(')') + count(']');
}

/// Joins the cells that the delimiter cut out of one name: a unit, or COMSOL's "@ a=1, b=2". With
/// `by_gaps`, so are words that only one space parts.
Names rejoined_names(const Row& row, char delimiter, bool by_gaps) {
  Names names;
  const char* last_end = nullptr;
  for (const std::string_view cell : row.cells) {
    bool continues = false;
    if (!names.empty()) {
      const std::string& name = names.back();
      const bool is_parameter = name.find('@') != name.npos && cell.find('@') == cell.npos &&
                                (cell.find('=') != cell.npos || name.ends_with('@'));
      const bool adjoins = by_gaps && cell.data() == last_end + 1 && *last_end == ' ';
      continues = has_open_bracket(name) || is_parameter ||
                  (delimiter == ' ' && (cell.find_first_of("([@") == 0 || adjoins));
    }
    if (continues) {
      names.back() += message(delimiter == ' ' ? " " : ", ", printable(cell));
    } else {
      names.push_back(printable(cell));
    }
    last_end = cell.data() + cell.size();
  }
  return names;
}

/// COMSOL ends each name with the run's parameters. Only those that tell the columns apart stay.
void drop_run_parameters(Names& names) {
  std::vector<Names> parameters(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t at = names[i].find(" @ ");
    if (at == names[i].npos) continue;
    for (const auto parameter : split(std::string_view(names[i]).substr(at + 3), ",;")) {
      if (!parameter.empty()) parameters[i].emplace_back(trimmed(parameter));
    }
    names[i].erase(at);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const char* separator = " @ ";
    for (const std::string& own : parameters[i]) {
      const auto shares = [&](const Names& other) {
        return other.empty() || std::count(other.begin(), other.end(), own) > 0;
      };
      if (std::all_of(parameters.begin(), parameters.end(), shares)) continue;
      names[i] += std::exchange(separator, ", ") + own;
    }
  }
}

/// The row's names, if there is one for each column and some are positions.
Names position_header(const Row& row, char delimiter, const Row& data) {
  const auto fits = [&](const Names& names) {
    // Columns of words may be empty in every row.
    return names.size() >= data.cells.size() && names.size() <= data.written &&
           std::none_of(names.begin(), names.end(), is_number) &&
           std::any_of(names.begin(), names.end(),
                       [](const auto& name) { return !axis_named(name).empty(); });
  };
  for (const bool by_gaps : {false, true}) {
    if (Names names = rejoined_names(row, delimiter, by_gaps); fits(names)) return names;
  }
  return {};
}

/// A row of units, of dashes, or of Abaqus's "@Loc 1".
bool may_stand_under(const Row& row, const Names& header) {
  if (row.comment || row.cells.size() != header.size()) return true;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (axis_named(header[column]).empty()) continue;
    const std::string_view cell = row.cells[column];
    if (cell.empty() || cell.find_first_of("[(-@") == 0 ||
        is_one_of(lowercase(cell), {"m", "mm", "cm", "km", "um", "µm", "nm", "in", "ft", "s", "ms",
                                    "sec", "min", "h"})) {
      return true;
    }
  }
  return false;
}

bool is_row_of_numbers(const Row& row) {
  return !row.comment && !row.cells[0].starts_with('@') &&
         std::any_of(row.cells.begin(), row.cells.end(), is_number);
}

RunArray read_rows(const Sheet& sheet, const Rows& body, Names header, const Row* units) {
  const std::size_t width = header.size();
  for (const Row* row : body) {
    if (row->cells.size() <= width && row->written >= body[0]->cells.size()) continue;
    fail(sheet.place(*row), " has ", row->written, row->written == 1 ? " value" : " values",
         ", but the header has ", width,
         ". Give every row the same number, and start any other line with #");
  }
  RunArray run{
      {.shape = {body.size(), width}, .source = sheet.source(), .format = ArrayFormat::text}};
  Shape numeric;
  for (std::size_t column = 0; column < width; ++column) {
    const auto has_number = [&](const Row* row) { return is_number(row->cell(column)); };
    const auto has_word = [&](const Row* row) {
      return !row->cell(column).empty() && !has_number(row);
    };
    const bool holds_words =
        std::none_of(body.begin(), body.end(), has_number) ||
        (may_be_label(header[column]) && std::any_of(body.begin(), body.end(), has_word));
    (holds_words ? run.word_columns : numeric).push_back(column);
    if (units != nullptr)
      run.units.emplace_back(unit_in(message("_[", printable(units->cell(column)), "]")));
  }
  const std::vector<double> numbers = read_numbers(sheet, body, numeric);
  std::vector<double> values(body.size() * width);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    values[i / numeric.size() * width + numeric[i % numeric.size()]] = numbers[i];
  }
  drop_run_parameters(header);
  run.array.columns = std::move(header);
  run.array.values = std::move(values);
  return run;
}

/// Gives nothing unless some line above the numbers names positions.
std::optional<RunArray> read_node_table(const Sheet& sheet) {
  constexpr std::size_t kMaxLinesAbove = 100;
  const std::vector<Row>& rows = sheet.rows();
  // A title may have numbers in it too, so each such line is tried as the first of the table.
  for (std::size_t first = 1; first < std::min(rows.size(), kMaxLinesAbove); ++first) {
    if (!is_row_of_numbers(rows[first]) || rows[first].cells.size() < 2) continue;
    for (std::size_t i = first; i-- > 0 && !is_row_of_numbers(rows[i]);) {
      Names header = position_header(rows[i], sheet.delimiter(), rows[first]);
      const auto stands_under = [&](const Row& row) { return may_stand_under(row, header); };
      if (header.empty() || !std::all_of(&rows[i + 1], &rows[first], stands_under)) continue;
      const Row& next = rows[i + 1];
      const bool has_units =
          i + 1 < first && next.cells.size() == header.size() && !next.cells[0].starts_with("--");
      return read_rows(sheet, body_rows(sheet, first), std::move(header),
                       has_units ? &next : nullptr);
    }
  }
  return std::nullopt;
}

}  // namespace

void refuse_solver_format(const std::string& path, std::string_view start) {
  const std::string extension =
      lowercase(path.substr(std::min(path.rfind('.'), path.size()))) + ' ';
  for (const bool by_name : {true, false}) {
    for (const auto& [extensions, mark, kind, cure] : kSolverFormats) {
      const bool fits = by_name
                            ? extension.size() > 2 && extensions.find(extension) != extensions.npos
                            : !mark.empty() && start.find(mark) != start.npos;
      if (!fits) continue;
      std::string command(cure);
      if (const std::size_t at = command.find("FILE"); at != command.npos)
        command.replace(at, 4, path);
      fail(path, " is ", kind, ", which is not read directly: ", command);
    }
  }
}

RunArray read_run_text(std::string text, const std::string& source) {
  if (auto run = read_tecplot(text, source)) return *std::move(run);
  const Sheet sheet(to_plain_table(std::move(text)), source);
  if (auto run = read_node_table(sheet)) return *std::move(run);
  return {read_table(sheet)};
}

}  // namespace ifc::formats
