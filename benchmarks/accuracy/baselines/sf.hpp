#pragma once

#include <array>
#include <span>
#include <vector>

#include "baselines/runs.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/mlp.hpp"
#include "numerics/objective.hpp"

namespace ifc::baselines {

/// SF's squared error over all runs, as a function of the network alone: the best B and b are
/// solved for. Runs with one input are merged, and fields replaced by their coordinates in the
/// space that they span; neither changes the minimum.
class PooledFit : public Objective {
 public:
  PooledFit(const std::vector<Runs>& levels, std::size_t rank);

  [[nodiscard]] const Mlp& network() const { return network_; }
  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;
  Regressor regressor(std::span<const double> parameters);

 private:
  Mlp network_;
  Matrix<> x_;
  std::vector<double> weights_;  // The root of each input's share of the runs.
  Matrix<> targets_, basis_;
  Matrix<> features_, coefficients_, residual_;
  std::array<Matrix<>, 4> layers_;
  Cholesky cholesky_;
};

}  // namespace ifc::baselines
