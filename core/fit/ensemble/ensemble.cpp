#include "fit/ensemble/ensemble.hpp"

#include <algorithm>
#include <cmath>

#include "fit/held_out.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// If every input has two values, no held-out run lies between them, where new queries do. The
/// product kernel is linear there, and the others bend without evidence.
bool may_join(const RegressionSet& set, const Regression& regression) {
  const std::vector<InputLimits>& limits = set.plan().stages[0].limits;
  const auto is_product = [](const Regression& own) { return own.form == KernelForm::product; };
  return is_product(regression) ||
         std::none_of(set.regressions.begin(), set.regressions.end(), is_product) ||
         !std::all_of(limits.begin(), limits.end(),
                      [](const InputLimits& own) { return own.has_two_values; });
}

/// The regressions of one target, stacked on their errors in some columns.
std::vector<Weighted> stack_target(const RegressionSet& set, Target target, std::size_t first,
                                   std::size_t columns) {
  std::vector<Weighted> all;
  std::vector<Matrix<double>> errors;
  for (const Regression& regression : set.regressions) {
    if (regression.target != target || !may_join(set, regression)) continue;
    all.push_back({&regression, 0});
    errors.emplace_back(regression.fit.errors.view().col_range(first, columns));
  }
  if (all.empty()) return all;
  const std::vector<double> weights = stack(errors);
  for (std::size_t k = 0; k < all.size(); ++k) all[k].weight = weights[k];
  std::erase_if(all, [](const Weighted& each) { return each.weight == 0; });
  return all;
}

void add_candidates(const Candidate& blank, std::vector<Candidate>& all) {
  for (const Regression& regression : blank.set->regressions) {
    if (regression.target == Target::field && may_join(*blank.set, regression))
      all.emplace_back(blank).fields = {{&regression, 1}};
  }
  if (blank.set->sizes.empty()) return;
  Candidate& scaled = all.emplace_back(blank);
  scaled.log_sizes = stack_target(*blank.set, Target::log_size, 0, 1);
  scaled.fields = stack_target(*blank.set, Target::shape, blank.first_column, blank.columns);
}

std::vector<Candidate> single_kernels(const Candidate& blank) {
  std::vector<Candidate> all;
  const std::vector<Regression>& regressions = blank.set->regressions;
  for (const Regression& regression : regressions) {
    if (regression.target == Target::shape) continue;
    Candidate& candidate = all.emplace_back(blank);
    (regression.target == Target::field ? candidate.fields
                                        : candidate.log_sizes) = {{&regression, 1}};
    for (const Regression& shape : regressions) {
      if (candidate.is_scaled() && shape.target == Target::shape && shape.form == regression.form)
        candidate.fields = {{&shape, 1}};
    }
  }
  return all;
}

/// The weighted values at each level of some columns of some regressions.
std::vector<Matrix<double>> sum_levels(std::span<const Weighted> list, std::size_t stages,
                                       std::size_t first, std::size_t columns, ConstView x) {
  std::vector<Matrix<double>> levels(stages, {x.rows, columns});
  for (const auto& [regression, weight] : list) {
    const StageFunctions& functions = regression->fit.parts.functions;
    Matrix<double> points(x.rows, x.cols + 2), h(x.rows, functions.feature_count()),
        sum(x.rows, columns);
    functions.evaluate_features(x, points, h);
    for (std::size_t t = 0; t < stages; ++t) {
      const ConstView step = functions.steps[t].view().col_range(first, columns);
      kernels::multiply(h.view().col_range(0, step.rows), step, sum, {.beta = 1});
      add_scaled(weight, sum, levels[t]);
    }
  }
  return levels;
}

}  // namespace

/// To first order, the error of size shape is  size (shape's error + shape log size's error).
Matrix<double> Candidate::errors() const {
  const StagePlan& plan = set->plan();
  Matrix<double> result(plan.held_out.size(), columns);
  for (const auto& [regression, share] : fields)
    add_scaled(share, own(regression->fit.errors), result);
  for (std::size_t t = 0; network != nullptr && t < network->stages; ++t) {
    const View rows =
        result.view().row_range(plan.stages[t].held_out.first, plan.stages[t].held_out.count);
    add_scaled(network->error_ratio - 1, rows, rows);
  }
  if (!is_scaled()) return result;
  Matrix<double> sized = gather_rows(own(set->values(Target::field)), plan.held_out);
  const Matrix<double> offset = difference(own(set->centre(Target::field)), own(set->origin));
  for (std::size_t n = 0; n < result.rows(); ++n) {
    double log_error = 0;
    for (const auto& [regression, share] : log_sizes)
      log_error += share * regression->fit.errors(n, 0);
    kernels::axpy(1, offset.values(), sized.row(n));
    kernels::combine(set->sizes[plan.held_out[n]], result.row(n), log_error, sized.row(n),
                     result.row(n));
  }
  return result;
}

