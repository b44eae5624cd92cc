#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/vtk/vtk_file.hpp"

namespace ifc::formats::vtk {

/// One run as a VTK file gives it.
struct Field {
  Grid grid;
  Names channels = {};
  FieldValues values = {};                  ///< (channels, nodes)
  std::optional<Centering> centering = {};  ///< Of a regular grid.
  std::string reading = {};                 ///< How the file was understood.
  Names notes = {};                         ///< What was left out of its mesh and its arrays.
};

/// `wanted` names arrays or their components, in order; when it is empty, all but numbering.
Field to_field(File file, const Names& wanted);

/// Reads the values of the steps of one run, which are laid out as to_field() has one of them.
class StepReader {
 public:
  StepReader(File step, Names channels);

  /// Fills (channels, nodes). False if the step has another mesh. Threads may call it at once.
  [[nodiscard]] bool read(File step, std::span<double> field) const;

 private:
  struct Known;
  Names channels_;
  std::shared_ptr<const Known> known_;
};

/// The nodes that its values would have, or else its points, with its cells.
Grid to_grid(File file);

}  // namespace ifc::formats::vtk
