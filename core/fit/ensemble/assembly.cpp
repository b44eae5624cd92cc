#include <algorithm>
#include <array>
#include <cmath>

#include "base/message.hpp"
#include "fit/band.hpp"
#include "fit/constants.hpp"
#include "fit/ensemble/ensemble.hpp"
#include "fit/ensemble/expected_errors.hpp"
#include "fit/held_out.hpp"
#include "numerics/dense.hpp"
#include "posterior/neural_member.hpp"

namespace ifc {
namespace {

/// The mean square, over some points, of how much larger some sizes are there than at their runs,
/// if they grow along input i by more than chance. They go on as a power of the distance from the
/// runs' far side.
double continued_growth(ConstView runs, std::span<const double> sizes, ConstView points,
                        std::size_t i) {
  Matrix<double> pairs(runs.rows, 2);
  for (std::size_t n = 0; n < runs.rows; ++n)
    pairs(n, 0) = runs(n, i), pairs(n, 1) = std::log(sizes[n]);
  const double centre = centre_columns(pairs)[0];
  const Matrix<double> moments = second_moments(pairs);
  const double slope = moments(0, 1) / moments(0, 0);
  const double explained = slope * moments(0, 1);
  const double scatter = (moments(1, 1) - explained) / static_cast<double>(runs.rows - 2);
  if (runs.rows < kMinRuns || !(explained > kStandardErrors * kStandardErrors * scatter)) return 1;
  double reach = 0;
  for (std::size_t n = 0; n < runs.rows; ++n) reach = std::max(reach, std::abs(pairs(n, 0)));
  double sum = 0;
  for (std::size_t n = 0; n < points.rows; ++n) {
    const double distance =
        (reach + std::copysign(1, slope) * (points(n, i) - centre)) / (2 * reach);
    sum += std::pow(std::max(distance, 1.0), 2 * 2 * std::abs(slope) * reach);
  }
  return sum / static_cast<double>(points.rows);
}

/// A kernel has one amplitude, which it learns where its stage has runs. If step t grows towards
/// where it has none, its held-out error is taken to grow alike, as far as the fields' own
/// variance. Nothing is added if the band has more already.
void add_extrapolation_variance(const Ensemble& ensemble, std::size_t t, ConstView errors,
                                double known, BandBuilder& builder) {
  const StagePlan& plan = ensemble.set.plan();
  const StagePlan::Stage& stage = plan.stages[t];
  const Matrix<double> runs = gather_rows(plan.x, stage.sample),
                       fields = gather_rows(ensemble.data.scores_view(), stage.sample);
  const std::vector<double> sizes = row_norms(
      divide_rows(difference(fields, ensemble.levels_at(runs)[t - 1]), ensemble.scales_of(fields)));
  const Matrix<double> points = probes_of(ensemble.data, kProbes);
  InputKernel kernel = plan.kernel;
  double growth = 1;
  for (std::size_t i = 0; i < runs.cols(); ++i) {
    const double own = continued_growth(runs, sizes, points, i);
    // The term is nil at the runs, and whole a quarter of the range away.
    kernel.axes(InputKernel::kGain, i) = own > 1 ? 4 : 0;
    growth = std::max(growth, own);
  }
  errors = errors.row_range(stage.held_out.first, stage.held_out.count);
  const double square = std::min((growth - 1) * squared_norm(errors), 1.0);
  if (!(square > known)) return;
  auto member = make_staged_member({{.spacings = {1}, .orders = {1}},
                                    {},
                                    {0},
                                    {{.kernel = kernel, .rbf = 1, .noise = 1e-6, .x = runs}}});
  std::vector<double> variances(kProbes);
  member->evaluator(kProbes)->variance(points, 1, variances);
  const std::array knots{plan.curve.spacings[t], square / mean(variances),
                         plan.curve.spacings[t - 1], 0.0};
  builder.add({std::move(member), {Matrix<double>(ConstView{knots.data(), 2, 2})}},
              error_covariance(errors, ensemble.data));
}

/// Carries the part's components to the model's scores: the principal directions of the predicted
/// fields, until the rest is small beside their error.
class Rotation {
 public:
  Rotation(const Ensemble& ensemble, std::span<const Matrix<double>> levels, double error_square) {
    // A sum over the levels, so that the tolerance bounds what any one of them loses.
    Matrix<double> moments(ensemble.data.components, ensemble.data.components);
    for (const Matrix<double>& level : levels)
      add_scaled(1, second_moments(divide_rows(level, ensemble.scales_of(level))), moments);
    const SymmetricEigen eigen = symmetric_eigen(moments);
    const double tolerance =
        std::clamp(kNegligibleShare / 2 * error_square, 10 * kFloatSquare, 1e-5);
    std::size_t kept = moments.cols();
    while (kept > 1 && dropped + eigen.values[kept - 1] <= tolerance)
      dropped += std::max(eigen.values[--kept], 0.0);
    directions = Matrix<double>(eigen.vectors.view().row_range(0, kept));
  }

