#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "formats/arrays.hpp"
#include "formats/names.hpp"
#include "formats/vtk/faces.hpp"
#include "formats/vtk/legacy_text.hpp"

namespace ifc::formats::vtk {
namespace {

constexpr NumberType kLegacyIndex{NumberType::Kind::whole, 4};

/// A section that is a name, a type and a row for each point or cell.
struct AttributeKind {
  std::string_view keyword;
  std::size_t components;
  bool describes_mesh;
};

constexpr auto kAttributeKinds = std::to_array<AttributeKind>({{"vectors", 3, false},
                                                               {"tensors", 9, false},
                                                               {"tensors6", 6, false},
                                                               {"normals", 3, true},
                                                               {"global_ids", 1, true},
                                                               {"pedigree_ids", 1, true},
                                                               {"edge_flags", 1, true}});

/// In this format a polyhedron's numbers are the stream of its faces.
void list_polyhedra_faces(Cells& cells, const std::string& source) {
  if (std::count(cells.types.begin(), cells.types.end(), CellType::polyhedron) == 0) return;
  Cells listed;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const CellType type = cells.types[cell];
    const auto own = cells.nodes_of(cell);
    type == CellType::polyhedron ? listed.add(type, list_faces(own, source))
                                 : listed.add(type, own);
  }
  cells = std::move(listed);
}

class LegacyReader {
 public:
  LegacyReader(std::string_view text, const std::string& path) : text_(text, path), file_{path} {}

  File read() && {
    // Metadata belongs to the array before it, and is passed over where that has none.
    for (std::string section; !(section = text_.start_section()).empty(); text_.take_metadata(0)) {
      if (!read_mesh(section) && !read_lattice(section) && !read_attribute(section))
        text_.fail_damaged("is no part of the format");
    }
    for (std::size_t k = 0; k < kPolyDataTypes.size(); ++k) {
      poly_data_[k].types.assign(poly_data_[k].ends.size(), kPolyDataTypes[k]);
      append_cells(file_.cells, std::move(poly_data_[k]), 0, file_.source);
    }
    append_cells(file_.cells, std::move(cells_), 0, file_.source);
    list_polyhedra_faces(file_.cells, file_.source);
    check_sizes();
    return std::move(file_);
  }

 private:
  void read_kind() {
    const std::string_view kind = text_.word();
    if (kind.empty()) text_.fail_damaged("lacks its kind");
    if (is_one_of(lowercase(kind), {"structured_points", "rectilinear_grid", "structured_grid",
                                    "polydata", "unstructured_grid"})) {
      return;
    }
    fail(file_.source, " holds a ", in_quotes(kind),
         ", not one mesh: in ParaView, apply Merge Blocks and save it as .vtu");
  }

  void read_cells(Cells& cells) {
    const std::size_t rows = text_.count();
    const std::size_t size = text_.count(UINT32_MAX);
    if (text_.take("offsets")) {
      cells.ends = text_.typed_rows<std::uint32_t>(rows, 1);
      if (!cells.ends.empty()) cells.ends.erase(cells.ends.begin());
      if (!text_.take("connectivity")) text_.fail_damaged("lacks its connectivity");
      cells.nodes = text_.typed_rows<std::uint32_t>(size, 1);
      return;
    }
    // Each cell's numbers follow their count.
    cells.nodes = text_.numbers<std::uint32_t>(size, kLegacyIndex);
    cells.ends.clear();
    std::uint32_t kept = 0;
    for (std::size_t at = 0; at < size;) {
      const std::size_t own = cells.nodes[at++];
      if (own > size - at) text_.fail_damaged("has a cell that runs past its end");
      for (std::size_t i = 0; i < own; ++i) cells.nodes[kept++] = cells.nodes[at++];
      cells.ends.push_back(kept);
    }
    cells.nodes.resize(kept);
  }

  bool read_mesh(const std::string& section) {
    constexpr std::array<std::string_view, 4> kPolyData{"vertices", "lines", "polygons",
                                                        "triangle_strips"};
    const auto* poly = std::find(kPolyData.begin(), kPolyData.end(), section);
    if (poly != kPolyData.end() || section == "cells") {
      read_cells(poly == kPolyData.end() ? cells_ : poly_data_[poly - kPolyData.begin()]);
    } else if (section == "cell_types") {
      for (const auto type : text_.numbers<std::uint32_t>(text_.count(), kLegacyIndex))
        cells_.types.push_back(CellType{type});
    } else if (section == "points") {
      file_.points = text_.typed_rows<double>(text_.count(), 3);
    } else if (section == "dataset") {
      read_kind();
    } else {
      return false;
    }
    return true;
  }

  /// How old structured grids hide points.
  void read_blanking() {
    std::vector<double> flags = text_.typed_rows<double>(text_.count(), 1);
    for (double& flag : flags) flag = flag == 0 ? kHiddenPoint : 0;
    add_array(file_.point_data, {std::string(kGhostArray), 1, true, std::move(flags)},
              Namesake::last, file_.notes);
  }

