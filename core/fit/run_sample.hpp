#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "fit/training_set.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// All the runs of some groups, shuffled and dealt from each group in turn, so that any leading
/// part is a sample in which the few fine runs are not crowded out.
std::vector<std::size_t> interleaved_runs(std::span<const RunRange> groups, std::uint64_t seed);

/// The first `most` of the candidates, passing over repeats: runs with the input, fidelity and
/// field of an earlier one. A repeat would look like a prediction without error.
std::vector<std::size_t> distinct_runs(const TrainingSet& data, ConstView scores,
                                       std::span<const std::size_t> candidates, std::size_t most);

/// True if two runs differ in their inputs by no more than rounding.
bool same_input(const TrainingSet& data, std::size_t a, std::size_t b);

/// The run among some others whose inputs are nearest to those of `run`.
std::size_t nearest_run(ConstView x, std::size_t run, const RunRange& among);

/// Enough runs to show every direction that a model's predictions span.
std::vector<std::size_t> design_runs(const TrainingSet& data);

/// A Latin hypercube in the box that the rows of x span. It reaches the ends of each range, where
/// much of a model's error lies.
Matrix<double> spread_over_ranges(ConstView x, std::size_t count);

/// The scores of all the parts of a study, side by side.
Matrix<double> joint_scores(std::span<const TrainingSet> parts);

void gather_rows(ConstView source, std::span<const std::size_t> rows, View target);
Matrix<double> gather_rows(ConstView source, std::span<const std::size_t> rows);

}  // namespace ifc
