#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/base64.hpp"

// A unit square of two triangles with T = 1, 2, 3, 4 at its points, in each of VTK's encodings.
namespace ifc::testing {

struct VtkEncoding {
  std::string format = "ascii";  ///< Or "binary", "raw" or "base64"; the last two are appended.
  bool wide_header = false;
  bool compressed = false;
  bool big_endian = false;
};

template <class Number>
std::string stored(const std::vector<Number>& values, bool big_endian) {
  std::string bytes;
  for (const Number value : values) {
    auto own = std::bit_cast<std::array<char, sizeof value>>(value);
    if (big_endian) std::reverse(own.begin(), own.end());
    bytes.append(own.begin(), own.end());
  }
  return bytes;
}

/// A zlib stream of one block that is stored as it is.
inline std::string zlib_stream(const std::string& bytes) {
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  for (const unsigned char byte : bytes) {
    sum = (sum + byte) % 65521;
    sum_of_sums = (sum_of_sums + sum) % 65521;
  }
  const auto size = static_cast<std::uint16_t>(bytes.size());
  return "\x78\x01\x01" + stored<std::uint16_t>({size, static_cast<std::uint16_t>(~size)}, false) +
         bytes + stored<std::uint32_t>({sum_of_sums << 16U | sum}, true);
}

class VtkXml {
 public:
  explicit VtkXml(VtkEncoding encoding) : encoding_(std::move(encoding)) {}

  template <class Number>
  std::string array(const std::string& attributes, const std::vector<Number>& values) {
    const std::string start = "<DataArray " + attributes + " format=";
    if (encoding_.format == "ascii") {
      std::string text;
      for (const Number value : values) text += " " + std::to_string(value);
      return start + "'ascii'>" + text + "\n</DataArray>\n";
    }
    const std::string block = packed(stored(values, encoding_.big_endian));
    if (encoding_.format == "binary") return start + "'binary'>\n" + block + "\n</DataArray>\n";
    appended_ += block;
    return start + "'appended' offset='" + std::to_string(appended_.size() - block.size()) +
           "'/>\n";
  }

  [[nodiscard]] std::string file(const std::string& kind, const std::string& attributes,
                                 const std::string& pieces) const {
    return "<?xml version='1.0'?>\n<VTKFile type='" + kind + "' byte_order='" +
           (encoding_.big_endian ? "Big" : "Little") + "Endian'" +
           (encoding_.wide_header ? " header_type='UInt64'" : "") +
           (encoding_.compressed ? " compressor='vtkZLibDataCompressor'" : "") + "><" + kind + " " +
           attributes + ">" + pieces + "</" + kind + ">" +
           (appended_.empty() ? ""
                              : "<AppendedData encoding='" + encoding_.format + "'>\n _" +
                                    appended_ + "\n</AppendedData>") +
           "</VTKFile>\n";
  }

 private:
  [[nodiscard]] std::string packed(const std::string& bytes) const {
    constexpr std::size_t kBlock = 16;
    std::vector<std::uint64_t> sizes{bytes.size()};
    std::string body = bytes;
    if (encoding_.compressed) {
      sizes = {(bytes.size() + kBlock - 1) / kBlock, kBlock, bytes.size() % kBlock};
      body.clear();
      for (std::size_t at = 0; at < bytes.size(); at += kBlock) {
        const std::string block = zlib_stream(bytes.substr(at, kBlock));
        sizes.push_back(block.size());
        body += block;
      }
    }
    const std::string header =
        encoding_.wide_header
            ? stored(sizes, encoding_.big_endian)
            : stored(std::vector<std::uint32_t>(sizes.begin(), sizes.end()), encoding_.big_endian);
    if (encoding_.format == "raw") return header + body;
    const auto base64 = [](const std::string& text) {
      return formats::to_base64(std::as_bytes(std::span(text)));
    };
    return encoding_.compressed ? base64(header) + base64(body) : base64(header + body);
  }

