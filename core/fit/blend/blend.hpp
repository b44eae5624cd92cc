#pragma once

#include "fit/blend/candidates.hpp"

namespace ifc {

/// A part's weighed candidates, and what they predict together.
struct Blend {
  const TrainingSet& data;
  std::vector<Candidate> candidates;
  NetworkShare network;

  /// The part's own regressions.
  [[nodiscard]] const Source& own() const { return candidates.front().source; }
  [[nodiscard]] const StagePlan& plan() const { return own().set->plan(); }
  [[nodiscard]] const Targets& targets() const { return own().set->targets(); }
  [[nodiscard]] double network_weight() const {
    return network.stages > 0 ? candidates.front().weight * network.share : 0;
  }
  /// Whether errors are taken to be in proportion to the field's size, as the weightier candidates
  /// have it.
  [[nodiscard]] bool is_relative() const;

  /// The stages' inputs at some points that are spread over the inputs' ranges, at the finest mesh.
  [[nodiscard]] Matrix<double> probe_inputs() const;
  /// Candidate k's scores at each level, for the stages' inputs x, and the blend's.
  [[nodiscard]] std::vector<Matrix<double>> levels_of(std::size_t k, ConstView x) const;
  [[nodiscard]] std::vector<Matrix<double>> levels_at(ConstView x) const;

  /// What errors are measured against, for each row of scores: its size, or else 1.
  [[nodiscard]] std::vector<double> scales_of(ConstView scores) const;
  /// Keeps a size from vanishing where a prediction passes through zero.
  [[nodiscard]] double least_size() const;
};

/// Each row over its scale.
Matrix<double> divide_rows(ConstView rows, std::span<const double> scales);

}  // namespace ifc
