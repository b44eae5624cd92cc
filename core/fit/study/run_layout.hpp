#pragma once

#include <cstddef>
#include <vector>

#include "fit/training_set.hpp"

namespace ifc {

/// Where a study's runs lie among each other.
class RunLayout {
 public:
  /// Runs with the same inputs have the same number in `sites`. The data must outlive this.
  RunLayout(const TrainingSet& data, std::vector<std::size_t> sites);

  [[nodiscard]] const TrainingSet& data() const { return data_; }
  [[nodiscard]] const RunRange& tier_of(std::size_t run) const;
  /// The runs at its inputs, itself among them, coarse to fine.
  [[nodiscard]] const Runs& at_site_of(std::size_t run) const { return at_site_[sites_[run]]; }

  /// Whether it is the outermost in more than its share of the directions. A regime past some
  /// threshold of the inputs reaches such a run first.
  [[nodiscard]] bool is_at_edge(std::size_t run) const;
  /// The chance that as many runs, picked at random, would lie as close together.
  [[nodiscard]] double chance_of(const Runs& runs) const;

 private:
  const TrainingSet& data_;
  std::vector<std::size_t> sites_;
  std::vector<Runs> at_site_;
};

}  // namespace ifc