  bool read_lattice(const std::string& section) {
    const auto triple = [&] { return position_in(text_.heading_numbers(3), 3, 0); };
    if (section == "dimensions") {
      const auto [x, y, z] = triple();
      lattice_.set_extent(std::array{0.0, x - 1, 0.0, y - 1, 0.0, z - 1}, file_.source);
    } else if (section == "extent") {
      lattice_.set_extent(text_.heading_numbers(6), file_.source);
    } else if (section == "origin") {
      lattice_.origin = triple();
    } else if (section == "spacing" || section == "aspect_ratio") {
      lattice_.spacing = triple();
    } else if (is_one_of(section, {"x_coordinates", "y_coordinates", "z_coordinates"})) {
      lattice_.ticks[section[0] - 'x'] = text_.typed_rows<double>(text_.count(), 1);
    } else if (section == "blanking") {
      read_blanking();
    } else {
      return false;
    }
    return true;
  }

  /// Arrays before the first POINT_DATA or CELL_DATA, such as the time, belong to neither.
  void keep(DataArray array, bool is_field) {
    if (data_ == nullptr) return;
    if (!is_field) return file_.passed_over.push_back(array.name);
    if (data_->size() > 2 * limits::kChannels)
      fail(file_.source, " is past the limit of ", limits::kChannels, " channels");
    add_array(*data_, std::move(array), Namesake::last, file_.notes);
  }

  void read_field_arrays() {
    text_.word();
    for (std::size_t left = text_.count(); left > 0; --left) {
      if (text_.take("null_array")) continue;
      DataArray array{legacy_name(text_.word())};
      array.components = text_.count(data_ == nullptr ? limits::kFieldValues : limits::kChannels);
      const std::size_t rows = text_.count();
      const bool holds_numbers = text_.read_array(array, rows, text_.word());
      if (data_ == nullptr && holds_numbers && names_time(array.name) &&
          value_count(array.values) == 1)
        file_.time = to_doubles(array.values)[0];
      keep(std::move(array), holds_numbers && rows == rows_);
    }
  }

  bool read_named_attribute(const std::string& section) {
    DataArray array{legacy_name(text_.word())};
    if (section == "lookup_table") {
      text_.colours(4 * text_.count());
      return true;
    }
    if (section == "color_scalars") {
      array.components = std::max<std::size_t>(text_.count(limits::kChannels), 1);
      array.values = text_.colours(std::uint64_t{rows_} * array.components);
      array.is_whole = true;
      keep(std::move(array), true);
      return true;
    }
    const auto* kind =
        std::find_if(kAttributeKinds.begin(), kAttributeKinds.end(),
                     [&](const AttributeKind& own) { return own.keyword == section; });
    if (kind != kAttributeKinds.end()) {
      array.components = kind->components;
      array.describes_mesh = kind->describes_mesh;
    } else if (section == "texture_coordinates") {
      array.components = text_.count(limits::kChannels);
      array.describes_mesh = true;
    } else if (section != "scalars") {
      return false;
    }
    const std::string_view type = text_.word();
    if (section == "scalars") array.components = text_.scalar_components();
    const bool holds_numbers = text_.read_array(array, rows_, type);
    keep(std::move(array), holds_numbers);
    return true;
  }

  bool read_attribute(const std::string& section) {
    if (section == "point_data" || section == "cell_data") {
      data_ = section == "point_data" ? &file_.point_data : &file_.cell_data;
      rows_ = text_.count();
    } else if (section == "field") {
      read_field_arrays();
    } else {
      return read_named_attribute(section);
    }
    return true;
  }

  void check_sizes() {
    const auto require_fit = [&](bool fits, std::string_view part) {
      if (fits) return;
      fail(file_.source, " is cut short or damaged: ", in_quotes(part),
           " does not fit the mesh. Write it again");
    };
    std::size_t points = file_.points.size() / 3;
    std::size_t cells = file_.cells.size();
    if (lattice_.point_count() > 0) {
      require_fit(points == 0 || points == lattice_.point_count(), "dimensions");
      for (std::size_t k = 0; k < 3; ++k) {
        const std::size_t ticks = lattice_.ticks[k].size();
        require_fit(ticks == 0 || ticks == lattice_.points[k], "dimensions");
      }
      points = lattice_.point_count();
      cells = lattice_.cell_count();
      file_.lattice = std::move(lattice_);
    }
    for (const auto& [arrays, rows] :
         {std::pair(&file_.point_data, points), {&file_.cell_data, cells}}) {
      for (const DataArray& array : *arrays)
        require_fit(value_count(array.values) == std::uint64_t{rows} * array.components,
                    array.name);
    }
  }

  LegacyText text_;
  File file_;
  Lattice lattice_;
  Cells cells_;
  std::array<Cells, 4> poly_data_;
  std::vector<DataArray>* data_ = nullptr;
  std::size_t rows_ = 0;
};

}  // namespace

File read_legacy(std::string_view text, const std::string& path) {
  return LegacyReader(text, path).read();
}

}  // namespace ifc::formats::vtk
