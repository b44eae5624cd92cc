#include <catch2/catch.hpp>

#include "base/message.hpp"
#include "vtk_runs.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

void check_square(const std::string& file) {
  const Dataset dataset = read_vtk_run(file);
  CHECK(dataset.channels == Names{"T"});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 3, 4});
  CHECK(dataset.levels[0].grid ==
        Grid{.shape = {4},
             .coords = {0, 0, 1, 0, 1, 1, 0, 1},
             .cells = {{CellType::triangle, CellType::triangle}, {0, 1, 2, 0, 2, 3}, {3, 6}},
             .axis_names = {"x", "y"}});
}

}  // namespace

TEST_CASE("Every encoding of a .vtu file gives the same run") {
  const VtkEncoding encoding{GENERATE("ascii", "binary", "raw", "base64"), GENERATE(false, true),
                             GENERATE(false, true), GENERATE(false, true)};
  CAPTURE(encoding.format, encoding.wide_header, encoding.compressed, encoding.big_endian);
  check_square(square_vtu(encoding));
}

TEST_CASE("Every form of a legacy file gives the same run") {
  for (const std::string& file : square_legacy_files()) check_square(file);
}

TEST_CASE("Blocks of LZ4 and LZMA are read") {
  check_square(compressed_square_vtu(GENERATE("LZ4", "LZMA")));
}

TEST_CASE("A comment decides nothing about a VTK file") {
  const std::string comment = "<!--\n# vtk DataFile Version 3.0\n<AppendedData> _ -->\n<VTKFile";
  check_square(replaced(square_vtu({GENERATE("ascii", "raw")}), "<VTKFile", comment));
  check_square(replaced(square_legacy_files()[0], "title", "<VTKFile>"));
}

TEST_CASE("A legacy heading may spread over lines, or share one with its numbers") {
  std::string file = square_legacy_files()[0];
  const char gap = GENERATE(' ', '\n');
  const auto is_gap = [](char letter) { return letter == ' ' || letter == '\n'; };
  std::replace_if(file.begin() + static_cast<std::ptrdiff_t>(file.find("DATASET")), file.end(),
                  is_gap, gap);
  check_square(file);
  check_square(replaced(file, "double", std::string("double") + gap + "1"));
}

TEST_CASE("Strings are passed over and named, and bits are read") {
  for (const std::string& file : square_legacy_files_with_text()) {
    check_square(file);
    CHECK_THAT(all_notes(read_vtk_run(file)), Contains(R"("label")") || Contains(R"("p", "v")"));
    CHECK(numbers(read_vtk_run(file, R"("channels": ["wet"],)").levels[0].y) ==
          Numbers{1, 0, 1, 1});
  }
  const std::string bits = GENERATE("'ascii'>1 0 1 1", "'binary'>AQAAALA=");
  const std::string file =
      replaced(square_vtu({}), "</PointData>",
               "<DataArray type='Bit' Name='wet' format=" + bits + "</DataArray></PointData>");
  CHECK(numbers(read_vtk_run(file, R"("channels": ["wet"],)").levels[0].y) == Numbers{1, 0, 1, 1});
}

TEST_CASE("A legacy char is signed, however it is spelt") {
  const Dataset dataset = read_vtk_run(square_with("POINT_DATA 4\nSCALARS c char\n255 -1 127 128"));
  CHECK(numbers(dataset.levels[0].y) == Numbers{-1, -1, 127, -128});
}

TEST_CASE("A legacy image's EXTENT counts from its origin") {
  const Dataset dataset = read_vtk_run(legacy_vtk(
      "STRUCTURED_POINTS\nEXTENT 2 4 0 1 3 3\nSPACING 0.5 2 1\nORIGIN 0 5 0\nPOINT_DATA 6\n"
      "COLOR_SCALARS T 1\n0 0.00392157 0.00784314 0.0117647 0.0156863 0.0196078"));
  const Level plain = read_vtk_run(image_vti(false)).levels[0];
  CHECK(dataset.levels[0].grid == plain.grid);
  CHECK(dataset.levels[0].grid.fixed_coords.at(2) == 3.0);
  CHECK(numbers(dataset.levels[0].y) == numbers(plain.y));
}

