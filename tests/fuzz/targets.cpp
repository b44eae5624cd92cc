#include "targets.hpp"

#include <stdexcept>

#include "formats/export_samples.hpp"
#include "formats/folder.hpp"
#include "formats/series_samples.hpp"
#include "formats/vtk_samples.hpp"
#include "typed_values.hpp"

namespace ifc::fuzz {
namespace {

using testing::counting_npy;
using testing::npy_file;
using Seeds = std::vector<std::string>;

void require_consistent(const Array& array) {
  const bool named = !array.columns.empty();
  const std::size_t count = formats::element_count(array.shape);
  if (formats::value_count(array.values) != count ||
      (array.imaginary && formats::value_count(*array.imaginary) != count) ||
      (named && array.columns.size() != array.shape.at(1))) {
    throw std::logic_error("an array does not match its shape");
  }
}

/// Form feeds split the input into the entry file and the text files that it may name.
void parse_folder(const std::string& entry, const std::string& input) {
  static const testing::Folder arrays = {{"x.npy", counting_npy({2, 3})},
                                         {"y.npy", counting_npy({2, 2, 4})},
                                         {"z.npz/p.npy", counting_npy({4, 2})},
                                         {"z.npz/q.npy", counting_npy({2})}};
  testing::Folder folder = arrays;
  std::size_t start = 0;
  for (const char* name : {entry.c_str(), "a", "b", "c"}) {
    const std::size_t end = std::min(input.find('\f', start), input.size());
    folder[name] = input.substr(start, end - start);
    start = std::min(end + 1, input.size());
  }
  Dataset dataset = testing::read_folder(folder, entry);
  drop_nonfinite_runs(dataset);
  check(dataset);
}

void parse_run_file(const std::string& name, const std::string& input) {
  Dataset dataset = testing::read_folder({{"runs.csv", "a,mesh,file\n1,2," + name}, {name, input}});
  drop_nonfinite_runs(dataset);
  check(dataset);
}

/// The input is the name of a run and then the files below, with form feeds between them.
void parse_series(const std::string& input) {
  testing::Folder folder;
  std::size_t start = 0;
  for (const char* name :
       {"runs.csv", "a.pvd", "a.series", "a.vtm", "a.pvtu", "1.vtu", "2.vtu", "b.vtp"}) {
    const std::size_t end = std::min(input.find('\f', start), input.size());
    folder[name] = input.substr(start, end - start);
    start = std::min(end + 1, input.size());
  }
  folder["runs.csv"].insert(0, "a,mesh,file\n1,2,");
  Dataset dataset = testing::read_folder(folder, "runs.csv");
  drop_nonfinite_runs(dataset);
  check(dataset);
}

Seeds series_seeds() {
  using namespace testing;
  const std::string files = message("\f", pvd_of({{"0", "1.vtu"}, {"0.5", "a.vtm"}}), "\f",
                                    series_of({{"1", "a.vtm"}, {"2e0", "1.vtu"}}), "\f",
                                    strip_vtm("2.vtu", "b.vtp"), "\f", strip_pvtu("1.vtu", "2.vtu"),
                                    "\f", strip_vtu(0), "\f", strip_vtu(1), "\f", inlet_vtp());
  return {"a.pvd" + files, "a.series" + files, "a.vtm" + files, "a.pvtu" + files, "*.vtu" + files};
}

Seeds vtk_xml_seeds() {
  using testing::square_vtu;
  return {square_vtu({}),
          square_vtu({"binary", true}),
          square_vtu({"raw", false, true}),
          square_vtu({"raw", true, false, true}),
          square_vtu({"base64", true, true}),
          testing::compressed_square_vtu("LZ4"),
          testing::compressed_square_vtu("LZMA"),
          testing::pieces_vtr(),
          testing::polyhedron_vtu(true),
          testing::polyhedron_vtu(false),
          testing::image_vti(true),
          testing::image_vti(false, "Direction='0 -1 0 1 0 0 0 0 1'")};
}

Seeds vtk_legacy_seeds() {
  Seeds seeds = testing::square_legacy_files();
  for (const std::string& file : testing::square_legacy_files_with_text()) seeds.push_back(file);
  seeds.push_back(testing::cube_and_quad_vtk("1", "9"));
  seeds.push_back(testing::legacy_vtk(
      "STRUCTURED_POINTS\nEXTENT 1 3 0 1 2 3\nCELL_DATA 2\nCOLOR_SCALARS c 1\n0 1\nFIELD f 2\n"
      "vtkGhostType 1 2 char\n0 32\nU 2 2 float\n1 2 3 4\nMETADATA\nCOMPONENT_NAMES\nY\nX\n\n"));
  seeds.push_back(testing::thin_vtk("CELL_DATA 2\nVECTORS U float\n1 2 0 3 4 0"));
  seeds.push_back(testing::thin_vtk(
      "CELL_DATA 2\nSCALARS p int\n1 2\nPOINT_DATA 10\nSCALARS u int\n1 2 3 4 5 1 2 3 4 5"));
  seeds.push_back(
      testing::legacy_vtk("RECTILINEAR_GRID\nDIMENSIONS 2 2 1\nX_COORDINATES 2 float\n0 "
                          "1\nCELL_DATA 1\nSCALARS T float\n1"));
  seeds.push_back(testing::legacy_vtk(
      "UNSTRUCTURED_GRID\nPOINTS 3 float\n0 0 0 4 0 0 0 4 0\nCELLS 1 6\n5 1 3 0 1 2\n"
      "CELL_TYPES 1\n42\nPOINT_DATA 3\nSCALARS p float\n1 2 3"));
  for (const char* cell :
       {"39\n38 7 5 0 1 2 3 4 5 5 6 7 8 9 4 0 1 6 5 4 1 2 7 6 4 2 3 8 7 4 3 4 9 8 4 4 0 5 9\n"
        "CELL_TYPES 1\n42",
        "11\n10 0 1 2 3 4 5 6 7 8 9\nCELL_TYPES 1\n41",
        "10\n9 0 1 2 3 4 5 6 7 8\nCELL_TYPES 1\n28"}) {
    seeds.push_back(testing::legacy_vtk(
        std::string("UNSTRUCTURED_GRID\nPOINTS 10 float\n0 0 0 2 0 0 2 2 0 1 3 0 0 2 0 0 0 1 2 0 1 "
                    "2 2 1 1 3 1 0 2 1\nCELLS 1 ") +
        cell + "\nPOINT_DATA 10\nSCALARS p float\n1 2 3 4 5 1 2 3 4 5"));
  }
  return seeds;
}

Seeds export_seeds() {
  Seeds seeds = testing::exports_of_three_nodes();
  for (const std::string& history : testing::exports_of_a_history()) seeds.push_back(history);
  for (const auto& history : testing::openfoam_histories()) seeds.push_back(std::get<0>(history));
  for (const std::string& text : testing::exports_of_complex_values()) seeds.push_back(text);
  for (const std::string& text : testing::tecplot_rectangles()) seeds.push_back(text);
  seeds.emplace_back("t [s],x,T\n0,0,1\n0,1,2\n5,1,6\n5,0,5\n");
  seeds.emplace_back(
      "VARIABLES=x y z p\nZONE N=6 E=2 ET=BRICK F=FEBLOCK\n0 1 0 0 1 0 0 0 1 0 0 1 3*0 3*1 6*2\n1 "
      "2 3 3 4 5 6 6 1 2 3 3 4*4");
  return seeds;
}

Seeds npy_seeds() {
  return {counting_npy({2, 3}),
          counting_npy({}),
          npy_file("'>f4'", "(2, 1, 2)", std::vector<float>(4), "True"),
          npy_file("'<f2'", "(2L,)", std::vector<short>(2)),
          npy_file("'>c8'", "(2, 2)", std::vector<float>(8), "True"),
          npy_file("'|u1'", "(2, 2)", std::vector<char>(4), "True")};
}

Seeds table_seeds() {
  return {"1.5 -2e3\n# note\n3D0 nan # end\n",
          "Title;;\r\na;b\r\n[m];-\r\n1,5;1.000\r\n#N/A;\r\n",
          ",\"a \"\"b\"\"\",notes\n0,\"1,234.5\",so\n1,2,\n",
          "load\n0,5\n",
          "case,p\n1,1+2i\n2,(3e-1-4j)\n",
          "a\tb\n1\t1\t\t2\n2\t3\t4\n3\t5\t6\n"};
}

Seeds manifest_seeds() {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): a manifest's files follow it.
  return {
      R"({"channels":["u","v"],"centering":"cell","levels":[
              {"mesh":8,"x":"x.npy","y":"y.npy","coords":"z.npz:p"}]})",
      R"({"inputs":["E"],"runs_in_columns":"y","levels":[
              {"spacing":[1,2],"x":"a","y":"z.npz:p","shape":[2,2],"order":"F"}]})"
      "\fE,nu\n1,2\n3,4",
      R"({"levels":[{"fidelity":"z.npz:q","x":"x.npy","y":["a","b"],"columns":["x","u"]}]})"
      "\f0 1\n1 2\f0 3\n1 4",
      R"({"levels":[{"mesh":2,"x":"x.npy","y":"a","coords":"z.npz:p","cells":"b","axes":["x [m]","y"]}]})"
      "\f1 2 3 4\n5 6 7 8\f2 1 0 -1\n0 1 3 2",
      R"({"time_unit":"s","levels":[{"mesh":2,"x":"x.npy","y":"y.npy","times":[0,2]}]})",
      R"({"runs":"a","outputs":["d","l"]})"
      "\fE,mesh,d,l\n1,8,2,3\n2,9,4,5"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

