#include "fit/study/departures.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "fit/constants.hpp"
#include "fit/study/rough_fit.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

std::vector<double> distances_from_middle(ConstView values) {
  const std::vector<double> middle = column_medians(values);
  return row_norms(difference(values, {middle.data(), values.rows, values.cols, 0}));
}

double median_distance(ConstView values) { return median(distances_from_middle(values)); }

/// The few rows that lie past a wide gap from the middle. In a fit they would hide each other.
Runs places_far_out(ConstView values) {
  const std::vector<double> distances = distances_from_middle(values);
  Runs order = consecutive_places(values.rows);
  std::sort(order.begin(), order.end(),
            [&](auto a, auto b) { return distances[a] > distances[b]; });
  std::size_t count = values.rows / kRunsPerOutlier;
  while (count > 0 && distances[order[count - 1]] <= kAbsurdRatio * distances[order[count]])
    --count;
  order.resize(count);
  return order;
}

/// The median over the rows of the multiple of `by` that comes nearest to `values`.
double median_multiple(ConstView values, ConstView by) {
  std::vector<double> multiples;
  for (std::size_t n = 0; n < values.rows; ++n) {
    const double square = kernels::dot(row_span(by, n), row_span(by, n));
    multiples.push_back(square > 0 ? kernels::dot(row_span(values, n), row_span(by, n)) / square
                                   : 0);
  }
  return median(multiples);
}

/// How many times the worst of n other runs' surprises an outlier's must be. Few runs say little
/// about the tail.
double outlier_ratio(std::size_t n) {
  return kOutlierRatio * std::pow(1 + kPriorRuns / static_cast<double>(n), 2);
}

/// Drops the most surprising run again and again. An outlier's neighbours look like outliers until
/// it has gone, so only those before the last wide gap are returned, or else the `fewest` first.
Runs places_past_a_gap(RoughFit trial, std::size_t fewest) {
  const std::vector<double> deviations = trial.leave_one_out().deviations;
  const std::size_t runs = deviations.size();
  const std::size_t most =
      std::min((runs - 1) / 2, std::max<std::size_t>(runs / kRunsPerOutlier, 2));
  const double least = median(deviations);
  Runs order;
  std::size_t apart = std::min(fewest, most);
  for (double last = 0; order.size() <= most;) {
    const std::vector<double> surprises = trial.surprises(least), exact = trial.surprises(0);
    const double worst = *std::max_element(surprises.begin(), surprises.end());
    if (last > outlier_ratio(runs - order.size()) * worst) apart = std::max(apart, order.size());
    if (!(worst > 0)) break;
    order.push_back(std::max_element(exact.begin(), exact.end()) - exact.begin());
    last = surprises[order.back()];
    if (order.size() <= most) trial.drop(order.back());
  }
  order.resize(std::min(apart, order.size()));
  return order;
}

Runs without_places(Runs runs, const Runs& places) {
  for (const std::size_t place : places) runs[place] = SIZE_MAX;
  std::erase(runs, SIZE_MAX);
  return runs;
}

}  // namespace

/// y = a coarser + b coarser_step + a rough fit, from the runs of a sample that agree.
class Departures::TierFit {
 public:
  TierFit(const Departures& all, Runs sample, bool is_coarsest)
      : all_(all), trend_{is_coarsest ? 0.0 : 1.0} {
    runs_ = sample = without_places(sample, places_far_out(without_trend(sample)));
    trend_ = {};
    kernel_ = choose_kernel(is_coarsest);
    if (sample.size() > 2) {
      // An outlier makes every field look rough, and hides behind the short length that follows.
      runs_ = without_places(sample, places_past_a_gap(fit_to(sample), 1 + sample.size() / 16));
      kernel_ = choose_kernel(is_coarsest);
      runs_ = without_places(sample, places_past_a_gap(fit_to(sample), 0));
    }
    fit_ = fit_to(runs_);
  }

  [[nodiscard]] const Runs& runs() const { return runs_; }
  [[nodiscard]] double norm_of_fit() const { return fit_.value().norm_of_fit(); }
  [[nodiscard]] Runs best_swap(const Runs& among) const {
    return picked(among, fit_to(among).best_swap(gather_rows(all_.values_, among)));
  }

