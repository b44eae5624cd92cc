#include <algorithm>
#include <charconv>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats::vtk {
namespace {

constexpr NumberType kLegacyIndex{NumberType::Kind::whole, 4};

/// Decodes %20 and its like.
std::string legacy_name(std::string_view word) {
  std::string name;
  for (std::size_t i = 0; i < word.size(); ++i) {
    unsigned char byte = word[i];
    if (byte == '%' && i + 2 < word.size() &&
        std::from_chars(&word[i + 1], &word[i + 1] + 2, byte, 16).ec == std::errc()) {
      i += 2;
    }
    name += static_cast<char>(byte);
  }
  return printable(name);
}

/// This format lists a polyhedron's faces, each after its size, where the other lists its points.
void list_polyhedra_points(Cells& cells) {
  if (std::count(cells.types.begin(), cells.types.end(), kPolyhedron) == 0) return;
  Cells listed;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto stream = cells.nodes_of(cell);
    if (cells.types[cell] != kPolyhedron) {
      listed.add(cells.types[cell], stream);
      continue;
    }
    std::vector<std::uint32_t> points;
    for (std::uint64_t i = 1, next_face = 1; i < stream.size(); ++i) {
      if (i == next_face) {
        next_face += 1 + std::uint64_t{stream[i]};
      } else {
        points.push_back(stream[i]);
      }
    }
    std::sort(points.begin(), points.end());
    points.erase(std::unique(points.begin(), points.end()), points.end());
    listed.add(kPolyhedron, points);
  }
  cells = std::move(listed);
}

class LegacyReader {
 public:
  LegacyReader(std::string_view text, const std::string& path) : rest_(text), file_{path} {}

