#include <algorithm>
#include <cctype>
#include <map>

#include "base/message.hpp"
#include "formats/exports/run_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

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

}  // namespace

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

}  // namespace ifc::formats
