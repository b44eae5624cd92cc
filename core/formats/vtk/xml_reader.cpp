#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <rapidxml/rapidxml.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "formats/base64.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/vtk/inflate.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats::vtk {
namespace {

/// How an XML file packs its binary arrays.
struct Packing {
  NumberType header_type;
  bool big_endian = false;
  bool compressed = false;
};

/// One binary array: a header of sizes, then its bytes, perhaps in compressed blocks. They come
/// piece by piece, so that the whole is never held twice.
class BinaryBlocks {
 public:
  /// `data` starts with the array.
  BinaryBlocks(std::string_view data, bool is_base64, const Packing& packing)
      : packing_(packing), raw_(data) {
    if (is_base64) base64_.emplace(data);
  }

  /// Reads the header. Returns whether the array has that many bytes, and the data could hold them.
  bool begin(double size) {
    // Deflate shrinks nothing further than this.
    constexpr double kBestRatio = 1032;
    left_ = size;
    const std::vector<double> header = take_sizes(packing_.compressed ? 3 : 1);
    if (header.empty() || size > static_cast<double>(SIZE_MAX / 16)) return false;
    if (!packing_.compressed) return header[0] == size && size <= max_left();
    const double blocks = header[0];
    block_size_ = header[1];
    const double last_size = header[2] == 0 ? block_size_ : header[2];
    if (last_size > block_size_ || (blocks - 1) * block_size_ + last_size != size) return false;
    packed_sizes_ = take_sizes(blocks);
    std::reverse(packed_sizes_.begin(), packed_sizes_.end());
    const double packed = std::accumulate(packed_sizes_.begin(), packed_sizes_.end(), 0.0);
    return packed <= max_left() && size <= kBestRatio * packed;
  }

  /// The next bytes, until the next call; none at the end, or if the data is damaged.
  std::span<const std::byte> next() {
    const double size = std::min(left_, block_size_);
    left_ -= size;
    if (!packing_.compressed) return take(size);
    if (packed_sizes_.empty()) return {};
    const std::span<const std::byte> packed = take(packed_sizes_.back());
    packed_sizes_.pop_back();
    inflated_.resize(static_cast<std::size_t>(size));
    if (packed.empty() ||
        !ifc_inflate(packed.data(), packed.size(), inflated_.data(), inflated_.size()))
      return {};
    return inflated_;
  }

 private:
  [[nodiscard]] double max_left() const {
    return static_cast<double>(base64_ ? base64_->max_left() : raw_.size());
  }

  std::span<const std::byte> take(double size) {
    if (size > max_left()) return {};
    const auto count = static_cast<std::size_t>(size);
    if (base64_) {
      decoded_.resize(count);
      return base64_->read(decoded_) ? decoded_ : std::span<const std::byte>();
    }
    const auto bytes = std::as_bytes(std::span(raw_.substr(0, count)));
    raw_.remove_prefix(count);
    return bytes;
  }

  std::vector<double> take_sizes(double count) {
    std::vector<double> sizes;
    append_stored(sizes, take(count * static_cast<double>(packing_.header_type.size)),
                  packing_.header_type, packing_.big_endian);
    return sizes;
  }

  Packing packing_;
  std::string_view raw_;
  std::optional<Base64Reader> base64_;
  double left_ = 0;
  double block_size_ = 1U << 16U;
  std::vector<double> packed_sizes_;  ///< Of the blocks that are left, the next one last.
  std::vector<std::byte> decoded_, inflated_;
};

using Node = rapidxml::xml_node<char>;

std::string_view attribute(const Node* node, const char* name) {
  const auto* found = node == nullptr ? nullptr : node->first_attribute(name);
  return found == nullptr ? "" : std::string_view(found->value(), found->value_size());
}

const Node* child(const Node* node, const char* name) {
  return node == nullptr ? nullptr : node->first_node(name);
}

std::vector<const Node*> children(const Node* node, const char* name) {
  std::vector<const Node*> all;
  for (node = child(node, name); node != nullptr; node = node->next_sibling(name))
    all.push_back(node);
  return all;
}

void append_arrays(std::vector<DataArray>& all, std::vector<DataArray> more, bool is_first_piece,
                   const std::string& path) {
  if (is_first_piece) {
    all = std::move(more);
    return;
  }
  const auto are_alike = [](const DataArray& a, const DataArray& b) {
    return a.name == b.name && a.components == b.components && a.values.index() == b.values.index();
  };
  if (!std::equal(all.begin(), all.end(), more.begin(), more.end(), are_alike)) {
    fail("the pieces of ", path, " hold different arrays: merge them in ParaView");
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto append = [&]<class Values>(Values& values) {
      const Values& own = std::get<Values>(more[i].values);
      values.insert(values.end(), own.begin(), own.end());
    };
    std::visit(append, all[i].values);
  }
}

class XmlReader {
 public:
  XmlReader(const Node* root, std::string_view appended, const Stream& stream,
            const std::string& path)
      : root_(root),
        appended_(appended),
        stream_(stream),
        packing_{
            {NumberType::Kind::natural, attribute(root, "header_type").ends_with("64") ? 8U : 4U},
            attribute(root, "byte_order") == "BigEndian",
            !attribute(root, "compressor").empty()},
        file_{path} {}

