#include <algorithm>
#include <string_view>
#include <vector>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/vtk/binary_blocks.hpp"
#include "formats/vtk/faces.hpp"
#include "formats/vtk/pieces.hpp"
#include "formats/vtk/xml_document.hpp"
#include "ifc/limits.hpp"
#include "space/check_grid.hpp"

namespace ifc::formats::vtk {
namespace {

/// At the points or the cells of a piece. Their names are compared in pairs.
constexpr std::size_t kMaxArrays = 4096;

const Node* array_named(const Node* group, std::string_view name) {
  for (const Node* array : children(group)) {
    if (attribute(array, "Name") == name) return array;
  }
  return nullptr;
}

class XmlReader {
 public:
  XmlReader(const Node* root, std::string_view appended, const Stream& stream,
            const std::string& path)
      : root_(root),
        kind_(attribute(root, "type")),
        whole_(child(root, kind_.c_str())),
        appended_(appended),
        is_raw_(attribute(child(root, "AppendedData"), "encoding") == "raw"),
        stream_(stream),
        packing_{
            {NumberType::Kind::natural, attribute(root, "header_type").ends_with("64") ? 8U : 4U},
            attribute(root, "byte_order") == "BigEndian"},
        path_(path) {}

  [[nodiscard]] File read() const {
    const bool is_lattice = is_one_of(kind_, {"ImageData", "RectilinearGrid", "StructuredGrid"});
    if (!is_lattice && !is_one_of(kind_, {"UnstructuredGrid", "PolyData"})) {
      fail(path_, " holds a ", in_quotes(kind_),
           ", not one mesh: give it its own extension, such as .vtm, or apply Merge Blocks in "
           "ParaView");
    }
    if (whole_ == nullptr) fail_damaged(message("it has no ", kind_));
    std::vector<const Node*> nodes = children(whole_, "Piece");
    if (nodes.empty()) nodes = {whole_};
    std::vector<File> pieces;
    std::size_t all_points = 0;
    for (const Node* node : nodes) {
      File piece = is_lattice ? read_lattice(node) : read_mesh(node);
      const std::size_t points =
          piece.lattice ? piece.lattice->point_count() : piece.points.size() / 3;
      if (points == 0) continue;
      all_points += points;
      if (all_points > limits::kFieldValues)
        fail(path_, " is past the limit of ", limits::kFieldValues, " points");
      read_arrays(child(node, "PointData"), points, piece.point_data, piece);
      read_arrays(child(node, "CellData"),
                  piece.lattice ? piece.lattice->cell_count() : piece.cells.size(), piece.cell_data,
                  piece);
      pieces.push_back(std::move(piece));
    }
    File file = pieces.empty() ? File{path_} : join_pieces(std::move(pieces));
    for (const Node* array : children(child(whole_, "FieldData"))) {
      if (names_time(attribute(array, "Name")) && attribute(array, "NumberOfTuples") == "1" &&
          NumberType::named(attribute(array, "type")))
        file.time = numbers<double>(array, 1, "TimeValue")[0];
    }
    return file;
  }

 private:
  [[noreturn]] void fail_damaged(const std::string& cause) const {
    fail(path_, " is cut short or damaged: ", cause, ". Write it again");
  }

  [[nodiscard]] std::vector<double> listed_numbers(const Node* node, const char* name,
                                                   std::vector<double> usual) const {
    std::string_view text = attribute(node, name);
    if (text.empty()) return usual;
    auto numbers = from_text<double>(text, usual.size());
    if (!numbers) fail_damaged(message("its ", name, " is not made of numbers"));
    return *std::move(numbers);
  }

  template <std::size_t kCount>
  void read_listed(const char* name, std::array<double, kCount>& values) const {
    const auto given = listed_numbers(whole_, name, {values.begin(), values.end()});
    std::copy(given.begin(), given.end(), values.begin());
  }

  [[nodiscard]] std::size_t count(const Node* node, const char* name, double usual = 0,
                                  std::size_t most = limits::kFieldValues) const {
    const double value = listed_numbers(node, name, {usual})[0];
    if (!(value >= 0 && value <= static_cast<double>(most))) {
      fail(path_, " has a ", name, " of ", value, ", past the limit of ", most);
    }
    return static_cast<std::size_t>(value);
  }

  static bool is_binary(const Node* array) {
    return is_one_of(attribute(array, "format"), {"appended", "binary"});
  }