  VtkEncoding encoding_;
  std::string appended_;
};

inline std::string square_vtu(const VtkEncoding& encoding) {
  VtkXml xml(encoding);
  std::string piece = "<Piece NumberOfPoints='4' NumberOfCells='2'><Points>";
  piece += xml.array<float>("type='Float32' NumberOfComponents='3'",
                            {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  piece += "</Points><Cells>";
  piece += xml.array<std::int64_t>("type='Int64' Name='connectivity'", {0, 1, 2, 0, 2, 3});
  piece += xml.array<std::int32_t>("type='Int32' Name='offsets'", {3, 6});
  piece += xml.array<std::uint8_t>("type='UInt8' Name='types'", {5, 5});
  piece += "</Cells><PointData>";
  piece += xml.array<double>("type='Float64' Name='T'", {1, 2, 3, 4});
  return xml.file("UnstructuredGrid", "", piece + "</PointData></Piece>");
}

/// Its values are a block that liblz4 or liblzma compressed: `method` is "LZ4" or "LZMA".
inline std::string compressed_square_vtu(const std::string& method) {
  const std::string block = method == "LZ4"
                                ? "AQAAACAAAAAgAAAAGgAAAA==EQABACHwPwcAMgAAQAgAoAhAAAAAAAAAEEA="
                                : "AQAAACAAAAAgAAAATAAAAA==/"
                                  "Td6WFoAAAFpIt42AgAhARAAAACocI6G4AAfABJdAABpumDv7Z3sM5w4+"
                                  "qD0SsfgAAAAACti7QwAASogy1mDdJBCmQ0BAAAAAAFZWg==";
  std::string file = square_vtu({.compressed = true});
  file.replace(file.find("ZLib"), 4, method);
  const std::size_t values = file.rfind("'ascii'>");
  return file.replace(values, file.rfind("</DataArray>") - values, "'binary'>" + block);
}

inline std::string legacy_vtk(const std::string& rest, const std::string& encoding = "ASCII") {
  return "# vtk DataFile Version 3.0\ntitle\n" + encoding + "\nDATASET " + rest;
}

inline std::vector<std::string> square_legacy_files() {
  const std::string points = "POINTS 4 float\n0 0 0 1 0 0 1 1 0 0 1 0\n";
  const std::string scalars = "POINT_DATA 4\nSCALARS T double\nLOOKUP_TABLE default\n";
  return {legacy_vtk("UNSTRUCTURED_GRID\n" + points +
                     "CELLS 2 8\n3 0 1 2 3 0 2 3\nCELL_TYPES 2\n5 5\n" + scalars + "1 2 3 4"),
          legacy_vtk("UNSTRUCTURED_GRID\r\nFIELD FieldData 1\r\nTIME 1 1 double\r\n7\r\n" + points +
                     "METADATA\nINFORMATION 0\n\nCELLS 3 6\nOFFSETS vtktypeint64\n0 3 "
                     "6\nCONNECTIVITY vtktypeint64\n"
                     "0 1 2 0 2 3\nCELL_TYPES 2\n5 5\nPOINT_DATA 4\nFIELD FieldData 1\nT 1 4 "
                     "double\n1 2 3 4\n"),
          legacy_vtk("POLYDATA\n" + points + "POLYGONS 2 8\n3 0 1 2 3 0 2 3\nLINES 1 3\n2 0 1\n" +
                     scalars + "1 2 3 4\nNORMALS n float\n0 0 1 0 0 1 0 0 1 0 0 1"),
          legacy_vtk("UNSTRUCTURED_GRID\nPOINTS 4 float\n" +
                         stored<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, true) +
                         "\nCELLS 2 8\n" + stored<std::int32_t>({3, 0, 1, 2, 3, 0, 2, 3}, true) +
                         "\nCELL_TYPES 2\n" + stored<std::int32_t>({5, 5}, true) + "\n" + scalars +
                         stored<double>({1, 2, 3, 4}, true),
                     "BINARY")};
}

/// 3 x 2 points from (1, 5), with 0 to 5 at them or 0 and 1 at its cells.
inline std::string image_vti(bool at_cells, const std::string& attributes = "") {
  VtkXml xml({});
  const std::string place = at_cells ? "CellData>" : "PointData>";
  const std::vector<float> values =
      at_cells ? std::vector<float>{0, 1} : std::vector<float>{0, 1, 2, 3, 4, 5};
  return xml.file("ImageData",
                  "WholeExtent='2 4 0 1 0 0' Origin='0 5 0' Spacing='0.5 2 1' " + attributes,
                  "<Piece Extent='2 4 0 1 0 0'><" + place +
                      xml.array("type='Float32' Name='T'", values) + "</" + place + "</Piece>");
}

/// 3 x 2 points in two pieces. The second repeats a column, and a cell of the first as a duplicate.
inline std::string pieces_vtr() {
  VtkXml xml({});
  const auto piece = [&](const std::string& extent, const std::vector<float>& ticks,
                         const std::vector<float>& values, const std::vector<int>& ghosts) {
    return "<Piece Extent='" + extent + " 0 1 0 0'><CellData>" +
           xml.array("type='Float32' Name='T'", values) +
           xml.array("type='UInt8' Name='vtkGhostType'", ghosts) + "</CellData><Coordinates>" +
           xml.array("type='Float32'", ticks) + xml.array<float>("type='Float32'", {0, 1}) +
           xml.array<float>("type='Float32'", {3}) + "</Coordinates></Piece>";
  };
  return xml.file("RectilinearGrid", "WholeExtent='4 6 0 1 0 0'",
                  piece("4 5", {0, 1}, {7}, {0}) + piece("0 -1", {}, {}, {}) +
                      piece("4 6", {0, 1, 5}, {-1, 8}, {1, 0}));
}

/// The square with strings, bits and metadata before its values, as text and in binary.
inline std::vector<std::string> square_legacy_files_with_text() {
  const std::vector<std::string> plain = square_legacy_files();
  const auto mesh = [&](std::size_t i) { return plain[i].substr(0, plain[i].find("POINT_DATA")); };
  const std::string metadata =
      "METADATA\nINFORMATION 2\nNAME A LOCATION B\nDATA 2\n\nc\nNAME D LOCATION B\nDATA 1\n\n";
  return {mesh(0) + "POINT_DATA 4\nPEDIGREE_IDS p string\na\n\nb%20c\n\n\nFIELD f 4\nNULL_ARRAY\n" +
              "v 1 4 variant\n13 a\n11 1.5\n6 2\n6 3\nwet 1 4 bit\n1 0 1 1\n" + metadata +
              "T 1 4 double 1 2 3 4",
          mesh(3) + "POINT_DATA 4\nFIELD f 3\nlabel 1 4 string\n\xC0\xC2\n \x80\x46" +
              std::string(70, '\n') + "\xC1z\nwet 1 4 bit\n\xB0\n" + metadata + "T 1 4 double\n" +
              stored<double>({1, 2, 3, 4}, true)};
}

/// A unit cube with one edge, and a quad of its own points that slopes from height z to 1. T is
/// `value` at the quad's first point.
inline std::string cube_and_quad_vtk(const std::string& z, const std::string& value) {
  return legacy_vtk(
      "UNSTRUCTURED_GRID\nPOINTS 12 float\n0 0 0 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 1 1 1 "
      "0 1 1\n0 0 " +
      z + " 1 0 " + z +
      " 1 1 1 0 1 1\nCELLS 3 17\n8 0 1 2 3 4 5 6 7\n"
      "4 8 9 10 11\n2 0 1\nCELL_TYPES 3\n12 9 3\nPOINT_DATA 12\nSCALARS T float\n"
      "1 2 3 4 5 6 7 8 " +
      value + " 0 0 0");
}

/// A hexahedron and a wedge side by side, one cell thick.
inline std::string thin_vtk(const std::string& data) {
  return legacy_vtk(
      "UNSTRUCTURED_GRID\nPOINTS 10 float\n0 0 0 1 0 0 1 1 0 0 1 0 2 0 0  0 0 .1 1 0 .1 1 1 .1 0 1 "
      ".1 2 0 .1\n"
      "CELLS 2 16\n8 0 5 6 1 3 8 7 2\n6 1 2 4 6 7 9\nCELL_TYPES 2\n12 13\n" +
      data);
}

/// A tetrahedron with the value 2, and then one with the value 1 that is written as a polyhedron.
/// Its faces are a stream, or else numbered as since VTK 9.4.
inline std::string polyhedron_vtu(bool is_stream) {
  const auto array = [](const std::string& name, const std::string& numbers) {
    return "<DataArray type='Int64' format='ascii' Name='" + name + "'>" + numbers + "</DataArray>";
  };
  return "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>"
         "<Piece NumberOfPoints='5' NumberOfCells='2'><Points>" +
         array("Points", "0 0 0 4 0 0 0 4 0 0 0 4 4 4 4") + "</Points><Cells>" +
         array("connectivity", "1 2 3 4 0 1 2 3") + array("offsets", "4 8") +
         array("types", "10 42") +
         (is_stream
              ? array("faces", "4 3 0 1 2 3 0 1 3 3 0 2 3 3 1 2 3") + array("faceoffsets", "-1 17")
              : array("face_connectivity", "0 1 2 0 1 3 0 2 3 1 2 3") +
                    array("face_offsets", "3 6 9 12") + array("polyhedron_to_faces", "3 1 2 0") +
                    array("polyhedron_offsets", "0 4")) +
         "</Cells><CellData>" + array("p", "2 1") +
         "</CellData></Piece></UnstructuredGrid></VTKFile>";
}

}  // namespace ifc::testing