  [[nodiscard]] Matrix<double> operator()(ConstView rows, double weight = 1) const {
    return product(rows, directions, {.transpose_b = true, .alpha = weight});
  }
  [[nodiscard]] std::vector<double> row(ConstView own, double weight = 1) const {
    const Matrix<double> turned = (*this)(own, weight);
    return {turned.values().begin(), turned.values().end()};
  }
  [[nodiscard]] StageFunctions operator()(const Candidate& of, const Regression& regression,
                                          double weight = 1) const {
    StageFunctions functions = regression.fit.parts.functions;
    for (Matrix<double>& step : functions.steps)
      step = regression.target == Target::log_size ? scaled(weight, step)
                                                   : (*this)(of.own(step), weight);
    return functions;
  }

  Matrix<double> directions;  ///< (scores, components)
  double dropped = 0;         ///< They leave at most this mean square out of any level.
};

std::shared_ptr<const Member> scaled_member(const Candidate& member, const Rotation& rotate,
                                            const FidelityCurve& curve) {
  ScaledParts parts{curve, rotate.row(member.own(member.set->origin), member.weight)};
  parts.constant_shape = rotate.row(member.own(member.set->centre(Target::shape)),
                                    member.fields.empty() ? member.weight : 0);
  for (const auto& [regression, weight] : member.log_sizes)
    parts.log_sizes.push_back(rotate(member, *regression, weight));
  for (const auto& [regression, weight] : member.fields)
    parts.shapes.push_back(rotate(member, *regression, member.weight * weight));
  return make_scaled_member(std::move(parts));
}

/// Adds every member's mean, but for the carrier's own field: that goes into the result.
StagedParts add_means(const Ensemble& ensemble, const Regression& carrier, const Rotation& rotate,
                      const FidelityCurve& curve, BandBuilder& builder) {
  const Candidate& alone = ensemble.rivals.front();
  StagedParts carried{curve, rotate(alone, carrier), std::vector<double>(curve.stages()),
                      carrier.fit.parts.processes};
  for (StageProcess& stage : carried.processes) {
    if (!stage.centre.empty() && carrier.target != Target::log_size)
      stage.centre = rotate.row(alone.own(stage.centre));
  }
  for (const Candidate& member : ensemble.members) {
    if (member.is_scaled()) {
      builder.add_mean(scaled_member(member, rotate, curve));
      continue;
    }
    std::vector<double> shares(curve.stages(), member.weight);
    if (const NetworkShare* network = member.network) {
      std::fill_n(shares.begin(), network->stages, member.weight * (1 - network->share));
      NeuralParts parts = network->parts;
      parts.mean = rotate(parts.mean, member.weight * network->share);
      builder.add_mean(
          make_levelwise_member(make_neural_member(std::move(parts)), curve, network->stages));
    }
    const Regression& field = *member.fields[0].regression;
    if (&field == &carrier) carried.shares = shares;
    if (&field != &carrier)
      builder.add_mean(make_staged_member({curve, rotate(member, field), shares}));
  }
  return carried;
}

std::string describe(const char* target, std::span<const Weighted> list) {
  constexpr std::array kNames{"RBF", "product", "ridge"};
  std::string kernels;
  for (const Weighted& each : list)
    kernels += message(kernels.empty() ? "" : " + ",
                       kNames[static_cast<std::size_t>(each.regression->form)]);
  return message(target, " (", kernels, list.size() > 1 ? " kernels)" : " kernel)");
}

std::string describe(const Ensemble& ensemble, const Candidate& member) {
  const double weight = member.weight * (member.network == nullptr ? 1 : 1 - member.network->share);
  std::string text = message(std::round(100 * weight), "% kernel regression of the ");
  text += member.is_scaled() ? describe("log size", member.log_sizes)
                             : describe("field", member.fields);
  if (member.is_scaled() && !member.fields.empty())
    text += describe(" and the shape", member.fields);
  if (member.set != &ensemble.set) text += ", together with the other outputs";
  std::size_t skipped = FidelityCurve::kMostStages;
  for (const auto* list : {&member.log_sizes, &member.fields}) {
    for (const Weighted& each : *list)
      skipped = std::min(skipped, each.regression->fit.first_stage);
  }
  if (skipped == 1) text += ", without the coarsest level";
  if (skipped > 1) text += message(", without the ", skipped, " coarsest levels");
  return text;
}

void describe(const Ensemble& ensemble, const CurveFit& fit, FitResult& result) {
  std::string network = ensemble.network.tried
                            ? "no neural ODE: one was trained, but held-out runs did not favour it"
                            : "no neural ODE";
  for (const Candidate& member : ensemble.members) {
    result.made_of.push_back(describe(ensemble, member));
    if (member.network == nullptr) continue;
    result.rank = member.network->parts.latent.shape.rank;
    network =
        message("a neural ODE of rank ", result.rank, ", with ",
                std::round(100 * member.weight * member.network->share), "% of the weight in ",
                member.network->stages, " of the ", fit.curve.stages(), " stages");
  }
  if (fit.curve.spacing_is_input) result.made_of.emplace_back("the mesh as an input");
  if (fit.curve.stages() > 1) {
    result.made_of.push_back(
        message(fit.curve.stages(), " stages with Richardson extrapolation, ",
                fit.order ? "at a fitted order" : "though the levels show no clear order"));
  }
  result.made_of.push_back(network);
}

}  // namespace

FitResult Ensemble::assemble(const Ingredients& ingredients) const {
  const StagePlan& plan = set.plan();
  const std::vector<Matrix<double>> levels = levels_at(gather_rows(plan.x, design_runs(data)));
  std::vector<Matrix<double>> steps = levels;
  for (std::size_t t = 1; t < steps.size(); ++t) add_scaled(-1, levels[t - 1], steps[t]);
  const CurveFit fit = fit_curve(plan.curve, data, steps, ingredients);

  ExpectedErrors expected(*this);
  const double square = expected.square();
  const double scale = expected.scale_square();
  const Matrix<double> relative_errors =
      divide_rows(errors, scales_of(gather_rows(data.scores_view(), plan.held_out)));
  const Rotation rotate(*this, levels, std::min(square / scale, squared_norm(relative_errors)));
  BandBuilder builder(data,
                      {product<float>(Matrix<float>(rotate.directions.view()), data.basis_view())},
                      rotate.directions);
  const double floor = (rotate.dropped + kFloatSquare) * scale;
  builder.add(expected.term(add_means(*this, expected.carrier(), rotate, fit.curve, builder),
                            square + floor, floor),
              error_covariance(relative_errors, data));
  for (std::size_t t = 1; t < steps.size(); ++t)
    add_extrapolation_variance(*this, t, relative_errors, square / scale, builder);
  for (Matrix<double>& step : steps) step = divide_rows(step, scales_of(levels.back()));
  builder.add_discretisation(fit, steps);

  FitResult result = std::move(builder).finish();
  if (is_relative())
    result.posterior.sizes = {rotate.row(rivals.front().own(set.origin)), set.typical_size,
                              least_size()};
  result.held_out = plan.held_out;
  result.errors = errors;
  result.is_sweep = plan.stages[0].folds.size() < plan.stages[0].sample.size();
  result.order = fit.order;
  result.has_limit = fit.converges;
  describe(*this, fit, result);
  return result;
}

}  // namespace ifc
