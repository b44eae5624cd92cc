#include "formats/exports/run_text.hpp"

#include <algorithm>
#include <vector>

#include "base/message.hpp"
#include "data/channel_groups.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/storage.hpp"
#include "formats/vtk/vtk_numbers.hpp"

namespace ifc::formats {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return lines;
}

/// A time, then a number or a bracketed vector or tensor for each probe.
std::string probe_header(std::string_view row) {
  std::string header = "#Time";
  vtk::take_word(row);
  for (std::size_t probe = 0;; ++probe) {
    const std::string_view first = vtk::take_word(row);
    if (first.empty()) return header;
    std::size_t count = 1;
    for (auto word = first; first[0] == '(' && !word.empty() && !word.ends_with(')'); ++count) {
      word = vtk::take_word(row);
    }
    // OpenFOAM's own order.
    const Names axes =
        count == 6 ? Names{"xx", "xy", "zx", "yy", "yz", "zz"} : component_axes(count);
    if (axes.empty()) header += message(" probe", probe);
    for (const std::string& axis : axes) header += message(" probe", probe, "_", axis);
  }
}

/// Lines keep their numbers, for messages.
std::string from_openfoam(std::string_view text) {
  const std::vector<std::string_view> lines = lines_of(text);
  const auto is_row = [](std::string_view line) {
    return !trimmed(line).empty() && line[0] != '#';
  };
  const auto first = std::find_if(lines.begin(), lines.end(), is_row);
  std::string plain;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const bool heads_probes =
        line + 1 == first && first != lines.end() && text.starts_with("# Probe");
    std::string own = heads_probes ? probe_header(*first) : std::string(*line);
    std::replace_if(
        own.begin(), own.end(), [](char c) { return c == '(' || c == ')' || c == '\t'; }, ' ');
    plain += own + '\n';
  }
  return plain;
}

std::string from_fluent_plot(std::string_view text) {
  constexpr std::string_view kLabels = "(labels";
  std::string plain;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with(kLabels)) {
      std::string names(trimmed(line.substr(kLabels.size(), line.rfind(')') - kLabels.size())));
      if (const std::size_t gap = names.find("\" \""); gap != names.npos) names[gap + 1] = '\t';
      plain += names;
    } else if (!line.starts_with('(') && !line.starts_with(')')) {
      plain += line;
    }
    plain += '\n';
  }
  return plain;
}

bool has_bracketed_rows(std::string_view text) {
  if (!text.starts_with('#')) return false;
  for (const std::string_view line : lines_of(text.substr(0, 1U << 16U))) {
    if (line.starts_with('#') || trimmed(line).empty()) continue;
    std::string_view rest = line;
    return is_number(vtk::take_word(rest)) && line.find('(') != line.npos &&
           line.find_first_of(",;#") == line.npos;
  }
  return false;
}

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
     "run 'foamToVTK -latestTime' in the case, and name the internal.vtu that it writes"},
    {".frd ", "    1C", "a CalculiX result", "convert it with 'ccx2paraview FILE vtu'"},
    {".msh ", "$MeshFormat", "a Gmsh or Fluent mesh", kByMeshio},
    {".xdmf .xmf .med .rmed .e .exo .ex2 .inp .bdf .nas .su2 .mesh .meshb .ply .stl .obj .h5m ", "",
     "a solver's own mesh or result", kByMeshio},
    {".pvtu .pvtp .pvti .pvtr .pvts .vtm .pvd ", "<VTKFile", "a list of other VTK files",
     kByParaView},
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

std::string to_plain_table(std::string text) {
  if (text.starts_with("# Probe 0") || has_bracketed_rows(text)) return from_openfoam(text);
  if (text.starts_with("(title")) return from_fluent_plot(text);
  if (std::string_view(text).substr(0, 400).find("Field Output Report") != text.npos) {
    text.erase(std::min(text.find("  Minimum  "), text.size()));
  }
  return text;
}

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