  [[nodiscard]] RoughFit::Prediction leave_one_out() const {
    return with_trend(fit_.value().leave_one_out(), runs_);
  }
  [[nodiscard]] RoughFit::Prediction predict(const Runs& runs) const {
    return with_trend(fit_.value().predict(inputs(runs)), runs);
  }

 private:
  struct Trend {
    double a = 0, b = 0;
  };

  [[nodiscard]] Matrix<double> inputs(const Runs& runs) const {
    return gather_rows(all_.layout_.data().x_view(), runs);
  }

  void add_trend(double sign, const Runs& runs, View values) const {
    add_scaled(sign * trend_.a, gather_rows(all_.coarser_, runs), values);
    add_scaled(sign * trend_.b, gather_rows(all_.coarser_step_, runs), values);
  }

  [[nodiscard]] RoughFit::Prediction with_trend(RoughFit::Prediction rest, const Runs& runs) const {
    add_trend(1, runs, rest.values);
    return rest;
  }

  [[nodiscard]] Matrix<double> without_trend(const Runs& runs) const {
    Matrix<double> rest = gather_rows(all_.values_, runs);
    add_trend(-1, runs, rest);
    return rest;
  }

  [[nodiscard]] RoughFit fit_to(const Runs& runs) const {
    return {inputs(runs), without_trend(runs), kernel_};
  }

  /// Also sets the trend: the one that leaves least, unless the values themselves are easier.
  RoughFit::Kernel choose_kernel(bool is_coarsest) {
    const Matrix<double> x = inputs(runs_), own = gather_rows(all_.values_, runs_);
    RoughFit::Kernel plain = RoughFit::choose_kernel(x, own);
    if (is_coarsest) return plain;
    const Matrix<double> coarser = gather_rows(all_.coarser_, runs_);
    const double b =
        median_multiple(difference(own, coarser), gather_rows(all_.coarser_step_, runs_));
    Trend best;
    double least = HUGE_VAL;
    for (const Trend trend : {Trend{1, 0}, {median_multiple(own, coarser), 0}, {1, b}}) {
      trend_ = trend;
      const double left = mean(row_norms(without_trend(runs_)));
      if (left < least) best = trend, least = left;
    }
    trend_ = best;
    const Matrix<double> rest = without_trend(runs_);
    RoughFit::Kernel kernel = RoughFit::choose_kernel(x, rest);
    if (runs_.size() < kMinRuns ||
        median(RoughFit(x, rest, kernel).errors()) <= 2 * median(RoughFit(x, own, plain).errors()))
      return kernel;
    trend_ = {};
    return plain;
  }

  const Departures& all_;
  Runs runs_;
  Trend trend_;
  RoughFit::Kernel kernel_;
  std::optional<RoughFit> fit_;
};

Departures::Departures(const RunLayout& layout, Matrix<double> values,
                       const std::vector<bool>& ignored)
    : layout_(layout), values_(std::move(values)), expected_(values_), usual_(values_.rows()) {
  Runs heeded = consecutive_places(values_.rows());
  std::erase_if(heeded, [&](std::size_t run) { return ignored[run]; });
  if (!heeded.empty()) spread_ = median_distance(gather_rows(values_, heeded));
  Runs causes;
  const std::vector<RunRange>& tiers = layout.data().tiers;
  for (std::size_t t = 0; t < tiers.size();) {
    if (t == 0) {
      coarser_ = coarser_step_ = {values_.rows(), values_.cols()};
      carried_.assign(values_.rows(), 0);
      is_set_aside_ = ignored;
      apart_ = causes;
      swapped_.clear();
      tail_weight_ = 0;
      for (const std::size_t run : causes) is_set_aside_[run] = true;
    }
    const Runs found = screen(tiers[t]);
    causes.insert(causes.end(), found.begin(), found.end());
    t = found.empty() ? t + 1 : 0;
  }
}

double Departures::of(std::size_t run) const {
  return std::sqrt(squared_distance(values_.row(run), expected_.row(run)));
}

bool Departures::is_unusual(std::size_t run) const {
  return of(run) > kStandardErrors * std::min(usual_[run], usual_[0]);
}

double Departures::cosine(std::size_t a, std::size_t b) const {
  const Runs pair{a, b};
  const Matrix<double> both = difference(gather_rows(values_, pair), gather_rows(expected_, pair));
  return kernels::dot(both.row(0), both.row(1)) / (of(a) * of(b));
}