  [[nodiscard]] BinaryBlocks blocks_of(const Node* array) const {
    // A file names its compressor even if all its arrays are text.
    Packing packing = packing_;
    packing.compressor = find_compressor(attribute(root_, "compressor"), path_);
    if (attribute(array, "format") == "binary")
      return {{array->value(), array->value_size()}, true, packing};
    const std::size_t offset = count(array, "offset", 0, SIZE_MAX / 2);
    return {appended_.substr(std::min(offset, appended_.size())), !is_raw_, packing};
  }

  template <class Number>
  std::vector<Number> numbers(const Node* array, NumberType type, std::uint64_t size,
                              std::string_view what) const {
    if (size == 0) return {};
    if (is_binary(array)) {
      if (BinaryBlocks blocks = blocks_of(array);
          blocks.begin(static_cast<double>(size * type.size))) {
        stream_.admit(2 * size * sizeof(Number));
        auto values = with_room_for<std::vector<Number>>(static_cast<std::size_t>(size));
        for (auto bytes = blocks.next(); !bytes.empty(); bytes = blocks.next()) {
          append_stored(values, bytes, type, packing_.big_endian);
        }
        if (values.size() == size) return values;
      }
    } else if (std::string_view data(array->value(), array->value_size()); size <= data.size()) {
      auto values = from_text<Number>(data, static_cast<std::size_t>(size));
      if (values && take_word(data).empty()) return *std::move(values);
    }
    fail_damaged(message(in_quotes(what), " does not hold ", size, " numbers"));
  }

  template <class Number>
  std::vector<Number> numbers(const Node* array, std::uint64_t size, std::string_view what) const {
    if (size == 0) return {};
    const auto type = NumberType::named(attribute(array, "type"));
    if (!type) fail_damaged(message("it has no numbers for ", in_quotes(what)));
    return numbers<Number>(array, *type, size, what);
  }

  std::vector<double> bits(const Node* array, std::uint64_t size, std::string_view what) const {
    constexpr NumberType kByte{NumberType::Kind::natural, 1};
    if (!is_binary(array)) return numbers<double>(array, kByte, size, what);
    const std::vector<double> bytes = numbers<double>(array, kByte, (size + 7) / 8, what);
    stream_.admit(size * sizeof(double));
    return unpack_bits(bytes, static_cast<std::size_t>(size));
  }

  std::vector<std::uint32_t> whole_numbers(const Node* group, std::string_view name,
                                           std::size_t size) const {
    return numbers<std::uint32_t>(array_named(group, name), size, name);
  }

  /// Lists of numbers, from their array and that of their ends.
  Cells lists(const Node* group, std::string_view name, std::string_view ends_name,
              std::size_t size) const {
    Cells own{.ends = whole_numbers(group, ends_name, size)};
    own.nodes = whole_numbers(group, name, size == 0 ? 0 : own.ends.back());
    own.types = with_room_for<std::vector<CellType>>(size);
    own.types.resize(size);
    Cells checked;
    append_cells(checked, std::move(own), 0, path_);
    return checked;
  }

  /// Before VTK 9.4, a stream of faces for each polyhedron. Other cells' streams end at -1.
  Cells faces_from_streams(const Node* group, std::size_t cells) const {
    const auto ends = numbers<double>(array_named(group, "faceoffsets"), cells, "faceoffsets");
    double size = 0;
    for (const double end : ends) {
      if (end != -1 && !(end >= size && end < UINT32_MAX))
        fail_damaged("its faceoffsets are out of order");
      size = std::max(size, end);
    }
    const auto streams = whole_numbers(group, "faces", static_cast<std::size_t>(size));
    Cells faces;
    std::size_t start = 0;
    for (const double end : ends) {
      const std::size_t length = end < 0 ? 0 : static_cast<std::size_t>(end) - start;
      faces.add({}, list_faces(std::span(streams).subspan(start, length), path_));
      start += length;
    }
    return faces;
  }

  /// Since then, the numbers of faces that are listed apart.
  Cells faces_from_numbers(const Node* group, std::size_t cells) const {
    const Cells chosen = lists(group, "polyhedron_to_faces", "polyhedron_offsets", cells);
    const Cells all =
        lists(group, "face_connectivity", "face_offsets",
              count(array_named(group, "face_offsets"), "NumberOfTuples", last_node(chosen) + 1.0));
    Cells faces;
    faces.types.resize(cells);
    for (std::size_t cell = 0; cell < cells; ++cell) {
      for (const std::size_t face : chosen.nodes_of(cell)) {
        // A face has at most two cells.
        if (face >= all.size() || faces.nodes.size() > 3 * all.nodes.size())
          fail_damaged("its polyhedra name faces that it lacks");
        list_face(faces.nodes, all.nodes_of(face), path_);
      }
      faces.ends.push_back(static_cast<std::uint32_t>(faces.nodes.size()));
    }
    return faces;
  }

