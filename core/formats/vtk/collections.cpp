#include "formats/vtk/collections.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/numbers.hpp"
#include "formats/vtk/cell_types.hpp"
#include "formats/vtk/pieces.hpp"
#include "formats/vtk/xml_document.hpp"
#include "ifc/limits.hpp"
#include "space/cell_shape.hpp"
#include "space/check_grid.hpp"

namespace ifc::formats::vtk {
namespace {

constexpr std::size_t kMaxBlocks = 100'000;

void add_listed(const Node* group, const std::string& path, std::string_view name,
                std::vector<Listed>& all) {
  for (const Node* node : children(group)) {
    const std::string_view own = attribute(node, "name");
    const std::string_view file =
        attribute(node, attribute(node, "Source").empty() ? "file" : "Source");
    add_listed(node, path, own.empty() ? name : own, all);
    if (file.empty()) continue;
    all.push_back({resolve(path, std::string(file)), printable(own.empty() ? name : own)});
    if (!has_extension(path, ".pvd")) continue;
    const std::string_view text = trimmed(attribute(node, "timestep"));
    const std::optional<double> time = text.empty() ? 0.0 : parse_plain_number(text);
    if (!time || !std::isfinite(*time))
      fail(path, " gives ", in_quotes(file), " the timestep ", in_quotes(text),
           ", which is no number");
    all.back().time = *time;
    all.back().name = message(attribute(node, "group"), "/", attribute(node, "part"), "/", own);
  }
}

std::vector<Listed> read_list_at(Storage& storage, const std::string& path) {
  return read_list(read_text(*storage.open(path), path), path);
}

/// A piece without points, as a process may write, gives none.
std::optional<File> read_block(Storage& storage, const std::string& path) {
  if (is_list(path) && !is_parallel(path))
    fail(path,
         " is a list within a list: name its files directly, or apply Merge Blocks in ParaView");
  std::vector<File> pieces;
  const std::vector<Listed> listed =
      is_parallel(path) ? read_list_at(storage, path) : std::vector{Listed{path}};
  for (const Listed& piece : listed) {
    File own = read_file(*storage.open(piece.path), piece.path);
    own.source = path;
    if (own.lattice || !own.points.empty()) pieces.push_back(std::move(own));
  }
  return pieces.empty() ? std::nullopt : std::optional(join_pieces(std::move(pieces)));
}

/// Its cells as a mesh may hold them.
CellConverter converted_cells(const File& file, std::size_t most) {
  if (!file.cells.empty() && last_node(file.cells) >= file.points.size() / 3)
    fail(file.source, " is damaged: its cells name points that it lacks");
  CellConverter ours;
  for (std::uint32_t row = 0; row < file.cells.size() && ours.cells.size() < most; ++row)
    ours.add(file, row);
  return ours;
}

std::size_t dimensions_of(const File& file) {
  if (file.lattice)
    return 3 - std::count(file.lattice->points.begin(), file.lattice->points.end(), 1);
  std::size_t most = 0;
  for (const CellType type : converted_cells(file, 64).cells.types)
    most = std::max<std::size_t>(most, find_shape(type)->dimensions);
  return most;
}

}  // namespace

std::vector<Listed> read_list(std::string text, const std::string& path) {
  const XmlDocument document(std::move(text), path);
  std::vector<Listed> all;
  add_listed(document.root, path, "", all);
  if (all.empty()) fail(path, " lists no files");
  const std::size_t most = has_extension(path, ".pvd") ? limits::kSteps : kMaxBlocks;
  if (all.size() > most) fail(path, " is past the limit of ", most, " files");
  return all;
}

File read_blocks(Storage& storage, const std::vector<std::string>& paths, bool has_patches) {
  std::vector<Listed> blocks;
  for (const std::string& path : paths) {
    for (Listed& own :
         has_extension(path, ".vtm") ? read_list_at(storage, path) : std::vector{Listed{path}})
      blocks.push_back(std::move(own));
    if (blocks.size() > kMaxBlocks) fail(path, " is past the limit of ", kMaxBlocks, " files");
  }
  const auto is_surface = [](const Listed& block) { return has_extension(block.path, ".vtp"); };
  if (!has_patches && !std::all_of(blocks.begin(), blocks.end(), is_surface))
    std::erase_if(blocks, is_surface);
  std::vector<std::pair<std::string, File>> files;
  std::size_t highest = 0, points = 0;
  for (const Listed& block : blocks) {
    std::optional<File> file = read_block(storage, block.path);
    if (!file) continue;
    if (blocks.size() == 1) return *std::move(file);
    if ((points += file->points.size() / 3) > limits::kFieldValues)
      fail(paths[0], " is past the limit of ", limits::kFieldValues, " points");
    highest = std::max(highest, dimensions_of(*file));
    files.emplace_back(block.name, *std::move(file));
  }
  if (files.empty()) fail(paths[0], " has no points");

  const auto bodies = std::count_if(files.begin(), files.end(), [&](const auto& own) {
    return dimensions_of(own.second) == highest;
  });
  std::vector<File> pieces;
  std::vector<Patch> patches;
  std::uint32_t rows = 0;
  for (auto& [name, file] : files) {
    const bool is_body = dimensions_of(file) == highest;
    if (file.lattice && (bodies > 1 || !is_body))
      spell_out_lattice(file, std::exchange(file.lattice, std::nullopt).value());
    if (!is_body) {
      Cells faces = converted_cells(file, SIZE_MAX).cells;
      if (has_patches && !name.empty())
        patches.push_back({name, std::move(file.points), std::move(faces)});
      continue;
    }
    const auto count = static_cast<std::uint32_t>(file.cells.size());
    if (bodies > 1 && !name.empty()) patches.push_back({name, {}, {}, rows, rows + count});
    rows += count;
    file.source = paths[0];
    pieces.push_back(std::move(file));
  }
  File whole = join_pieces(std::move(pieces));
  whole.patches = std::move(patches);
  if (has_patches && bodies < std::ssize(files))
    whole.notes.emplace_back(
        "blocks of a lower dimension only name parts of the boundary, and their own values are not "
        "read");
  return whole;
}

}  // namespace ifc::formats::vtk
