#include "formats/exports/openfoam.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/channel_groups.hpp"
#include "formats/arrays.hpp"
#include "formats/numbers.hpp"

namespace ifc::formats {
namespace {

Names words_between(std::string_view text, std::string_view gaps) {
  Names words;
  for (const std::string_view word : split(text, gaps)) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

/// Whether a row is a number and then, among others, numbers in brackets.
bool has_bracketed_numbers(std::string_view row) {
  const std::size_t open = row.find_first_of("(#");
  if (open == row.npos || row[open] != '(' || !is_number(take_word(row))) return false;
  const std::string_view before = row.substr(0, row.find('('));
  const Names inside =
      words_between(row.substr(before.size(), row.find(')') - before.size()), "( \t");
  return before.find_first_of(",;") == before.npos && inside.size() > 1 &&
         std::all_of(inside.begin(), inside.end(), is_number);
}

/// How many numbers each scalar, vector or tensor in the row has.
Shape value_sizes(std::string_view row) {
  Shape sizes;
  for (std::size_t start = 0; start < row.size();) {
    const std::size_t end = std::min(row.find_first_of("()", start), row.size());
    const std::size_t count = words_between(row.substr(start, end - start), " \t,").size();
    if (start > 0 && row[start - 1] == '(' && row.substr(end).starts_with(')')) {
      sizes.push_back(count);
    } else {
      sizes.insert(sizes.end(), count, 1);
    }
    start = end + 1;
  }
  return sizes;
}

struct Heading {
  std::string name;
  std::string if_scalar;  ///< "areaAverage(p)" keeps the name that it has in a file of scalars.
};

/// "forces(pressure viscous)" is two headings, and so is "(total_x total_y)".
std::vector<Heading> headings_in(std::string_view line) {
  constexpr std::string_view kGaps = "# \t,";
  std::vector<Heading> headings;
  std::string prefix;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(kGaps), line.size()));
    if (line.empty()) return headings;
    const std::size_t end = std::min(line.find_first_of(" \t,(["), line.size());
    const std::string stem = std::exchange(prefix, "") + std::string(line.substr(0, end));
    line.remove_prefix(end);
    if (line.find_first_of("([") != 0) {
      // The oldest versions write "local forces(...)".
      if (stem == "local") {
        prefix = "local_";
      } else {
        headings.push_back({stem, stem});
      }
      continue;
    }
    const std::string_view list = line.substr(0, line.find_first_of(")]"));
    line.remove_prefix(std::min(line.find_first_not_of(")]", list.size()), line.size()));
    const Names parts = words_between(list, "([ \t,");
    for (const std::string& part : parts) {
      const std::string name = stem.empty() ? part : message(stem, "_", part);
      headings.push_back(
          {name, parts.size() > 1 || stem.empty() ? name : message(stem, "(", part, ")")});
    }
  }
}

std::string plain_header(std::vector<Heading> headings, const Shape& sizes, bool of_probes) {
  std::string header = "#";
  std::size_t numbers = 0;
  for (const std::size_t size : sizes) numbers += size;
  if (!of_probes && headings.size() == numbers) {
    for (const Heading& heading : headings) header += " " + heading.if_scalar;
    return header;
  }
  if (of_probes || headings.size() != sizes.size()) {
    headings = {{"Time", "Time"}};
    for (std::size_t i = 0; i + 1 < sizes.size(); ++i) {
      const std::string name = message(of_probes ? "probe" : "value", i);
      headings.push_back({name, name});
    }
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    // OpenFOAM's own order.
    Names axes =
        sizes[i] == 6 ? Names{"xx", "xy", "zx", "yy", "yz", "zz"} : component_axes(sizes[i]);
    while (sizes[i] > 1 && axes.size() < sizes[i]) axes.push_back(message(axes.size()));
    if (sizes[i] == 1) header += " " + headings[i].if_scalar;
    for (const std::string& axis : axes) header += message(" ", headings[i].name, "_", axis);
  }
  return header;
}

}  // namespace

std::optional<std::string> from_openfoam(std::string_view text) {
  std::string_view header, row;
  for (std::string_view rest = text; row.empty() && !rest.empty();) {
    const std::string_view whole = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(whole.size() + 1, rest.size()));
    const std::string_view line = trimmed(whole);
    if (!line.starts_with('#')) {
      row = line;
    } else if (line.size() > 1 || header.empty()) {
      header = line;
    }
  }
  const bool of_probes = text.starts_with("# Probe 0");
  if (header.empty() || row.empty() || !(of_probes || has_bracketed_numbers(row)))
    return std::nullopt;

  std::string plain(text.substr(0, header.data() - text.data()));
  plain += plain_header(headings_in(header), value_sizes(row), of_probes);
  plain.append(std::count(header.data(), row.data(), '\n'), '\n');
  if (!plain.ends_with('\n')) plain += '\n';
  char last = ' ';
  for (const char letter : text.substr(row.data() - text.data())) {
    const bool is_gap =
        letter == '(' || letter == ')' || letter == '\t' || (letter == ',' && last == ')');
    plain += is_gap ? ' ' : letter;
    last = letter;
  }
  return plain;
}

}  // namespace ifc::formats