TEST_CASE("Components are called what the file calls them") {
  const auto [given, expected] = GENERATE(table<Names, Names>({
      {{"XX", "XY", "XZ", "YY", "YZ", "ZZ"}, {"A_xx", "A_xy", "A_zx", "A_yy", "A_yz", "A_zz"}},
      {{"S11", "S22", "S33", "S12", "S13", "S23"},
       {"A_xx", "A_yy", "A_zz", "A_xy", "A_zx", "A_yz"}},
      {{"D1", "D2", "D3"}, {"A_x", "A_y", "A_z"}},
      {{"0", "1", "2"}, {"A_x", "A_y", "A_z"}},
      {{"X", "", ""}, {"A_x", "A_y", "A_z"}},
      {{"Min", "Mid", "Max"}, {"A_Min", "A_Mid", "A_Max"}},
      {{"", "in%20plane", ""}, {"A_0", "A_in plane", "A_2"}},
  }));
  std::string data = message("POINT_DATA 4\nFIELD f 2\nA ", given.size(), " 4 float\n");
  for (std::size_t i = 0; i < 4 * given.size(); ++i) data += "1 ";
  data += "\nMETADATA\nCOMPONENT_NAMES\n";
  for (const std::string& name : given) data += name + "\n";
  CHECK(read_vtk_run(square_with(data + "\nn 1 4 int\n1 2 3 4")).channels == expected);
}

