#include "fit/ensemble/expected_errors.hpp"

#include <algorithm>
#include <cmath>

#include "fit/band.hpp"
#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "numerics/dense.hpp"

namespace ifc {

ExpectedErrors::ExpectedErrors(const Ensemble& ensemble)
    : ensemble_(ensemble),
      x_(probes_of(ensemble.data, kProbes)),
      inputs_(kProbes, plan().x.cols()) {
  plan().curve.write_stage_inputs(x_, ensemble.data.finest_spacing(), inputs_);
  fields_ = ensemble.levels_at(inputs_).back();
}

double ExpectedErrors::square() {
  double members = 0;
  for (const Candidate& member : ensemble_.members) members += member.weight * variance(member);
  double log_rivals = 0;
  for (const Candidate& rival : ensemble_.rivals) {
    const double distance =
        squared_norm(difference(rival.levels_at(inputs_).back(), fields_)) / kProbes;
    double expected = variance(rival) + distance;
    // One that held-out runs show to be far worse, and by about as much, is only a poor fit.
    const double seen = squared_norm(rival.errors());
    if (kOutlierRatio * seen > expected)
      expected *= std::min(kOutlierRatio * squared_norm(ensemble_.errors) / seen, 1.0);
    log_rivals += std::log(expected + kFloatSquare) / static_cast<double>(ensemble_.rivals.size());
  }
  const std::size_t runs = plan().stages[carrier().fit.first_stage].sample.size();
  const std::vector<InputLimits>& limits = plan().stages[0].limits;
  const auto varying = std::count_if(limits.begin(), limits.end(),
                                     [](const InputLimits& own) { return !own.is_idle; });
  return kBandGain * optimism(2 * varying, runs) * std::sqrt(members * std::exp(log_rivals)) +
         kFloatSquare;
}

const Regression& ExpectedErrors::carrier() {
  const Regression* result = &ensemble_.set.regressions.front();
  double most = 0;
  for (const Candidate& member : ensemble_.members) {
    const Candidate own = member.set == &ensemble_.set ? member : ensemble_.rivals.front();
    for (const auto* list : {&own.log_sizes, &own.fields}) {
      for (const auto& [regression, weight] : *list) {
        const double share = member.weight * weight * variance(own, *regression);
        if (share > most) result = regression, most = share;
      }
    }
  }
  return with_curvature(ensemble_.set, *result);
}

Posterior::Term ExpectedErrors::term(StagedParts parts, double square, double floor) {
  const double finest = mean(variances(carrier()));
  for (StageProcess& stage : parts.processes)
    stage.noise += finest * std::pow(floor / square, 1 / kVarianceExponent);
  Posterior::Term term{.member = make_staged_member(std::move(parts)),
                       .exponent = kVarianceExponent};
  const auto evaluator = term.member->evaluator(kProbes);
  std::vector<double> own(kProbes);
  const auto power_mean = [&](double spacing, std::span<const double> scales) {
    evaluator->variance(x_, spacing, own);
    double sum = 0;
    for (std::size_t n = 0; n < kProbes; ++n)
      sum += std::pow(own[n], kVarianceExponent) * scales[n] * scales[n];
    return sum / kProbes;
  };
  const double gain =
      square / power_mean(ensemble_.data.finest_spacing(), ensemble_.scales_of(fields_));
  const double at_finest = mean(own);
  // No level is more certain than the coarsest has shown itself to be.
  const double least = std::min((floor + kBandGain * ensemble_.coarsest_square()) / square, 1.0);
  term.gain = tabulate(ensemble_.data, [&](double spacing) {
    evaluator->variance(x_, spacing, own);
    const double ratio = mean(own) / at_finest;
    return gain * std::max(ratio, least) / std::pow(ratio, kVarianceExponent);
  });
  return term;
}

double ExpectedErrors::scale_square() const {
  const std::vector<double> scales = ensemble_.scales_of(fields_);
  return kernels::dot(scales, scales) / kProbes;
}

const Regression& ExpectedErrors::with_curvature(const RegressionSet& set,
                                                 const Regression& regression) const {
  const std::vector<InputLimits>& limits = plan().stages[0].limits;
  if (std::none_of(limits.begin(), limits.end(),
                   [](const InputLimits& own) { return own.has_two_values && !own.is_word; }))
    return regression;
  return *std::find_if(set.regressions.begin(), set.regressions.end(),
                       [&](const Regression& first) { return first.target == regression.target; });
}

const std::vector<double>& ExpectedErrors::variances(const Regression& regression) {
  const auto [entry, is_new] = variances_.try_emplace(&regression, kProbes);
  if (is_new) {
    make_staged_member(regression.fit.parts)
        ->evaluator(kProbes)
        ->variance(x_, ensemble_.data.finest_spacing(), entry->second);
  }
  return entry->second;
}

double ExpectedErrors::variance(const Candidate& candidate, const Regression& regression) {
  const RegressionSet& set = *candidate.set;
  const std::vector<double>& own = variances(with_curvature(set, regression));
  const bool is_size = regression.target == Target::log_size;
  const ConstView errors = regression.fit.errors;
  // Of several parts, each has the share that it has of the held-out errors.
  const double share =
      is_size ? 1
              : (squared_norm(candidate.own(errors)) + 1e-300) / (squared_norm(errors) + 1e-300);
  if (!candidate.is_scaled()) return share * mean(own);
  double sum = 0;
  for (std::size_t n = 0; n < kProbes; ++n)
    sum += own[n] * squared_distance(fields_.row(n), row_span(candidate.own(set.origin), 0));
  return share * sum / kProbes / (is_size ? 1 : origin_square(candidate));
}

double ExpectedErrors::origin_square(const Candidate& candidate) {
  const RegressionSet& set = *candidate.set;
  const ConstView values = candidate.own(set.values(Target::field));
  return squared_norm(values) / static_cast<double>(values.rows) +
         squared_norm(
             difference(candidate.own(set.centre(Target::field)), candidate.own(set.origin))) +
         1e-300;
}

double ExpectedErrors::variance(const Candidate& candidate) {
  double sum = 0;
  for (const auto* list : {&candidate.log_sizes, &candidate.fields}) {
    for (const auto& [regression, weight] : *list) sum += weight * variance(candidate, *regression);
  }
  return sum * (candidate.network == nullptr ? 1 : std::pow(candidate.network->error_ratio, 2));
}

}  // namespace ifc
