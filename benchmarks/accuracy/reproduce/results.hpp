#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reproduce/cells.hpp"

namespace ifc::reproduce {

/// Finished cells, one file each, with the commit and the hardware that made them.
class ResultStore {
 public:
  ResultStore(std::filesystem::path folder, std::string commit);

  [[nodiscard]] bool holds(const Cell& cell) const;
  void add(const Cell& cell, const Outcome& outcome) const;
  void remove(const Cell& cell) const;

  /// Writes results.json and error-fields.json from the plan's finished cells, and returns how
  /// many there are.
  std::size_t write_results(const Plan& plan, const std::filesystem::path& folder) const;

 private:
  [[nodiscard]] std::filesystem::path file(const Cell& cell) const;

  std::filesystem::path folder_;
  std::string commit_;
};

}  // namespace ifc::reproduce
