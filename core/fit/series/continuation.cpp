#include <algorithm>
#include <cmath>

#include "fit/alignment/run_prior.hpp"
#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "fit/regression/staged_fit.hpp"
#include "fit/series/histories.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"

// A run goes on by the change from knot to knot that a Gaussian process expects of it, given the
// runs that see both. So it stays continuous, and smooth in the inputs, and the fit that follows
// learns little from it that those runs did not say.
namespace ifc {
namespace {

/// The covariance of every run with each of a sample.
struct RunCovariance {
  Matrix<double> with_sample;
  double nugget;
};

/// Those that others may follow: not too many, and none that has diverged.
Runs leading_runs(const Histories& histories, const TrainingSet& design) {
  constexpr std::size_t kMaxRuns = 160;
  const std::vector<double> sizes = row_norms(histories.values);
  std::vector<double> sorted = sizes;
  std::sort(sorted.begin(), sorted.end());
  const double most = kAbsurdRatio * sorted[sorted.size() - 1 - sorted.size() / kRunsPerOutlier];
  Runs runs = sampled_runs(design, kMaxRuns);
  const auto by_end = [](const auto& a, const auto& b) { return a.end < b.end; };
  const auto& windows = histories.windows;
  const auto last = static_cast<std::size_t>(
      std::max_element(windows.begin(), windows.end(), by_end) - windows.begin());
  const auto place = std::lower_bound(runs.begin(), runs.end(), last);
  if (place == runs.end() || *place != last) runs.insert(place, last);
  std::erase_if(runs, [&](std::size_t run) { return sizes[run] > most; });
  return runs;
}

/// Of some runs, from one knot to its neighbour: (runs, channels width).
Matrix<double> changes(Histories& histories, const Runs& runs, std::size_t from, std::size_t to) {
  Matrix<double> result(runs.size(), histories.channels * histories.width);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    for (std::size_t c = 0; c < histories.channels; ++c) {
      kernels::combine(1, histories.at(runs[n], c, to), -1, histories.at(runs[n], c, from),
                       result.row(n).subspan(c * histories.width, histories.width));
    }
  }
  return result;
}

/// Fills in each run after its window, or before it.
void carry(Histories& histories, const Runs& sample, const RunCovariance& covariance,
           bool forwards) {
  const std::size_t count = histories.knots.size();
  Cholesky factor(sample.size(), false);
  Runs known, missing;
  Matrix<double> weights;
  for (std::size_t k = 1; k < count; ++k) {
    const std::size_t to = forwards ? k : count - 1 - k, from = forwards ? to - 1 : to + 1;
    Runs places, lacking;
    for (std::size_t n = 0; n < histories.windows.size(); ++n) {
      const auto [first, end] = histories.windows[n];
      if (forwards ? to >= end : to < first) lacking.push_back(n);
    }
    for (std::size_t n = 0; n < sample.size() && !lacking.empty(); ++n) {
      const Histories::Window window = histories.windows[sample[n]];
      if (window.holds(from) && window.holds(to)) places.push_back(n);
    }
    const Runs seeing = picked(sample, places);
    if (!places.empty() && (seeing != known || lacking != missing)) {
      const auto between = [&](const Runs& rows) {
        return gather_rows(transposed(gather_rows(covariance.with_sample, rows)), places);
      };
      Matrix<double> among = between(known = seeing);
      factor.factor_or_fail(among, covariance.nugget, 0);
      factor.solve(weights = between(missing = lacking));
    }
    const Matrix<double> steps =
        places.empty()
            ? Matrix<double>(lacking.size(), histories.channels * histories.width)
            : product(weights, changes(histories, known, from, to), {.transpose_a = true});
    for (std::size_t n = 0; n < lacking.size(); ++n) {
      for (std::size_t c = 0; c < histories.channels; ++c) {
        kernels::combine(1, histories.at(lacking[n], c, from), 1,
                         steps.row(n).subspan(c * histories.width, histories.width),
                         histories.at(lacking[n], c, to));
      }
    }
  }
}

/// The principal components of a sample's changes, where most of it sees them, with the variance 1.
/// Each channel counts alike.
Matrix<double> change_scores(Histories& histories, const Runs& sample) {
  std::vector<Matrix<double>> grams(histories.channels, {sample.size(), sample.size()});
  for (std::size_t k = 1; k < histories.knots.size(); ++k) {
    const auto sees = [&](std::size_t run) { return histories.windows[run].holds(k); };
    if (4 * std::count_if(sample.begin(), sample.end(), sees) < 3 * std::ssize(sample)) continue;
    Matrix<double> own = changes(histories, sample, k - 1, k);
    centre_columns(own);
    for (std::size_t c = 0; c < grams.size(); ++c) {
      const ConstView part = own.view().col_range(c * histories.width, histories.width);
      kernels::multiply(part, part, grams[c], {.transpose_b = true, .beta = 1});
    }
  }
  Matrix<double> sum(sample.size(), sample.size());
  const double share = static_cast<double>(sample.size()) / static_cast<double>(grams.size());
  for (const Matrix<double>& gram : grams) {
    if (std::isnormal(trace(gram))) add_scaled(share / trace(gram), gram, sum);
  }
  return trace(sum) > 0 ? transposed(semidefinite_root(sum, 1e-10)) : Matrix<double>();
}

/// The kernel that the coarsest level favours, between every run and the sample's.
Matrix<double> learned_correlation(const TrainingSet& design, const Runs& sample, ConstView scores,
                                   const TrainOptions& options) {
  const TrainingSet own = design_of_runs(design, sample);
  const StagePlan plan(own, scores, options.fast);
  const bool has_ridges = own.inputs > 1 && supports(plan, 0, KernelForm::ridge);
  StagedFit fit(plan, scores, has_ridges ? KernelForm::ridge : KernelForm::rbf, options);
  while (fit.step()) {
  }
  const KernelFeatures features(fit.completed().priors[0].kernel, plan.x);
  Matrix<double> x(1, plan.x.cols()), point(1, features.kernel.point_size());
  Matrix<double> result(design.runs, sample.size());
  for (std::size_t n = 0; n < design.runs; ++n) {
    plan.curve.write_stage_inputs(design.x_view().row_range(n, 1), design.spacing[n], x);
    features.evaluate(x, point, result.view().row_range(n, 1));
  }
  return scaled(1 / result(sample[0], 0), result);
}

/// Each finer tier adds a process with the same kernel. The evidence chooses its size and the
/// noise.
RunCovariance learned_covariance(const TrainingSet& design, const Runs& sample, ConstView scores,
                                 const TrainOptions& options) {
  const Matrix<double> correlation = learned_correlation(design, sample, scores, options);
  const auto with_steps = [&](double size) {
    Matrix<double> result = correlation;
    for (std::size_t j = 0; j < result.size(); ++j) {
      const std::size_t coarser = std::min(j / sample.size(), sample[j % sample.size()]);
      double steps = 0;
      for (std::size_t t = 1; t < design.tiers.size() && coarser >= design.tiers[t].first; ++t)
        steps += size * std::pow(design.tiers[t - 1].spacing - design.tiers[t].spacing, 2);
      result.data()[j] += kOffsetVariance + steps * (result.data()[j] + kStepOffsetShare);
    }
    return result;
  };
  Cholesky factor(sample.size(), false);
  double least = HUGE_VAL, best_size = 1, best_nugget = 1;
  for (const double size : {1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0}) {
    const Matrix<double> among = gather_rows(with_steps(size), sample);
    for (const double nugget : {1e-10, 1e-8, 1e-6, 1e-4, 1e-2}) {
      Matrix<double> own = among, solved(scores);
      factor.factor_or_fail(own, nugget, 0);
      factor.solve_lower(solved);
      const double loss = factor.log_determinant() +
                          static_cast<double>(sample.size()) * std::log(squared_norm(solved));
      if (loss < least) least = loss, best_size = size, best_nugget = nugget;
    }
  }
  return {with_steps(best_size), best_nugget};
}

}  // namespace

void continue_runs(Histories& histories, const TrainingSet& design, const TrainOptions& options) {
  const auto is_whole = [&](const Histories::Window& window) {
    return window.end - window.first == histories.knots.size();
  };
  if (std::all_of(histories.windows.begin(), histories.windows.end(), is_whole)) return;
  const Runs sample = leading_runs(histories, design);
  const auto carry_both_ways = [&](const RunCovariance& covariance) {
    for (const bool forwards : {true, false}) carry(histories, sample, covariance, forwards);
  };
  carry_both_ways({kCompletionPrior.between(design, consecutive_places(design.runs), sample),
                   kCompletionPrior.nugget});
  const Matrix<double> scores = change_scores(histories, sample);
  if (scores.size() > 0 && sample.size() >= kMinRuns)
    carry_both_ways(learned_covariance(design, sample, scores, options));
}

}  // namespace ifc