std::vector<Matrix<double>> Candidate::levels_at(ConstView x) const {
  const FidelityCurve& curve = set->plan().curve;
  std::vector<Matrix<double>> levels = sum_levels(fields, curve.stages(), first_column, columns, x);
  if (network != nullptr) {
    // Its share of the steps that it takes part in lasts through the finer levels.
    const auto member = make_neural_member(network->parts);
    Matrix<double> change;
    for (std::size_t t = 0; t < levels.size(); ++t) {
      if (t < network->stages) {
        change = scaled(-network->share, levels[t]);
        member->evaluator(x.rows)->add_mean(x.col_range(0, network->parts.latent.shape.inputs),
                                            curve.spacings[t], network->share, change);
      }
      add_scaled(1, change, levels[t]);
    }
  }
  if (!is_scaled()) return levels;
  const std::vector<Matrix<double>> logs = sum_levels(log_sizes, curve.stages(), 0, 1, x);
  for (std::size_t t = 0; t < levels.size(); ++t) {
    for (std::size_t n = 0; n < x.rows; ++n) {
      const std::span<double> row = levels[t].row(n);
      kernels::combine(1, row_span(own(set->origin), 0),
                       std::exp(std::min(logs[t](n, 0), ScaledParts::kMostLogSize)),
                       fields.empty() ? row_span(own(set->centre(Target::shape)), 0) : row, row);
    }
  }
  return levels;
}

Ensemble::Ensemble(const TrainingSet& part, const RegressionSet& own, const RegressionSet* joint,
                   std::size_t first_column, const NetworkShare& own_network)
    : data(part),
      set(own),
      network(own_network),
      rivals(single_kernels({&own, 0, part.components})),
      errors(own.plan().held_out.size(), part.components) {
  add_candidates({&own, 0, part.components}, members);
  for (Candidate& member : members) {
    if (network.stages > 0 && !member.is_scaled() &&
        member.fields[0].regression == &own.regressions[network.partner]) {
      member.network = &network;
      rivals.push_back(member);
    }
  }
  if (joint != nullptr) add_candidates({joint, first_column, part.components}, members);
  std::vector<Matrix<double>> all;
  all.reserve(members.size());
  for (const Candidate& member : members) all.push_back(member.errors());
  const std::vector<double> weights = stack(all);
  for (std::size_t k = 0; k < all.size(); ++k) {
    members[k].weight = weights[k];
    if (weights[k] > 0) add_scaled(weights[k], all[k], errors);
  }
  std::erase_if(members, [](const Candidate& member) { return member.weight == 0; });
}

std::vector<Matrix<double>> Ensemble::levels_at(ConstView x) const {
  std::vector<Matrix<double>> sum(set.plan().stages.size(), {x.rows, data.components});
  for (const Candidate& member : members) {
    const std::vector<Matrix<double>> own = member.levels_at(x);
    for (std::size_t t = 0; t < sum.size(); ++t) add_scaled(member.weight, own[t], sum[t]);
  }
  return sum;
}

double Ensemble::coarsest_square() const {
  const RunRange rows = set.plan().stages.front().held_out;
  return squared_norm(errors.view().row_range(rows.first, rows.count));
}

bool Ensemble::is_relative() const {
  double weight = 0;
  for (const Candidate& member : members) weight += member.is_scaled() ? member.weight : 0;
  return !set.sizes.empty() && weight > 0.5;
}

double Ensemble::least_size() const {
  return *std::min_element(set.sizes.begin(), set.sizes.end()) / 2;
}

std::vector<double> Ensemble::scales_of(ConstView scores) const {
  std::vector<double> scales(scores.rows, 1);
  if (!is_relative()) return scales;
  const double least = least_size();
  for (std::size_t n = 0; n < scores.rows; ++n)
    scales[n] = std::hypot(
        std::sqrt(squared_distance(row_span(scores, n), set.origin)) / set.typical_size, least);
  return scales;
}

}  // namespace ifc