  File read() && {
    take_line();
    take_line();
    is_binary_ = lowercase(take_word(rest_)) == "binary";
    while (!(section_ = lowercase(take_word(rest_))).empty()) {
      if (section_ == "metadata") {
        for (take_line(); !trimmed(take_line()).empty();) continue;
        continue;
      }
      line_ = take_line();
      if (!read_geometry() && !read_attribute()) fail_damaged("is no part of the format");
    }
    for (std::size_t k = 0; k < kPolyDataTypes.size(); ++k) {
      poly_data_[k].types.assign(poly_data_[k].ends.size(), kPolyDataTypes[k]);
      append_cells(file_.cells, std::move(poly_data_[k]), 0, file_.source);
    }
    append_cells(file_.cells, std::move(cells_), 0, file_.source);
    list_polyhedra_points(file_.cells);
    check_sizes();
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail_damaged(const char* cause) const {
    fail(file_.source, " is cut short or damaged: ", in_quotes(section_), " ", cause,
         ". Write it again");
  }

  std::string_view take_line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  /// Moves to the next line if it starts with this word.
  bool take_heading(std::string_view word) {
    std::string_view ahead = rest_;
    if (lowercase(take_word(ahead).substr(0, 32)) != word) return false;
    rest_ = ahead;
    line_ = take_line();
    return true;
  }

  std::size_t count(std::size_t most = limits::kFieldValues) {
    const double value = parse_plain_number(take_word(line_)).value_or(-1);
    if (!(value >= 0)) fail_damaged("lacks its size");
    if (value > static_cast<double>(most)) {
      fail(file_.source, " has ", value, " items in ", in_quotes(section_), ", past the limit of ",
           most);
    }
    return static_cast<std::size_t>(value);
  }

  NumberType type() {
    const auto named = NumberType::named(take_word(line_));
    if (!named) fail_damaged("has a type that is not a number's");
    return *named;
  }

  Position triple() {
    const auto values = from_text<double>(line_, 3);
    if (!values) fail_damaged("lacks its three numbers");
    return position_in(*values, 3, 0);
  }

  template <class Number>
  std::vector<Number> numbers(std::uint64_t size, NumberType stored) {
    if (size * (is_binary_ ? stored.size : 1) <= rest_.size()) {
      const auto items = static_cast<std::size_t>(size);
      if (is_binary_) {
        const std::string_view bytes = rest_.substr(0, items * stored.size);
        rest_.remove_prefix(bytes.size());
        auto values = with_room_for<std::vector<Number>>(items);
        append_stored(values, std::as_bytes(std::span(bytes)), stored, true);
        return values;
      }
      if (auto values = from_text<Number>(rest_, items)) return *std::move(values);
    }
    fail_damaged("has too few numbers");
  }

  void read_cells(Cells& cells) {
    const std::size_t rows = count();
    const std::size_t size = count(UINT32_MAX);
    if (take_heading("offsets")) {
      cells.ends = numbers<std::uint32_t>(rows, type());
      if (!cells.ends.empty()) cells.ends.erase(cells.ends.begin());
      if (!take_heading("connectivity")) fail_damaged("lacks its connectivity");
      cells.nodes = numbers<std::uint32_t>(size, type());
      return;
    }
    // Each cell's numbers follow their count.
    cells.nodes = numbers<std::uint32_t>(size, kLegacyIndex);
    cells.ends.clear();
    std::uint32_t kept = 0;
    for (std::size_t at = 0; at < size;) {
      const std::size_t own = cells.nodes[at++];
      if (own > size - at) fail_damaged("has a cell that runs past its end");
      for (std::size_t i = 0; i < own; ++i) cells.nodes[kept++] = cells.nodes[at++];
      cells.ends.push_back(kept);
    }
    cells.nodes.resize(kept);
  }

  bool read_geometry() {
    constexpr std::array<std::string_view, 4> kPolyData{"vertices", "lines", "polygons",
                                                        "triangle_strips"};
    const auto* poly = std::find(kPolyData.begin(), kPolyData.end(), section_);
    if (poly != kPolyData.end() || section_ == "cells") {
      read_cells(poly == kPolyData.end() ? cells_ : poly_data_[poly - kPolyData.begin()]);
    } else if (section_ == "cell_types") {
      for (const auto type : numbers<std::uint32_t>(count(), kLegacyIndex))
        cells_.types.push_back(CellType{type});
    } else if (section_ == "points") {
      const std::size_t points = count();
      file_.points = numbers<double>(3 * points, type());
    } else if (section_ == "dimensions") {
      lattice_.points = Lattice::of_size(triple(), file_.source).points;
    } else if (section_ == "origin") {
      lattice_.origin = triple();
    } else if (section_ == "spacing" || section_ == "aspect_ratio") {
      lattice_.spacing = triple();
    } else if (is_one_of(section_, {"x_coordinates", "y_coordinates", "z_coordinates"})) {
      const std::size_t ticks = count();
      lattice_.ticks[section_[0] - 'x'] = numbers<double>(ticks, type());
    } else {
      return section_ == "dataset";
    }
    return true;
  }

  DataArray read_array(std::string_view name, std::size_t rows, std::size_t components,
                       NumberType stored) {
    if (components == 0) fail_damaged("has no components");
    DataArray array{legacy_name(name), components, stored.kind != NumberType::Kind::real};
    const std::uint64_t size = std::uint64_t{rows} * components;
    array.values = stored.fits_float() ? FieldValues(numbers<float>(size, stored))
                                       : numbers<double>(size, stored);
    return array;
  }

  void read_field_arrays() {
    take_word(line_);
    for (std::size_t left = count(); left > 0; --left) {
      if (take_heading("metadata")) {
        while (!trimmed(take_line()).empty()) continue;
      }
      const std::string_view name = take_word(rest_);
      line_ = take_line();
      const std::size_t components = count(limits::kChannels);
      const std::size_t rows = count();
      data_->push_back(read_array(name, rows, components, type()));
    }
  }

  bool read_attribute() {
    if (section_ == "point_data" || section_ == "cell_data") {
      data_ = section_ == "point_data" ? &file_.point_data : &file_.cell_data;
      rows_ = count();
      return true;
    }
    if (section_ == "field") {
      read_field_arrays();
      return true;
    }
    const std::string_view name = take_word(line_);
    const NumberType colour{NumberType::Kind::natural, 1};
    if (section_ == "scalars") {
      const NumberType stored = type();
      const std::size_t components = trimmed(line_).empty() ? 1 : count(limits::kChannels);
      take_heading("lookup_table");
      data_->push_back(read_array(name, rows_, components, stored));
    } else if (is_one_of(section_, {"vectors", "tensors", "tensors6"})) {
      const std::size_t components = section_ == "vectors" ? 3 : section_ == "tensors" ? 9 : 6;
      data_->push_back(read_array(name, rows_, components, type()));
    } else if (is_one_of(section_, {"normals", "global_ids", "pedigree_ids"})) {
      read_array(name, rows_, section_ == "normals" ? 3 : 1, type());
    } else if (section_ == "texture_coordinates" || section_ == "color_scalars") {
      const std::size_t components = count(limits::kChannels);
      read_array(name, rows_, components, section_[0] == 't' ? type() : colour);
    } else if (section_ == "lookup_table") {
      read_array(name, count(), 4, colour);
    } else {
      return false;
    }
    return true;
  }

  void check_sizes() {
    section_ = "dimensions";
    std::size_t points = file_.points.size() / 3;
    std::size_t cells = file_.cells.size();
    if (lattice_.point_count() > 0) {
      if (points != 0 && points != lattice_.point_count()) fail_damaged("does not fit the points");
      for (std::size_t k = 0; k < 3; ++k) {
        const std::size_t ticks = lattice_.ticks[k].size();
        if (ticks != 0 && ticks != lattice_.points[k]) fail_damaged("does not fit the coordinates");
      }
      points = lattice_.point_count();
      cells = lattice_.cell_count();
      file_.lattice = std::move(lattice_);
    }
    for (const auto& [arrays, rows] :
         {std::pair(&file_.point_data, points), {&file_.cell_data, cells}}) {
      for (const DataArray& array : *arrays) {
        section_ = array.name;
        if (value_count(array.values) != std::uint64_t{rows} * array.components)
          fail_damaged("does not fit the mesh");
      }
    }
  }

  std::string_view rest_;
  std::string section_;
  std::string_view line_;  ///< What is left of the section's heading.
  bool is_binary_ = false;
  File file_;
  Lattice lattice_;
  Cells cells_;
  std::array<Cells, 4> poly_data_;
  std::vector<DataArray> of_no_place_;  ///< Such as the time.
  std::vector<DataArray>* data_ = &of_no_place_;
  std::size_t rows_ = 0;
};

}  // namespace

File read_legacy(std::string_view text, const std::string& path) {
  return LegacyReader(text, path).read();
}

}  // namespace ifc::formats::vtk
