#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/formats.hpp"
#include "ifc/model.hpp"

namespace ifc {

/// Called after each run or level that is read. It may throw to cancel.
using ReadProgress = std::function<void(std::size_t done, std::size_t total)>;

/// Reads a manifest, a run table, or a folder that holds one. The path of every file that was
/// read is added to `sources`.
Dataset read_dataset(const std::filesystem::path& path,
                     std::vector<std::filesystem::path>* sources = nullptr,
                     const ModelColumns& model = {}, const ReadProgress& progress = {});

/// Models and reports quote the sources and get passed on, so this takes the user's folders out of
/// them. `entry` is the manifest or run table that was read.
void drop_folders_from_sources(Dataset& dataset, const std::string& entry);

/// Reads a .npy file, a text table, or an array in an archive: "runs.npz:x" or "runs.mat:X". A
/// table loses the columns that label its rows, but never those among `kept`.
Array read_array(const std::filesystem::path& path,
                 std::vector<std::filesystem::path>* sources = nullptr,
                 const std::vector<std::string>& kept = {});

/// The same for some inputs, whose categories may be words there.
Array read_inputs(const std::filesystem::path& path, const std::vector<InputInfo>& inputs,
                  std::vector<std::filesystem::path>* sources = nullptr);

/// Reads a mesh to predict on: the nodes and cells of a VTK file, or an array of positions.
Grid read_mesh(const std::filesystem::path& path,
               std::vector<std::filesystem::path>* sources = nullptr);

/// The same, on the axes of a model's grid. A layer one cell thick becomes a plane if `like` is
/// one, and a slice stays at its place in a solid.
Grid read_mesh(const std::filesystem::path& path, const Grid& like,
               std::vector<std::filesystem::path>* sources = nullptr);

Model load_model(const std::filesystem::path& path);

/// Throws an Error if the name promises another format than a model file's, as "m.onnx" does.
void check_model_name(const std::filesystem::path& path);

// A write that fails leaves any earlier file as it was.

void save_model(const Model& model, const std::filesystem::path& path);

void write_npy(const std::filesystem::path& path, std::span<const std::size_t> shape,
               std::span<const double> values);

/// Writes the manifest, and beside it one .npy file for each array, named after the manifest.
/// Throws an Error, and writes nothing, for cells whose types their sizes do not give.
void write_dataset(const Dataset& dataset, const std::filesystem::path& manifest);

/// The bytes that this process can still allocate and use, as far as the system tells.
std::size_t available_memory();

}  // namespace ifc
