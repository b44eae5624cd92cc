#include "fit/blend/unseen_doubt.hpp"

#include <algorithm>
#include <cmath>

#include "fit/blend/blend_variance.hpp"
#include "fit/run_sample.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

constexpr double kNotableTerm = 0.1;
/// The gain of the doubt between runs, over the square of the share that they leave unseen: in any
/// design, and in one whose left-out runs cannot show it.
constexpr double kSparse = 15;
constexpr double kBlind = 4000;
constexpr double kUnspannedRate = 20;

/// Of unit variance, with a squared exponential of these rates over the inputs' ranges.
std::shared_ptr<const Member> process_through(const Blend& blend, std::span<const std::size_t> runs,
                                              std::span<const double> rates) {
  const std::size_t inputs = blend.data.inputs;
  InputKernel kernel(inputs);
  copy(blend.plan().kernel.axes.view().col_range(0, inputs), kernel.axes);
  for (std::size_t i = 0; i < inputs; ++i) kernel.axes(InputKernel::kGain, i) = std::sqrt(rates[i]);
  return make_staged_member({{.spacings = {1}, .orders = {1}},
                             {},
                             {0},
                             {{.kernel = kernel,
                               .rbf = 1,
                               .noise = 1e-10,
                               .x = gather_rows(blend.data.x_view(), runs)}}});
}

/// 0 at level t - 1 and coarser, and `gain` at level t and finer.
SpacingTable from_level(const FidelityCurve& curve, std::size_t t, double gain) {
  return {to_matrix(Eigen::Matrix2d{{curve.spacings[t], gain}, {curve.spacings[t - 1], 0}})};
}

double mean_variance(const Member& member, ConstView x) {
  Eigen::ArrayXd variances(x.rows);
  member.evaluator(x.rows)->variance(x, 1, std::span(variances.data(), x.rows));
  return variances.mean();
}

/// That of such a process at a few of the runs, given the others.
double left_out_variance(const Blend& blend, std::span<const std::size_t> runs,
                         std::span<const double> rates) {
  std::vector<std::size_t> held, others;
  for (std::size_t k = 0; k < runs.size(); ++k) (k % 6 == 1 ? held : others).push_back(runs[k]);
  if (held.empty()) return 1;
  return mean_variance(*process_through(blend, others, rates),
                       gather_rows(blend.data.x_view(), held));
}

void add_doubt_between_runs(const Blend& blend, ConstView x, double known_variance,
                            ResultBuilder& builder) {
  const TrainingSet& data = blend.data;
  const auto varying =
      std::count_if(data.encoding.input_gain.begin(), data.encoding.input_gain.end(),
                    [](double gain) { return gain != 0; });
  const std::vector<double> rates(data.inputs, 3 / std::max(static_cast<double>(varying), 3.0));
  const std::vector<std::size_t>& runs =
      blend.plan().stages[variance_carrier(blend).fit.last_start()].sample;
  auto process = process_through(blend, runs, rates);
  const double unseen = mean_variance(*process, x.col_range(0, data.inputs));

  Matrix<double> fields = blend.levels_at(x).back();
  std::vector<double> scales = blend.scales_of(fields);
  for (double& scale : scales) scale = std::max(scale, 1.0);
  as_eigen(fields).rowwise() -= as_eigen(fields).colwise().mean().eval();
  const Matrix<double> variation = second_moments(divide_rows(fields, scales));
  // The less a design sees, the less its fit can be trusted to have found the kind of function.
  const double size = unseen * as_eigen(variation).trace();
  // A kernel has several parameters for each input, and can fit few runs too well.
  const double overfit =
      std::exp(-2 * static_cast<double>(runs.size()) / static_cast<double>(varying + 1)) / unseen;
  const auto gain_for = [&](double blindness) {
    return std::min((kSparse + kBlind * blindness) * unseen * unseen + overfit, 2.0);
  };
  if (gain_for(1) * size <= kNotableTerm * known_variance) return;
  const double gain =
      gain_for(std::max(1 - 2 * left_out_variance(blend, runs, rates) / unseen, 0.0));
  if (gain * size <= kNotableTerm * known_variance) return;
  builder.add(std::move(process), SpacingTable::constant(gain), variation);
}