  File read() && {
    const std::string kind(attribute(root_, "type"));
    if (!is_one_of(kind, {"UnstructuredGrid", "PolyData", "ImageData", "RectilinearGrid",
                          "StructuredGrid"})) {
      fail(file_.source, " holds a ", in_quotes(kind),
           ", not one mesh: in ParaView, apply Merge Blocks and save it as .vtu");
    }
    if (const auto method = attribute(root_, "compressor");
        !is_one_of(method, {"", "vtkZLibDataCompressor"})) {
      fail(file_.source, " is compressed by ", in_quotes(method),
           ": save it with zlib, or uncompressed");
    }
    const Node* whole = child(root_, kind.c_str());
    const std::vector<const Node*> pieces = children(whole, "Piece");
    if (pieces.empty()) fail_damaged("it has no piece");
    const bool is_lattice = kind != "UnstructuredGrid" && kind != "PolyData";
    if (is_lattice && pieces.size() > 1)
      fail(file_.source, " has several pieces: save it as one, or as .vtu");
    for (const Node* piece : pieces) {
      const auto [points, cells] = is_lattice ? read_lattice(kind, whole, piece) : read_mesh(piece);
      append_arrays(file_.point_data, arrays(child(piece, "PointData"), points), piece == pieces[0],
                    file_.source);
      append_arrays(file_.cell_data, arrays(child(piece, "CellData"), cells), piece == pieces[0],
                    file_.source);
    }
    return std::move(file_);
  }

 private:
  struct Counts {
    std::size_t points = 0;
    std::size_t cells = 0;
  };

  [[noreturn]] void fail_damaged(const std::string& cause) const {
    fail(file_.source, " is cut short or damaged: ", cause, ". Write it again");
  }

  [[nodiscard]] std::vector<double> listed_numbers(const Node* node, const char* name,
                                                   std::vector<double> usual) const {
    std::string_view text = attribute(node, name);
    if (text.empty()) return usual;
    auto numbers = from_text<double>(text, usual.size());
    if (!numbers) fail_damaged(message("its ", name, " is not made of numbers"));
    return *std::move(numbers);
  }

  [[nodiscard]] std::size_t count(const Node* node, const char* name, double usual = 0,
                                  std::size_t most = limits::kFieldValues) const {
    const double value = listed_numbers(node, name, {usual})[0];
    if (!(value >= 0 && value <= static_cast<double>(most))) {
      fail(file_.source, " has a ", name, " of ", value, ", past the limit of ", most);
    }
    return static_cast<std::size_t>(value);
  }

  template <class Number>
  std::vector<Number> numbers(const Node* array, std::uint64_t size, std::string_view what) {
    if (size == 0) return {};
    const auto type = NumberType::named(attribute(array, "type"));
    if (!type) fail_damaged(message("it has no numbers for ", in_quotes(what)));
    const std::string_view format = attribute(array, "format");
    std::string_view data(array->value(), array->value_size());
    if (format == "appended") data = appended_.substr(count(array, "offset", 0, appended_.size()));
    if (format == "appended" || format == "binary") {
      const bool is_base64 =
          format == "binary" || attribute(child(root_, "AppendedData"), "encoding") != "raw";
      if (BinaryBlocks blocks(data, is_base64, packing_);
          blocks.begin(static_cast<double>(size * type->size))) {
        stream_.admit(2 * size * sizeof(Number));
        auto values = with_room_for<std::vector<Number>>(static_cast<std::size_t>(size));
        for (auto bytes = blocks.next(); !bytes.empty(); bytes = blocks.next()) {
          append_stored(values, bytes, *type, packing_.big_endian);
        }
        if (values.size() == size) return values;
      }
    } else if (size <= data.size()) {
      auto values = from_text<Number>(data, static_cast<std::size_t>(size));
      if (values && take_word(data).empty()) return *std::move(values);
    }
    fail_damaged(message(in_quotes(what), " does not hold ", size, " numbers"));
  }

  std::vector<std::uint32_t> whole_numbers(const Node* group, std::string_view name,
                                           std::size_t size) {
    for (const Node* array : children(group, "DataArray")) {
      if (attribute(array, "Name") == name) return numbers<std::uint32_t>(array, size, name);
    }
    return numbers<std::uint32_t>(nullptr, size, name);
  }

  std::vector<DataArray> arrays(const Node* group, std::size_t rows) {
    std::vector<DataArray> all;
    for (const Node* node : children(group, "DataArray")) {
      const auto type = NumberType::named(attribute(node, "type"));
      if (!type) continue;  // Text or bits.
      DataArray& array = all.emplace_back(DataArray{
          printable(attribute(node, "Name")),
          std::max<std::size_t>(count(node, "NumberOfComponents", 1, limits::kChannels), 1),
          type->kind != NumberType::Kind::real});
      const std::uint64_t size = std::uint64_t{rows} * array.components;
      array.values = type->fits_float() ? FieldValues(numbers<float>(node, size, array.name))
                                        : numbers<double>(node, size, array.name);
      for (std::size_t i = 0; i < array.components; ++i) {
        array.component_names.push_back(
            printable(attribute(node, message("ComponentName", i).c_str())));
      }
    }
    return all;
  }