  /// Puts each polyhedron's faces in the place of its points.
  void read_faces(const Node* group, Cells& cells) const {
    if (std::count(cells.types.begin(), cells.types.end(), CellType::polyhedron) == 0) return;
    const Cells faces = array_named(group, "faces") != nullptr
                            ? faces_from_streams(group, cells.size())
                            : faces_from_numbers(group, cells.size());
    Cells listed;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const CellType type = cells.types[cell];
      listed.add(type, (type == CellType::polyhedron ? faces : cells).nodes_of(cell));
    }
    cells = std::move(listed);
  }

  void read_arrays(const Node* group, std::size_t rows, std::vector<DataArray>& arrays,
                   File& piece) const {
    const std::vector<const Node*> nodes = children(group);
    if (nodes.size() > kMaxArrays) fail(path_, " is past the limit of ", kMaxArrays, " arrays");
    for (const Node* node : nodes) {
      const auto type = NumberType::named(attribute(node, "type"));
      DataArray array{
          printable(attribute(node, "Name")),
          std::max<std::size_t>(count(node, "NumberOfComponents", 1, limits::kChannels), 1),
          !type || type->kind != NumberType::Kind::real};
      const std::uint64_t size = std::uint64_t{rows} * array.components;
      if (type) {
        array.values = type->fits_float() ? FieldValues(numbers<float>(node, size, array.name))
                                          : numbers<double>(node, size, array.name);
      } else if (attribute(node, "type") == "Bit") {
        array.values = bits(node, size, array.name);
      } else {
        piece.passed_over.push_back(array.name);
        continue;
      }
      for (std::size_t i = 0; i < array.components && rows > 0; ++i) {
        array.component_names.push_back(
            printable(attribute(node, message("ComponentName", i).c_str())));
      }
      add_array(arrays, std::move(array), Namesake::first, piece.notes);
    }
  }

  std::vector<double> read_points(const Node* piece, std::size_t points) const {
    return numbers<double>(child(child(piece, "Points"), nullptr), 3 * points, "Points");
  }

  File read_mesh(const Node* piece) const {
    File file{path_, read_points(piece, count(piece, "NumberOfPoints"))};
    constexpr std::array kGroups{"Verts", "Lines", "Polys", "Strips", "Cells"};
    for (std::size_t k = 0; k < kGroups.size(); ++k) {
      const Node* group = child(piece, kGroups[k]);
      if (group == nullptr) continue;
      Cells cells = lists(group, "connectivity", "offsets",
                          count(piece, message("NumberOf", kGroups[k]).c_str()));
      if (k < kPolyDataTypes.size()) {
        cells.types.assign(cells.size(), kPolyDataTypes[k]);
      } else {
        const std::vector<std::uint32_t> types = whole_numbers(group, "types", cells.size());
        std::transform(types.begin(), types.end(), cells.types.begin(),
                       [](std::uint32_t type) { return CellType{type}; });
        read_faces(group, cells);
      }
      append_cells(file.cells, std::move(cells), 0, path_);
    }
    return file;
  }

  File read_lattice(const Node* piece) const {
    File file{path_};
    const auto ends =
        listed_numbers(piece, "Extent", listed_numbers(whole_, "WholeExtent", std::vector(6, 0.0)));
    if (ends[1] < ends[0] || ends[3] < ends[2] || ends[5] < ends[4]) return file;
    Lattice& lattice = file.lattice.emplace(Lattice());
    lattice.set_extent(ends, path_);
    read_listed("Origin", lattice.origin);
    read_listed("Spacing", lattice.spacing);
    read_listed("Direction", lattice.direction);
    std::vector<const Node*> ticks = children(child(piece, "Coordinates"));
    ticks.resize(3);
    for (std::size_t k = 0; k < 3 && kind_ == "RectilinearGrid"; ++k)
      lattice.ticks[k] = numbers<double>(ticks[k], lattice.points[k], "Coordinates");
    if (kind_ == "StructuredGrid") file.points = read_points(piece, lattice.point_count());
    return file;
  }

  const Node* root_;
  std::string kind_;
  const Node* whole_;
  std::string_view appended_;
  bool is_raw_;
  const Stream& stream_;
  Packing packing_;
  const std::string& path_;
};

}  // namespace

File read_xml(std::string text, const Stream& stream, const std::string& path) {
  const XmlDocument document(std::move(text), path);
  return XmlReader(document.root, document.appended, stream, path).read();
}

}  // namespace ifc::formats::vtk