/// How many times larger the steps would be at the far end of input i, if they went on growing as
/// they clearly do across their own runs; 0 if those span half its range, or show no such growth.
double unspanned_growth(const Eigen::ArrayXd& u, const Eigen::ArrayXd& sizes) {
  constexpr double kMostGrowth = 300;
  constexpr double kClear = 3;
  const double span = u.maxCoeff() - u.minCoeff();
  if (!(span > 0 && span < 0.5) || u.size() < 4 || !(sizes.minCoeff() > 0)) return 0;
  const Eigen::ArrayXd along = u - u.mean();
  const Eigen::ArrayXd logs = sizes.log() - sizes.log().mean();
  const double slope = (along * logs).sum() / along.square().sum();
  const double scatter = (logs - slope * along).square().sum() / static_cast<double>(u.size() - 2);
  if (slope * slope * along.square().sum() < kClear * kClear * scatter) return 0;
  return std::min(std::exp(std::abs(slope) * (slope > 0 ? 1 - u.maxCoeff() : u.minCoeff())),
                  kMostGrowth) -
         1;
}

/// Step t at the stages' inputs x, less what follows the step before: that is known from more runs.
Matrix<double> new_part_of_step(const Blend& blend, std::size_t t, ConstView x) {
  const std::vector<Matrix<double>> levels = blend.levels_at(x);
  const auto step = [&](std::size_t k) {
    return divide_rows(to_matrix(as_eigen(levels[k]) - as_eigen(levels[k - 1])),
                       blend.scales_of(levels[t]));
  };
  Matrix<double> steps = step(t);
  if (t > 1) {
    const Matrix<double> before = step(t - 1);
    const double square = kernels::dot(before.values(), before.values());
    if (square > 0)
      kernels::axpy(-kernels::dot(steps.values(), before.values()) / square, before.values(),
                    steps.values());
  }
  return steps;
}

/// A handful of numbers can be fitted exactly by chance, left-out errors and all. The chance falls
/// quickly with the values that there are for each input.
void add_doubt_of_few_values(const Blend& blend, std::size_t t, ConstView x, double known_variance,
                             ResultBuilder& builder) {
  constexpr double kFall = 6;
  const std::size_t values = blend.plan().stages[t].sample.size() * blend.data.components;
  const double share =
      std::exp(-kFall * static_cast<double>(values) / static_cast<double>(blend.data.inputs + 1));
  if (share < 1e-6) return;
  Matrix<double> steps = new_part_of_step(blend, t, x);
  as_eigen(steps).rowwise() -= as_eigen(steps).colwise().mean().eval();
  const Matrix<double> moments = second_moments(steps);
  if (share * as_eigen(moments).trace() > kNotableTerm * known_variance) {
    builder.add(nullptr, from_level(blend.plan().curve, t, share), moments);
  }
}

void add_doubt_beyond_runs(const Blend& blend, std::size_t t, ConstView x, double known_variance,
                           ResultBuilder& builder) {
  const StagePlan& plan = blend.plan();
  const std::vector<std::size_t>& runs = plan.stages[t].sample;
  const Matrix<double> own = gather_rows(plan.x, runs);
  const Matrix<double> steps = new_part_of_step(blend, t, own);
  std::vector<double> rates(blend.data.inputs);
  double growth = 0;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const auto axis = [&](InputKernel::Row row) { return plan.kernel.axes(row, i); };
    const double along =
        unspanned_growth((as_eigen(own.view().col_range(i, 1)).array() - axis(InputKernel::kLow)) /
                             axis(InputKernel::kWidth),
                         as_eigen(steps).rowwise().norm());
    if (along > 0) rates[i] = kUnspannedRate;
    growth = std::max(growth, along);
  }
  const Matrix<double> moments = second_moments(steps);
  auto process = process_through(blend, runs, rates);
  const double size = growth * growth * as_eigen(moments).trace();
  if (size * mean_variance(*process, x.col_range(0, rates.size())) <= kNotableTerm * known_variance)
    return;
  builder.add(std::move(process), from_level(plan.curve, t, growth * growth), moments);
}

}  // namespace

void add_unseen_doubt(const Blend& blend, double known_variance, ResultBuilder& builder) {
  const Matrix<double> x = blend.probe_inputs();
  add_doubt_between_runs(blend, x, known_variance, builder);
  const std::size_t last = blend.plan().stages.size() - 1;
  if (last == 0) return;
  add_doubt_of_few_values(blend, last, x, known_variance, builder);
  if (last > variance_carrier(blend).fit.last_start())
    add_doubt_beyond_runs(blend, last, x, known_variance, builder);
}

}  // namespace ifc