Seeds run_table_seeds() {
  return {("run,E [GPa],mesh,file\nr1,1.5,8,a\nr2,2,9,b\fx,y,u,p\n0,0,1,2\n1,1,3,4"
           "\fp,u,x,y\n1,2,0,0\n3,4,1,1"),
          "Title\nE;spacing;file;coords\n1,5;0,1;a;c\n2;0,2;b;c\f1\n2\f3 nan\f0\n1",
          "case,cost,mesh,output\n1,2,8,1+2i\n2,3,8,3\n1,2,9,4\n2,3,9,5",
          ("E,mesh,file\n1,8,a\n2,8,b\fz,Y,NO,p\n0,0,0,1\n1,0,0,1\n2,0,0,1\n3,0,0,1\n4,1,0,1"
           "\fz,Y,NO,p\n0,0,0,1\n1,2,0.5,1\n2,0,0,1i\n3,0,0,1\n4,1,0,1"),
          "# id E fidelity output\n1 2 0 3\n2 4 1 5",
          ("a,metal,mesh,output,status,range: a=1..9 int,where: a < 9\n1,tin,8,2,done\n"
           "2,zinc,8,3,\n3,tin,8,,failed\n4,zinc,8,,"),
          "E\tmesh\tfile\n1\t8\ty.npy\n"};
}

}  // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): the model target changes its copy.
std::vector<Target> targets() {
  return {
      {"npy", [](std::string input) { require_consistent(testing::read_file("a.npy", input)); },
       npy_seeds},
      {"table", [](std::string input) { require_consistent(testing::read_file("a.csv", input)); },
       table_seeds},
      {"manifest", [](std::string input) { parse_folder("dataset.json", input); }, manifest_seeds},
      {"run_table", [](std::string input) { parse_folder("runs.csv", input); }, run_table_seeds},
      {"vtk_xml", [](std::string input) { parse_run_file("a.vtu", input); }, vtk_xml_seeds},
      {"vtk_legacy", [](std::string input) { parse_run_file("a.vtk", input); }, vtk_legacy_seeds},
      {"series", [](std::string input) { parse_series(input); }, series_seeds},
      {"export", [](std::string input) { parse_run_file("a.txt", input); }, export_seeds},
      {"arguments",
       [](std::string input) {
         if (input.starts_with(':')) {
           command::parse_shape(input.substr(1));
         } else {
           require_consistent(
               command::parse_run(input, {parse_range("a=0..1"), parse_range("b=p|q")}));
         }
       },
       [] {
         return Seeds{"-6e-1,p", "a=1, b=q", ":128x64"};
       }},
      model_target(),
      quantity_target(),
      matlab_name_target(),
  };
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace ifc::fuzz
