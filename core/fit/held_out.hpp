#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "fit/training_set.hpp"
#include "posterior/posterior.hpp"

// How a fit chooses: by errors on runs that a candidate was not given.
namespace ifc {

/// Akaike's factor: the squared error at new inputs, over the leave-one-out error of runs that
/// also chose the parameters.
double optimism(std::size_t parameters, std::size_t runs);

/// The weights, summing to 1, under which some members' errors on the same runs have the least
/// square. Each vote goes to the member that lowers it most (Caruana et al., 2004).
std::vector<double> stack(std::span<const Matrix<double>> held_out);

/// Whether a change lowers the runs' errors notably, and by more than chance would.
bool is_favoured(std::span<const double> with, std::span<const double> without);

/// Marks some of each tier's runs. An input that is held out is held out at every level, since a
/// new query has no coarse run either.
std::vector<bool> choose_holdout(const TrainingSet& data, std::uint64_t seed);

std::size_t count_held(const std::vector<bool>& held, const RunRange& runs);

/// Some runs of a training set, in its order, with as yet no outputs.
TrainingSet design_of_runs(const TrainingSet& data, const Runs& runs);

/// The runs that are not held out, with their scores in place of fields: output k is sqrt(r) times
/// score k. Fits to it cost nothing in the number of nodes.
TrainingSet score_set(const TrainingSet& data, const std::vector<bool>& held_out);

/// Gives the mean at (x, spacing) in the training set's components.
using ComponentMean = std::function<Matrix<double>(ConstView, double)>;

/// The errors of a mean on those of some runs that are held out, (runs, components).
Matrix<double> held_out_errors(const ComponentMean& mean, const TrainingSet& data,
                               const std::vector<bool>& held_out, const RunRange& runs);

}  // namespace ifc