TEST_CASE("Of arrays with one name, XML gives the first and a legacy file the last") {
  const std::string xml =
      replaced(square_vtu({}), "</PointData>",
               "<DataArray type='Float32' Name='T' format='ascii'>9 9 9 9</DataArray></PointData>");
  const std::string legacy =
      square_with("POINT_DATA 4\nFIELD f 2\nT 1 4 float\n9 9 9 9\nT 1 4 float\n1 2 3 4");
  for (const std::string& file : {xml, legacy}) {
    check_square(file);
    CHECK_THAT(all_notes(read_vtk_run(file)), Contains(R"(several arrays called "T")"));
  }
  const Dataset both = read_vtk_run(
      square_with("POINT_DATA 4\nFIELD f 2\nU_x 1 4 float\n9 9 9 9\nU 2 4 float\n1 5 2 6 3 7 4 8"));
  CHECK(both.channels == Names{"U_x_2", "U_x", "U_y"});
  CHECK(numbers(both.levels[0].y) == Numbers{9, 9, 9, 9, 1, 2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE("The pieces of a lattice take their places") {
  const Level level = read_vtk_run(pieces_vtr(), R"("axes": ["x", "y"],)").levels[0];
  CHECK(level.grid.coords == Numbers{0.5, 0.5, 3, 0.5});
  CHECK(numbers(level.y) == Numbers{7, 8});
}

TEST_CASE("A VTK file that is cut anywhere before its last value is refused") {
  for (const std::string& file :
       {square_vtu({"raw", true, true}), square_vtu({"binary"}), square_legacy_files()[3]}) {
    const std::size_t end = std::min(file.find("\n</AppendedData>"), file.size() - 1);
    for (std::size_t size = 0; size < end; ++size) {
      CHECK_THROWS_WITH(read_vtk_run(file.substr(0, size)), Contains("u.vtu"));
    }
  }
}

TEST_CASE("Vectors and tensors become components, and numbering is left out") {
  std::string data =
      "POINT_DATA 4\nVECTORS U float\n1 2 1e-20 1 2 0 1 2 0 1 2 0\nFIELD f 3\n"
      "GlobalNodeId 1 4 float\n7 8 9 10\nmaterial 1 4 int\n1 1 1 1\nmy%20stress 6 4 float\n";
  for (int i = 0; i < 24; ++i) data += std::to_string(i) + " ";
  const Dataset dataset = read_vtk_run(square_with(data));
  CHECK(dataset.channels == Names{"U_x", "U_y", "U_z", "my stress_xx", "my stress_yy",
                                  "my stress_zz", "my stress_xy", "my stress_yz", "my stress_zx"});
  CHECK(dataset.levels[0].value(8) == 0);
  CHECK(dataset.levels[0].value(4 * 4 + 1) == 7);
  CHECK_THAT(dataset.notes.at(0), Contains(R"(left out "GlobalNodeId", "material")"));

  const Dataset chosen = read_vtk_run(square_with(data), R"("channels": ["material", "U"],)");
  CHECK(chosen.channels == Names{"material", "U_x", "U_y", "U_z"});
  CHECK(numbers(read_vtk_run(square_with(data), R"("channels": ["u_y"],)").levels[0].y) ==
        Numbers{2, 2, 2, 2});
  CHECK_THROWS_WITH(read_vtk_run(square_with(data), R"("channels": ["p"],)"),
                    Contains("has no \"p\""));
}

TEST_CASE("Values stay at the cells, unless some exist only at the points") {
  const std::string at_cells = "CELL_DATA 2\nSCALARS p float 1\n10 20\n";
  const Dataset both =
      read_vtk_run(square_with(at_cells + "POINT_DATA 4\nSCALARS p float\n0 0 0 0"));
  CHECK(numbers(both.levels[0].y) == Numbers{10, 20});
  CHECK(both.levels[0].grid.corners == Numbers{0, 0, 1, 0, 1, 1, 0, 1});
  CHECK(both.levels[0].grid.coords == Numbers{2.0 / 3, 1.0 / 3, 1.0 / 3, 2.0 / 3});

  const Dataset mixed =
      read_vtk_run(square_with(at_cells + "POINT_DATA 4\nSCALARS u float\n1 2 3 4"));
  CHECK(mixed.channels == Names{"u", "p"});
  CHECK(numbers(mixed.levels[0].y) == Numbers{1, 2, 3, 4, 15, 10, 15, 20});
}

TEST_CASE("A mesh that is one cell thick is a plane, unless its faces differ") {
  const Grid flat = read_vtk_run(thin_vtk("CELL_DATA 2\nSCALARS p float\n1 2")).levels[0].grid;
  CHECK(flat.dimensions() == 2);
  CHECK(flat.cells.types == std::vector{CellType::quad, CellType::triangle});
  const std::string at_points = "POINT_DATA 10\nSCALARS u float\n1 2 3 4 5 1 2 3 4 ";
  CHECK(numbers(read_vtk_run(thin_vtk(at_points + "5")).levels[0].y) == Numbers{1, 2, 3, 4, 5});
  CHECK(read_vtk_run(thin_vtk(at_points + "6")).levels[0].grid.dimensions() == 3);
}

TEST_CASE("An image keeps its extent, with x as its first axis") {
  const Dataset nodes = read_vtk_run(image_vti(false));
  CHECK(nodes.levels[0].grid ==
        Grid{.shape = {3, 2}, .extent = {1, 2, 5, 7}, .axis_names = {"x", "y"}});
  CHECK(numbers(nodes.levels[0].y) == Numbers{0, 3, 1, 4, 2, 5});
  const Dataset cells = read_vtk_run(image_vti(true));
  CHECK(cells.centering == Centering::cell);
  CHECK(cells.levels[0].grid == Grid{.shape = {2}, .extent = {1, 2}, .axis_names = {"x"}});
  CHECK_THROWS_WITH(read_vtk_run(image_vti(true), R"("centering": "node",)"), Contains("at cells"));

  const Grid turned =
      read_vtk_run(image_vti(false, "Direction='0 -1 0 1 0 0 0 0 1'")).levels[0].grid;
  CHECK(turned.coords == Numbers{0, 6, 0, 6.5, 0, 7, -2, 6, -2, 6.5, -2, 7});
  const Grid graded =
      read_vtk_run(legacy_vtk("RECTILINEAR_GRID\nDIMENSIONS 3 1 1\nX_COORDINATES 3 float\n0 1 5\n"
                              "POINT_DATA 3\nSCALARS T float\n1 2 3"))
          .levels[0]
          .grid;
  CHECK(graded.coords == Numbers{0, 1, 5});
  CHECK(graded.cells.size() == 2);
}

TEST_CASE("Pieces are joined, and cells of a lower dimension and unused points dropped") {
  const std::string one = square_vtu({});
  const std::string piece =
      one.substr(one.find("<Piece"), one.find("</Unstr") - one.find("<Piece"));
  const Grid two = read_vtk_run(replaced(one, piece, piece + piece)).levels[0].grid;
  CHECK(two.cells.nodes == std::vector<std::uint32_t>{0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7});

  const Dataset pixel =
      read_vtk_run(legacy_vtk("UNSTRUCTURED_GRID\nPOINTS 5 float\n9 9 9 0 0 0 1 0 0 0 1 0 1 1 "
                              "0\nCELLS 3 10\n1 0 2 1 2 4 1 2 3 4\n"
                              "CELL_TYPES 3\n1 3 8\nPOINT_DATA 5\nSCALARS T float\n0 1 2 3 4"));
  CHECK(pixel.levels[0].grid.cells == Cells{{CellType::quad}, {0, 1, 3, 2}, {4}});
  CHECK(numbers(pixel.levels[0].y) == Numbers{1, 2, 3, 4});
}

TEST_CASE("A file may have thousands of pieces, but its elements may not nest deeply") {
  const std::string one = polyhedron_vtu(true);
  const std::size_t start = one.find("<Piece");
  const std::string piece = one.substr(start, one.find("</Unstr") - start);
  const auto with = [&](const std::string& part, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += part;
    return read_vtk_run(replaced(one, piece, all + piece));
  };
  CHECK(with(piece, 1999).levels[0].grid.nodes() == 4000);
  CHECK(with("<a b='<c>'/><!-- <d> --><?e <f>?>", 100).levels[0].grid.nodes() == 2);
  for (const char* open : {"<a>", "<a b='/>'>", "<a><!-- </a> -->", "<a='>", "<a b=\"></a>\">"})
    CHECK_THROWS_WITH(with(open, 100'000), Contains("within each other"));
}

TEST_CASE("A fault in a VTK file is named") {
  const std::string text = square_vtu({});
  const auto [file, cause] = GENERATE_COPY(table<std::string, std::string>({
      {replaced(text, "Points='4'", "Points='4000000000'"), "past the limit"},
      {replaced(square_vtu({"binary", true, true}), "Points='4'", "Points='100000000'"),
       "does not hold"},
      {replaced(text, " 0 2 3", " 0 2 4"), "points that it lacks"},
      {replaced(text, " 5 5", " 5 79"), "VTK type 79"},
      {replaced(text, " 5 5", " 5 9"), "has 3 nodes but needs 4"},
      {replaced(text, " 3 6", " 7 6"), "do not add up"},
      {replaced(square_vtu({"raw", false, true}), "ZLib", "Zstd"), "save it with zlib"},
      {replaced(square_vtu({"raw", false, true}), "ZLib", "LZ4"), "does not hold"},
      {replaced(square_vtu({"raw", false, true}), "ZLib", "LZMA"), "does not hold"},
      {replaced(pieces_vtr(), "'4 5 0 1", "'1 2 0 1"), "do not fill a box"},
      {legacy_vtk("MULTIBLOCK\nCHILDREN 2\n"), "Merge Blocks"},
      {"<VTKFile type='PUnstructuredGrid'/>", "Merge Blocks"},
      {"1 2\n3 4\n", "not a VTK file"},
      {square_with(""), "has no values"},
      {square_with("POINT_DATA 3\nSCALARS T float\n1 2 3"), "does not fit the mesh"},
      {legacy_vtk("STRUCTURED_POINTS\nDIMENSIONS 9000 9000 9000\n"), "past the limit"},
      {legacy_vtk("POLYDATA\nPOINTS 100000000 float\n0 0 0"), "too few numbers"},
  }));
  CHECK_THROWS_WITH(read_vtk_run(file), Contains(cause) && Contains("u.vtu"));
}

TEST_CASE("A solver's own format is refused with the command that converts it") {
  const auto [name, bytes, cure] = GENERATE(table<std::string, std::string, std::string>({
      {"job.frd", "    1C\n    1UUSER\n", "ccx2paraview job.frd vtu"},
      {"part.msh", "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n", "meshio convert part.msh"},
      {"U", "FoamFile\n{\n version 2.0;\n}\n", "foamToVTK"},
      {"job.odb", std::string("\0\1\2", 3), "Field Output"},
  }));
  CHECK_THROWS_WITH(read_folder({{"runs.csv", "a,mesh,file\n1,2," + name}, {name, bytes}}),
                    Contains(cure));
}

}  // namespace ifc::testing
