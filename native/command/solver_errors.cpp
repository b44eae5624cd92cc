#include "solver_errors.hpp"

#include <cmath>

#include "data/runs.hpp"
#include "mesh/transfer.hpp"

namespace ifc::command {
namespace {

std::vector<double> relative_gap(const Level& coarse, const Level& fine, const Dataset& dataset) {
  const std::size_t channels = dataset.channel_count();
  const std::size_t coarse_nodes = coarse.grid.nodes();
  const std::size_t fine_nodes = fine.grid.nodes();
  const Transfer transfer(coarse.grid, fine.grid, dataset.centering);
  std::vector<double> coarse_field(channels * coarse_nodes);
  std::vector<double> fine_field(channels * fine_nodes);
  std::vector<double> carried(fine_nodes);
  std::vector<double> scratch(transfer.scratch_size());
  std::vector<double> gap(channels);
  std::vector<double> size(channels);
  for (std::size_t run = 0; run < fine.runs; ++run) {
    coarse.read_field(run, coarse_field);
    fine.read_field(run, fine_field);
    for (std::size_t c = 0; c < channels; ++c) {
      transfer.apply(std::span(coarse_field).subspan(c * coarse_nodes, coarse_nodes), carried,
                     scratch);
      for (std::size_t node = 0; node < fine_nodes; ++node) {
        const double truth = fine_field[c * fine_nodes + node];
        gap[c] += (carried[node] - truth) * (carried[node] - truth);
        size[c] += truth * truth;
      }
    }
  }
  for (std::size_t c = 0; c < channels; ++c) gap[c] = std::sqrt(gap[c] / size[c]);
  return gap;
}

}  // namespace

std::vector<SolverError> solver_errors(const Dataset& dataset) {
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  const Level& finest = dataset.levels[order.back()];
  std::vector<SolverError> errors;
  for (const std::size_t index : order) {
    const Level& level = dataset.levels[index];
    if (level.label == finest.label || level.x != finest.x) continue;
    errors.push_back({level.label, finest.label, relative_gap(level, finest, dataset)});
  }
  return errors;
}

}  // namespace ifc::command
