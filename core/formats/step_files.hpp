#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/storage.hpp"

namespace ifc::formats {

/// The files of a run that has some for each step.
struct StepFiles {
  std::vector<double> times;
  std::vector<std::vector<std::string>> files;  ///< Of each step: several if it has parts.
  std::string origin = {};  ///< Of the times, for a note, if they are not listed.
};

/// Whether a run's file is a .pvd, a .series, or a pattern with a * for the number of each step.
bool names_steps(std::string_view reference);

/// `stated` times, if there are any, take the place of those that the files give. Throws an Error
/// unless every file is there.
StepFiles list_steps(Storage& storage, const std::string& reference,
                     std::span<const double> stated);

}  // namespace ifc::formats
