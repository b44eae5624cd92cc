#pragma once

#include <string>

#include "base/message.hpp"
#include "formats/folder.hpp"

namespace ifc::testing {

/// Squares side by side, with T = start + the x of each point.
inline std::string strip_vtu(int start, int first = 0, int count = 2, int height = 1) {
  std::string points, values, cells, ends, types, zones;
  for (int i = 0; i <= count; ++i) {
    for (const int y : {0, height}) {
      points += std::to_string(first + i) + " " + std::to_string(y) + " 0 ";
      values += std::to_string(start + first + i) + " ";
    }
    if (i == count) break;
    for (const int corner : {0, 2, 3, 1}) cells += std::to_string(2 * i + corner) + " ";
    ends += std::to_string(4 * i + 4) + " ";
    types += "9 ";
    zones += std::to_string(7 + (first + i) / 2) + " ";
  }
  const auto array = [](const std::string& keys, const std::string& text) {
    return "<DataArray format='ascii' " + keys + ">" + text + "</DataArray>";
  };
  return "<VTKFile type='UnstructuredGrid'><UnstructuredGrid><Piece NumberOfPoints='" +
         std::to_string(2 * count + 2) + "' NumberOfCells='" + std::to_string(count) +
         "'><Points>" + array("type='Float32' NumberOfComponents='3'", points) +
         "</Points><Cells>" + array("type='Int32' Name='connectivity'", cells) +
         array("type='Int32' Name='offsets'", ends) + array("type='UInt8' Name='types'", types) +
         "</Cells><PointData>" + array("type='Float32' Name='T'", values) +
         "</PointData><CellData>" + array("type='Int32' Name='zone'", zones) +
         "</CellData></Piece></UnstructuredGrid></VTKFile>";
}

/// The strip's left side.
inline std::string inlet_vtp() {
  return "<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='2' NumberOfLines='1'><Points>"
         "<DataArray format='ascii' type='Float32' NumberOfComponents='3'>0 0 0 0 1 0</DataArray>"
         "</Points><Lines><DataArray format='ascii' type='Int32' Name='connectivity'>0 "
         "1</DataArray>"
         "<DataArray format='ascii' type='Int32' Name='offsets'>2</DataArray></Lines>"
         "</Piece></PolyData></VTKFile>";
}

inline std::string strip_vtm(const std::string& body, const std::string& inlet) {
  return "<VTKFile type='vtkMultiBlockDataSet'><vtkMultiBlockDataSet><DataSet name='internal' "
         "file='" +
         body + "'/><Block name='boundary'><DataSet name='inlet' file='" + inlet +
         "'/></Block></vtkMultiBlockDataSet></VTKFile>";
}

inline std::string strip_pvtu(const std::string& left, const std::string& right) {
  return "<VTKFile type='PUnstructuredGrid'><PUnstructuredGrid><Piece Source='" + left +
         "'/><Piece Source='" + right + "'/></PUnstructuredGrid></VTKFile>";
}

/// Each is a time, as text, and a file.
using ListedSteps = std::vector<std::pair<std::string, std::string>>;

inline std::string pvd_of(const ListedSteps& steps) {
  std::string text = "<VTKFile type='Collection'><Collection>";
  for (const auto& [time, file] : steps)
    text += message("<DataSet timestep='", time, "' file='", file, "'/>");
  return text + "</Collection></VTKFile>";
}

inline std::string series_of(const ListedSteps& steps) {
  std::string text;
  for (const auto& [time, file] : steps)
    text += message(text.empty() ? "" : ",", R"({"name":")", file, R"(","time":)", time, "}");
  return R"({"file-series-version":"1.0","files":[)" + text + "]}";
}

}  // namespace ifc::testing