double Departures::sum_of(std::size_t a, std::size_t b) const {
  return std::sqrt(std::max(of(a) * of(a) + of(b) * (of(b) + 2 * of(a) * cosine(a, b)), 0.0));
}

Runs Departures::screen(const RunRange& tier) {
  constexpr std::size_t kMaxSample = 128;
  const TrainingSet& data = layout_.data();
  Runs sample = interleaved_runs({&tier, 1});
  std::erase_if(sample, [&](std::size_t run) { return is_set_aside_[run]; });
  sample = distinct_runs(data, scaled(1 / (spread_ + 1e-100), values_), sample, kMaxSample);
  if (sample.empty()) return {};
  const bool is_coarsest =
      std::all_of(is_set_aside_.begin(),
                  is_set_aside_.begin() + static_cast<std::ptrdiff_t>(tier.first), std::identity());
  if (!is_coarsest && sample.size() < kMinRuns) set_aside_wide_steps(sample);
  std::optional<TierFit> chosen(std::in_place, *this, sample, is_coarsest);
  if (const Runs pair = sample.size() >= kMinRuns ? chosen->best_swap(sample) : Runs();
      !pair.empty()) {
    std::erase_if(sample, [&](std::size_t run) { return run == pair[0] || run == pair[1]; });
    if (TierFit rest(*this, sample, is_coarsest); are_swapped(pair, rest)) {
      chosen.emplace(std::move(rest));
      for (const std::size_t run : pair) is_set_aside_[run] = true, swapped_.push_back(run);
    }
  }
  const TierFit& fit = chosen.value();

  const auto expect = [&](const Runs& runs, const RoughFit::Prediction& prediction, double least) {
    std::vector<std::pair<double, std::size_t>> surprises;
    for (std::size_t k = 0; k < runs.size(); ++k) {
      copy(prediction.values.view().row_range(k, 1), expected_.view().row_range(runs[k], 1));
      if (is_set_aside_[runs[k]]) continue;
      surprises.emplace_back(of(runs[k]) / std::max(prediction.deviations[k], least), runs[k]);
    }
    std::sort(surprises.begin(), surprises.end());
    return surprises;
  };
  // Nearness to another run does not make a small error surprising: solvers have some noise.
  const RoughFit::Prediction held_out = fit.leave_one_out();
  const double least = median(held_out.deviations);
  const auto own = expect(fit.runs(), held_out, least);
  const double typical = own[(own.size() - 1) / 2].first;
  double tail = own.back().first;
  // A sharp feature that the many coarse runs show may strike just one of the few fine ones.
  const double by_coarser = kTailShare * tail_weight_ * typical;
  if (is_coarsest && typical > 0) tail_weight_ = tail / typical;
  std::vector<double> errors;
  for (const std::size_t run : fit.runs()) errors.push_back(of(run));
  std::fill_n(&usual_[tier.first], tier.count, median(errors));

  if (is_coarsest)
    is_noise_ =
        kStandardErrors * median(errors) >= median_distance(gather_rows(values_, fit.runs()));

  Runs others = interleaved_runs({&tier, 1});
  std::erase_if(others, [&](std::size_t run) {
    return std::binary_search(fit.runs().begin(), fit.runs().end(), run);
  });
  // An error well within the mesh's own is the mesh's. That may grow with the field.
  const Matrix<double> coarser = gather_rows(coarser_, fit.runs());
  const std::vector<double> steps =
      row_norms(difference(gather_rows(values_, fit.runs()), coarser));
  const double step = is_coarsest ? 0 : median(steps);
  widest_step_ = is_coarsest ? -1 : *std::max_element(steps.begin(), steps.end());
  const double size = median(row_norms(coarser)) + 1e-300;
  const auto least_error = [&](std::size_t run) {
    const double own_step = step * std::max(norm<double>(coarser_.row(run)) / size, 1.0);
    return std::max({kMaterialShare * spread_, kStepShare * own_step, carried_[run]});
  };
  Runs apart;
  const RoughFit::Prediction predicted = fit.predict(others);
  // However exact the fit is among its runs, it knows nothing of a direction that they do not span.
  for (std::size_t k = 0; k < others.size(); ++k) {
    const double deviation = predicted.deviations[k];
    const double margin = deviation > kAbsurdRatio * least ? kOutlierRatio : 1;
    carried_[others[k]] = std::max(carried_[others[k]], margin * fit.norm_of_fit() * deviation);
  }
  for (const auto& [surprise, run] : expect(others, predicted, least)) {
    const bool matters = own.size() > 1 && of(run) > least_error(run);
    if (matters &&
        (!apart.empty() || surprise > std::max(outlier_ratio(own.size()) * tail, by_coarser)))
      apart.push_back(run);
    tail = std::max(tail, surprise);
  }
  if (Runs causes = coarser_causes(apart); !causes.empty()) return causes;
  for (const std::size_t run : apart) is_set_aside_[run] = true;
  apart_.insert(apart_.end(), apart.begin(), apart.end());
  pass_on(tier, fit, typical);
  return {};
}

