#include "formats/exports/solver_formats.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "base/text.hpp"

namespace ifc::formats {
namespace {

struct SolverFormat {
  std::string_view extensions;  ///< Each followed by a space.
  std::string_view mark;        ///< Text near the start of such a file, or nothing.
  std::string_view kind;
  std::string_view cure;
};

constexpr std::string_view kByMeshio = "convert it with 'meshio convert FILE out.vtu'";
constexpr std::string_view kByParaView =
    "convert it with pvpython -c \"from paraview.simple import *; "
    "SaveData('out.vtu', MergeBlocks(OpenDataFile('FILE')))\"";

constexpr auto kSolverFormats = std::to_array<SolverFormat>({
    {".foam ", "FoamFile", "part of an OpenFOAM case",
     "run 'foamToVTK' in the case, and name the .series that it writes, or for one time a .vtm"},
    {".frd ", "    1C", "a CalculiX result", "convert it with 'ccx2paraview FILE vtu'"},
    {".msh ", "$MeshFormat", "a Gmsh or Fluent mesh", kByMeshio},
    {".xdmf .xmf .med .rmed .e .exo .ex2 .inp .bdf .nas .su2 .mesh .meshb .ply .stl .obj .h5m ", "",
     "a solver's own mesh or result", kByMeshio},
    {".vtmb .vthb .vtpc .htg ", "<VTKFile", "another kind of VTK file", kByParaView},
    {".cgns .case .encas .cas .vtkhdf .plt .szplt .pos ", "#!TDV", "a solver's own result",
     kByParaView},
    {".odb ", "", "an Abaqus database", "export the field with Report > Field Output, as CSV"},
    {".rst .rth ", "", "an Ansys result",
     "export it as text with the nodes' locations, or with PyAnsys's save_as_vtk"},
    {".mph ", "", "a COMSOL model", "export the field with Results > Export > Data, as .vtu"},
    {".op2 ", "", "a Nastran result", "convert it to .vtu with pyNastran's nastran_to_vtk"},
    {".h5 .hdf5 ", "\x89HDF", "an HDF5 file",
     "convert the .xdmf beside it with 'meshio convert', or save its arrays as .npy"},
});

}  // namespace

void refuse_solver_format(const std::string& path, std::string_view start) {
  const std::string extension =
      lowercase(path.substr(std::min(path.rfind('.'), path.size()))) + ' ';
  for (const bool by_name : {true, false}) {
    for (const auto& [extensions, mark, kind, cure] : kSolverFormats) {
      const bool fits = by_name
                            ? extension.size() > 2 && extensions.find(extension) != extensions.npos
                            : !mark.empty() && start.find(mark) != start.npos;
      if (!fits) continue;
      std::string command(cure);
      if (const std::size_t at = command.find("FILE"); at != command.npos)
        command.replace(at, 4, path);
      fail(path, " is ", kind, ", which is not read directly: ", command);
    }
  }
}

}  // namespace ifc::formats
