#include "fit/blend/blend.hpp"

#include <algorithm>
#include <cmath>

#include "fit/run_sample.hpp"
#include "numerics/eigen.hpp"

namespace ifc {

bool Blend::is_relative() const {
  double scaled = 0;
  for (const Candidate& candidate : candidates)
    scaled += candidate.is_scaled() ? candidate.weight : 0;
  return targets().has_sizes() && scaled > 0.5;
}

Matrix<double> Blend::probe_inputs() const {
  constexpr std::size_t kProbes = 64;
  Matrix<double> inputs(kProbes, plan().x.cols());
  plan().curve.write_stage_inputs(spread_over_ranges(data.x_view(), kProbes), data.finest_spacing(),
                                  inputs);
  return inputs;
}

std::vector<Matrix<double>> Blend::levels_of(std::size_t k, ConstView x) const {
  std::vector<Matrix<double>> levels = candidates[k].levels_at(x);
  if (k > 0 || network.stages == 0) return levels;
  // The network's share of the steps that it takes part in lasts through the finer levels.
  const auto member = make_neural_member(network.parts);
  const auto evaluator = member->evaluator(x.rows);
  Matrix<double> change;
  for (std::size_t t = 0; t < levels.size(); ++t) {
    if (t < network.stages) {
      change = to_matrix(-network.share * as_eigen(levels[t]));
      evaluator->add_mean(x.col_range(0, data.inputs), plan().curve.spacings[t], network.share,
                          change);
    }
    as_eigen(levels[t]) += as_eigen(change);
  }
  return levels;
}

std::vector<Matrix<double>> Blend::levels_at(ConstView x) const {
  std::vector<Matrix<double>> sum(plan().stages.size(), {x.rows, data.components});
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    if (candidates[k].weight == 0) continue;
    const std::vector<Matrix<double>> own = levels_of(k, x);
    for (std::size_t t = 0; t < sum.size(); ++t) {
      kernels::axpy(candidates[k].weight, own[t].values(), sum[t].values());
    }
  }
  return sum;
}

double Blend::least_size() const {
  return *std::min_element(targets().sizes.begin(), targets().sizes.end()) / 2;
}

std::vector<double> Blend::scales_of(ConstView scores) const {
  std::vector<double> scales(scores.rows, 1);
  if (!is_relative()) return scales;
  const auto origin =
      Eigen::RowVectorXd::Map(targets().origin.data(), std::ssize(targets().origin));
  const double least = least_size();
  for (std::size_t n = 0; n < scores.rows; ++n) {
    const double size = (as_eigen(scores.row_range(n, 1)) - origin).norm() / targets().typical_size;
    scales[n] = std::hypot(size, least);
  }
  return scales;
}

Matrix<double> divide_rows(ConstView rows, std::span<const double> scales) {
  return to_matrix(Eigen::VectorXd::Map(scales.data(), std::ssize(scales)).asDiagonal().inverse() *
                   as_eigen(rows));
}

}  // namespace ifc