  void read_points(const Node* piece, std::size_t points) {
    std::vector<double> own =
        numbers<double>(child(child(piece, "Points"), "DataArray"), 3 * points, "Points");
    if (file_.points.empty()) return own.swap(file_.points);
    file_.points.insert(file_.points.end(), own.begin(), own.end());
  }

  Counts read_mesh(const Node* piece) {
    const Counts before{file_.points.size() / 3, file_.cells.size()};
    read_points(piece, count(piece, "NumberOfPoints"));
    constexpr std::array kGroups{"Verts", "Lines", "Polys", "Strips", "Cells"};
    for (std::size_t k = 0; k < kGroups.size(); ++k) {
      const Node* group = child(piece, kGroups[k]);
      if (group == nullptr) continue;
      Cells cells{.ends = whole_numbers(group, "offsets",
                                        count(piece, message("NumberOf", kGroups[k]).c_str()))};
      if (cells.ends.empty()) continue;
      cells.nodes = whole_numbers(group, "connectivity", cells.ends.back());
      if (k < kPolyDataTypes.size()) {
        cells.types.assign(cells.ends.size(), kPolyDataTypes[k]);
      } else {
        const std::vector<std::uint32_t> types = whole_numbers(group, "types", cells.ends.size());
        cells.types = with_room_for<std::vector<CellType>>(types.size());
        for (const std::uint32_t type : types) cells.types.push_back(CellType{type});
      }
      append_cells(file_.cells, std::move(cells), before.points, file_.source);
    }
    return {file_.points.size() / 3 - before.points, file_.cells.size() - before.cells};
  }

  Counts read_lattice(const std::string& kind, const Node* whole, const Node* piece) {
    const auto ends =
        listed_numbers(piece, "Extent", listed_numbers(whole, "WholeExtent", std::vector(6, 0.0)));
    Lattice& lattice = file_.lattice.emplace(Lattice::of_size(
        std::array{ends[1] - ends[0] + 1, ends[3] - ends[2] + 1, ends[5] - ends[4] + 1},
        file_.source));
    const auto origin = listed_numbers(whole, "Origin", {0, 0, 0});
    const auto spacing = listed_numbers(whole, "Spacing", {1, 1, 1});
    const auto direction =
        listed_numbers(whole, "Direction", {lattice.direction.begin(), lattice.direction.end()});
    std::copy(direction.begin(), direction.end(), lattice.direction.begin());
    std::vector<const Node*> ticks = children(child(piece, "Coordinates"), "DataArray");
    ticks.resize(3);
    for (std::size_t k = 0; k < 3; ++k) {
      lattice.spacing[k] = spacing[k];
      lattice.origin[k] = origin[k];
      for (std::size_t j = 0; j < 3; ++j)
        lattice.origin[k] += direction[3 * k + j] * spacing[j] * ends[2 * j];
      if (kind == "RectilinearGrid")
        lattice.ticks[k] = numbers<double>(ticks[k], lattice.points[k], "Coordinates");
    }
    if (kind == "StructuredGrid") read_points(piece, lattice.point_count());
    return {lattice.point_count(), lattice.cell_count()};
  }

  const Node* root_;
  std::string_view appended_;
  const Stream& stream_;
  Packing packing_;
  File file_;
};

/// The parser recurses, so a file must not be able to nest deeply.
void require_few_elements(std::string_view xml, const std::string& path) {
  constexpr std::size_t kMaxElements = 4096;
  std::size_t elements = 0;
  for (std::size_t at = xml.find('<'); at != xml.npos; at = xml.find('<', at + 1)) {
    if (!xml.substr(at).starts_with("</") && ++elements > kMaxElements) {
      fail(path, " is past the limit of ", kMaxElements,
           " XML elements: merge its pieces in ParaView");
    }
  }
}

}  // namespace

File read_xml(std::string text, const Stream& stream, const std::string& path) {
  // Appended data is no XML.
  std::string head;
  std::string_view appended;
  const std::size_t mark = text.find('_', text.find('>', text.find("<AppendedData")));
  if (mark != text.npos) {
    head = text.substr(0, mark) + "</AppendedData></VTKFile>";
    appended = std::string_view(text).substr(mark + 1);
  }
  std::string& xml = head.empty() ? text : head;
  require_few_elements(xml, path);
  const auto document = std::make_unique<rapidxml::xml_document<char>>();
  try {
    document->parse<rapidxml::parse_no_data_nodes>(xml.data());
  } catch (const rapidxml::parse_error& error) {
    fail(path, " is cut short, or is not a VTK file: ", error.what(), " at byte ",
         error.where<char>() - xml.data());
  }
  const Node* root = document->first_node("VTKFile");
  if (root == nullptr) fail(path, " is not a VTK file");
  return XmlReader(root, appended, stream, path).read();
}

}  // namespace ifc::formats::vtk
