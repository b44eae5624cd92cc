#include "solver_errors.hpp"

#include <Eigen/Core>

#include "data/runs.hpp"
#include "space/transfer.hpp"

namespace ifc::command {
namespace {

std::vector<double> relative_gap(const Level& coarse, const Level& fine, const Dataset& dataset) {
  const auto flat = [](auto&& array) { return std::span(array.data(), array.size()); };
  const Transfer transfer(coarse.grid, fine.grid, dataset.centering);
  std::vector<double> scratch(transfer.scratch_size());
  Eigen::ArrayXXd given(coarse.grid.nodes(), dataset.channel_count());
  Eigen::ArrayXXd truth(fine.grid.nodes(), dataset.channel_count());
  Eigen::ArrayXXd carried(truth.rows(), truth.cols());
  Eigen::ArrayXd gap = Eigen::ArrayXd::Zero(truth.cols());
  Eigen::ArrayXd size = gap;
  for (std::size_t run = 0; run < fine.runs; ++run) {
    coarse.read_field(run, flat(given));
    fine.read_field(run, flat(truth));
    for (Eigen::Index c = 0; c < truth.cols(); ++c) {
      transfer.apply(flat(given.col(c)), flat(carried.col(c)), scratch);
    }
    gap += (carried - truth).square().colwise().sum().transpose();
    size += truth.square().colwise().sum().transpose();
  }
  gap = (gap / size).sqrt();
  return {gap.begin(), gap.end()};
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
