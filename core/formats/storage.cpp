#include "formats/storage.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "formats/exports/run_text.hpp"
#include "formats/exports/solver_formats.hpp"
#include "formats/manifest.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/row_labels.hpp"
#include "formats/sheet.hpp"
#include "formats/step_files.hpp"
#include "formats/vtk/collections.hpp"
#include "formats/vtk/vtk_field.hpp"

namespace ifc::formats {
namespace {

constexpr std::uint64_t kTextBytes = std::uint64_t{1} << 30U;
/// The text, its cells and its numbers are all held at once.
constexpr std::uint64_t kMemoryPerTextByte = 8;

/// Splits "runs.npz:x" at the colon that follows an archive's name.
std::pair<std::string, std::string> split_reference(const std::string& reference) {
  const std::size_t colon = reference.rfind(':');
  const std::string path = reference.substr(0, colon);
  const bool archive = has_extension(path, ".npz") || has_extension(path, ".mat");
  if (colon == std::string::npos || !archive) return {reference, ""};
  return {path, reference.substr(colon + 1)};
}

Array read_npz(Storage& storage, const std::string& path, std::string name) {
  std::vector<std::string> names;
  for (const std::string& member : storage.list_zip(path)) {
    if (member.ends_with(".npy")) names.push_back(member.substr(0, member.size() - 4));
  }
  if (names.empty()) fail(path, " holds no .npy arrays");
  if (name.empty() && names.size() > 1) {
    fail(path, " holds the arrays ", listed(names), ": name one, as in ", path, ":", names[0]);
  }
  if (name.empty()) name = names[0];
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    fail(path, " has no array ", in_quotes(name), "; it holds ", listed(names));
  }
  return read_npy(*storage.open_zip(path, name + ".npy"), message(path, ":", name));
}

bool is_binary_array(const std::string& path) {
  return has_extension(path, ".npy") || has_extension(path, ".npz") || has_extension(path, ".mat");
}

/// A table may have any name, so a solver's format is suspected only once reading has failed.
template <class Parse>
auto read_as_text(Storage& storage, const std::string& path, const Parse& parse) {
  const std::unique_ptr<Stream> stream = storage.open(path);
  try {
    return parse(read_text(*stream, path));
  } catch (const Error&) {
    std::string start(std::min<std::uint64_t>(stream->size(), 2048), '\0');
    storage.open(path)->read(std::as_writable_bytes(std::span(start)));
    refuse_solver_format(path, start);
    throw;
  }
}

}  // namespace

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

RunArray read_run_array(Storage& storage, const std::string& reference) {
  if (auto held = storage.held_array(reference)) return *std::move(held);
  const std::string path = split_reference(reference).first;
  if (is_binary_array(path)) return {read_array(storage, reference)};
  return read_as_text(storage, path,
                      [&](std::string text) { return read_run_text(std::move(text), path); });
}

bool lacks_run(Storage& storage, const std::string& reference) {
  const std::size_t star = reference.find('*');
  if (star == std::string::npos) return storage.lacks(split_reference(reference).first);
  const std::size_t start = reference.rfind('/', star) + 1;
  const Names names = storage.list_folder(reference.substr(0, start));
  return storage.lacks(reference) &&
         std::none_of(names.begin(), names.end(), [&](const auto& name) {
           return name.starts_with(reference.substr(start, star - start));
         });
}

Grid read_mesh(Storage& storage, const std::string& reference) {
  if (!vtk::is_vtk(reference)) return to_coords(read_array(storage, reference));
  Grid grid = vtk::to_grid(vtk::read_blocks(storage, {reference}));
  if (grid.unstructured()) return grid;
  fail(reference,
       " is a regular grid, and has no coords: give its \"shape\" and \"extent\" instead");
}

Array read_array(Storage& storage, const std::string& reference, const Names& stated,
                 StudyRoles* study, const WordReader& words) {
  if (auto held = storage.held_array(reference)) return std::move(held->array);
  const auto [path, name] = split_reference(reference);
  if (has_extension(path, ".npz")) return read_npz(storage, path, name);
  if (has_extension(path, ".mat")) return storage.read_matlab(path, name);
  if (has_extension(path, ".npy")) return read_npy(*storage.open(path), path);
  if (vtk::is_vtk(path) || names_steps(path)) {
    fail(path, vtk::is_vtk(path) ? " is a VTK file" : " is a series",
         ", which holds one run: name it in a run table, or in a list as \"y\": "
         "[\"...\"]");
  }
  return read_as_text(storage, path, [&](std::string text) {
    Array table = read_table(Sheet(std::move(text), reference), words);
    leave_out_labels(table, stated, study);
    return table;
  });
}

Dataset read_dataset(Storage& storage, const std::string& path, const ModelColumns& model) {
  if (is_binary_array(path) || vtk::is_vtk(path) || names_steps(path) ||
      has_extension(path, ".safetensors")) {
    fail(path, " is not a dataset: name a dataset.json that lists the arrays, or a run table");
  }
  StudyRoles roles(model);
  return roles.settle([&] {
    return has_extension(path, ".json") ? read_manifest(storage, path, roles)
                                        : read_run_table(storage, path, {}, roles);
  });
}

std::string choose_entry(const std::vector<std::string>& paths, const std::string& place) {
  for (const std::string_view wanted : {"dataset.json", "runs.csv", ".json", ".csv"}) {
    std::vector<std::string> found;
    for (const std::string& path : paths) {
      const std::string name = lowercase(file_name(path));
      if (name.starts_with('.')) continue;
      if (wanted[0] == '.' ? name.ends_with(wanted) : name == wanted) found.push_back(path);
    }
    if (found.size() == 1) return found[0];
    if (found.size() > 1) {
      fail("any of ", listed(found), " in ", place,
           " could describe the dataset: name one, or call just one dataset.json or runs.csv");
    }
  }
  fail("there is no dataset.json and no run table (runs.csv) in ", place);
}

std::string read_text(Stream& stream, const std::string& path) {
  if (stream.size() > kTextBytes) {
    fail(path, " is larger than the limit of 1 GiB for a text file: save it as .npy");
  }
  stream.admit(stream.size() * kMemoryPerTextByte);
  std::string text(static_cast<std::size_t>(stream.size()), '\0');
  stream.read(std::as_writable_bytes(std::span(text)));
  if (text.find('\0') != std::string::npos) {
    fail(path, " is not UTF-8 text: save a workbook or a UTF-16 file as \"CSV UTF-8\", and give a ",
         "binary array its extension (.npy, .npz or .mat)");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string resolve(const std::string& origin, std::string reference) {
  std::replace(reference.begin(), reference.end(), '\\', '/');
  if (reference.starts_with('/')) return reference;
  while (reference.starts_with("./")) reference.erase(0, 2);
  return origin.substr(0, origin.rfind('/') + 1) + reference;
}

bool has_extension(std::string_view path, std::string_view extension) {
  return lowercase(path).ends_with(extension);
}

}  // namespace ifc::formats
