#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "ifc/simulators.hpp"

namespace ifc::reproduce {

/// Runs of one task at one mesh.
struct Batch {
  const Task* task = nullptr;
  std::size_t mesh = 0;
  std::vector<double> x;
};

/// Solver output on disk, a few runs to a file. A file's name holds a hash of its inputs, so any
/// number of processes and study sizes may share the folder.
class SimulationCache {
 public:
  explicit SimulationCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The pieces that a batch is stored in.
  static std::vector<Batch> pieces(const Batch& batch);
  [[nodiscard]] bool holds(const Batch& piece) const;
  /// Solves a piece and stores it.
  void add(const Batch& piece) const;

  /// Solves whatever is missing, on this thread.
  [[nodiscard]] Level load(const Batch& batch) const;

 private:
  [[nodiscard]] std::filesystem::path file(const Batch& piece) const;

  std::filesystem::path folder_;
};

}  // namespace ifc::reproduce
