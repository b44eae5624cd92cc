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

/// A hexahedron and a wedge side by side, one cell thick.
inline std::string thin_vtk(const std::string& data) {
  return legacy_vtk(
      "UNSTRUCTURED_GRID\nPOINTS 10 float\n0 0 0 1 0 0 1 1 0 0 1 0 2 0 0  0 0 .1 1 0 .1 1 1 .1 0 1 "
      ".1 2 0 .1\n"
      "CELLS 2 16\n8 0 5 6 1 3 8 7 2\n6 1 2 4 6 7 9\nCELL_TYPES 2\n12 13\n" +
      data);
}

}  // namespace ifc::testing