/// So few runs say nothing of each other. But steps shrink as a mesh is refined, so one that is far
/// wider than any before it stands apart, if another run's is not.
void Departures::set_aside_wide_steps(Runs& sample) {
  const std::vector<double> steps =
      row_norms(difference(gather_rows(values_, sample), gather_rows(coarser_, sample)));
  if (*std::min_element(steps.begin(), steps.end()) > widest_step_) return;
  Runs wide;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (steps[k] <=
        std::max({kOutlierRatio * widest_step_, carried_[sample[k]], kMaterialShare * spread_}))
      continue;
    wide.push_back(k);
    apart_.push_back(sample[k]);
    is_set_aside_[sample[k]] = true;
  }
  sample = without_places(sample, wide);
}

/// Being nearer to what is expected of the other makes up for a narrower gap to the rest.
bool Departures::are_swapped(const Runs& pair, const TierFit& rest) const {
  const RoughFit::Prediction predicted = rest.predict(pair);
  const Matrix<double> own = gather_rows(values_, pair), wanted = predicted.values;
  const std::vector<double> errors =
      row_norms(difference(gather_rows(values_, rest.runs()), rest.leave_one_out().values));
  const double worst = *std::max_element(errors.begin(), errors.end());
  const auto is_misplaced = [&](std::size_t k) {
    const double as_given = squared_distance(own.row(k), wanted.row(k));
    const double swapped =
        std::max(median(errors), std::sqrt(squared_distance(own.row(1 - k), wanted.row(k))));
    return as_given > 2 * outlier_ratio(errors.size()) * worst * swapped &&
           std::sqrt(as_given) >
               std::max({kStandardErrors * swapped, kMaterialShare * spread_, carried_[pair[k]],
                         rest.norm_of_fit() * predicted.deviations[k]});
  };
  return is_misplaced(0) && is_misplaced(1);
}

/// A step that is out of line may be the fault of either end. It is the coarser run's if the finer
/// one undoes that run's own departure from its neighbours.
Runs Departures::coarser_causes(const Runs& apart) const {
  Runs causes;
  for (const std::size_t run : apart) {
    for (const std::size_t other : layout_.at_site_of(run)) {
      if (other >= layout_.tier_of(run).first || is_set_aside_[other]) continue;
      if (sum_of(run, other) < of(other) / 2) causes.push_back(other);
    }
  }
  std::sort(causes.begin(), causes.end());
  causes.erase(std::unique(causes.begin(), causes.end()), causes.end());
  return causes;
}

void Departures::pass_on(const RunRange& tier, const TierFit& fit, double surprise) {
  Runs finer = consecutive_places(values_.rows());
  finer.erase(finer.begin(), finer.begin() + static_cast<std::ptrdiff_t>(tier.end()));
  auto [here, deviations] = fit.predict(finer);
  for (std::size_t k = 0; k < finer.size(); ++k) {
    const std::size_t run = finer[k];
    carried_[run] = surprise * deviations[k];
    for (const std::size_t other : nearest_others(layout_.data(), run, fit.runs(), kMinRuns - 1))
      carried_[run] = std::max(carried_[run], of(other));
    for (const std::size_t other : layout_.at_site_of(run)) {
      if (other < tier.first || other >= tier.end() || is_set_aside_[other]) continue;
      copy(values_.view().row_range(other, 1), here.view().row_range(k, 1));
      carried_[run] = 0;
    }
    carried_[run] *= kStandardErrors;
    if (tier.first > 0)
      kernels::combine(1, here.row(k), -1, coarser_.row(run), coarser_step_.row(run));
    copy(here.view().row_range(k, 1), coarser_.view().row_range(run, 1));
  }
}

}  // namespace ifc
