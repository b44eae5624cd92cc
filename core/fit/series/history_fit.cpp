#include "fit/series/history_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/constants.hpp"
#include "fit/ensemble/ensemble_fit.hpp"
#include "fit/held_out.hpp"
#include "fit/misfit_band.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Even, unless most steps lie early in the span, and then nearer to a logarithm.
GradedAxis axis_along(std::span<const double> times) {
  const double span = times.back() - times.front(), middle = times[times.size() / 2];
  GradedAxis axis{0, times.front(), 1e3 * span};
  axis.high = axis.graded(times.back());
  const bool is_graded = axis.share(middle) < 0.2;
  while (is_graded && axis.share(middle) < 0.4 && axis.scale > 1e-12 * span) {
    axis.scale /= 2;
    axis.high = axis.graded(times.back());
  }
  return axis;
}

/// Even phases over those of all the runs, half as close again as the steps.
std::vector<double> even_phases(std::span<const std::vector<double>> runs, std::size_t steps) {
  double low = HUGE_VAL, high = -low;
  for (const std::vector<double>& own : runs)
    low = std::min(low, own.front()), high = std::max(high, own.back());
  std::vector<double> phases(
      2 + static_cast<std::size_t>(1.5 * std::min(high - low, 3.0) * static_cast<double>(steps)));
  for (std::size_t k = 0; k < phases.size(); ++k)
    phases[k] =
        std::lerp(low, high, static_cast<double>(k) / static_cast<double>(phases.size() - 1));
  return phases;
}

}  // namespace

HistoryFit::HistoryFit(const Context& context, ModalFields own_fields, std::size_t timed)
    : fields(std::move(own_fields)),
      best(fields.fields.size()),
      context_(context),
      design_(context.study.parts[0]),
      timed_(timed),
      variations_(best.size()),
      chosen_(consecutive_places(best.size())) {
  add_fit(false);
  steps.once([this] { add_clock(); });
}

HistoryFit::HistoryFit(const Context& context, std::span<const FitResult> plain)
    : fields(context.series.fields(context.runs)),
      best(fields.fields.size()),
      context_(context),
      design_(context.study.parts[0]),
      timed_(best.size()),
      chosen_(consecutive_places(best.size())),
      knots_(context.series.knots),
      width_(fields.width()) {
  for (std::size_t k = 0; k < best.size(); ++k) {
    best[k].fit = measure(context.study, plain, k, false);
    variations_.push_back(best[k].fit.unit);
  }
  add_clock();
}

std::vector<double> HistoryFit::places_of(std::size_t run, ConstView shifts) const {
  const std::span<const double> times = fields.times(run);
  std::vector<double> places(times.begin(), times.end());
  for (std::size_t j = 0; j < places.size() && shifts.rows > 0; ++j) {
    places[j] = Clock{axis_}.phase(row_span(shifts, run), times[j]);
    if (j == 0) continue;
    const double least = kSlowestClock * (axis_.share(times[j]) - axis_.share(times[j - 1]));
    places[j] = std::max(places[j], places[j - 1] + std::max(least, 1e-12));
  }
  return places;
}

void HistoryFit::prepare_histories(bool with_clock) {
  std::vector<std::vector<double>> places;
  for (std::size_t n = 0; n < context_.runs.size(); ++n)
    places.push_back(places_of(n, with_clock ? shifts_.view() : View()));
  knots_ = context_.series.knots;
  if (with_clock) knots_ = even_phases(std::span(places).first(design_.runs), knots_.size());
  width_ = ModalFields{fields.modes, picked(fields.fields, chosen_)}.width();
  Histories all(places.size(), chosen_.size(), knots_, width_);
  parallel_for(context_.options.executor, places.size(), [&](std::size_t n) {
    for (std::size_t k = 0; k < chosen_.size(); ++k)
      all.set(n, k, places[n], fields.amplitudes(n, chosen_[k]));
  });
  all.windows.resize(design_.runs);
  continue_runs(all, design_, context_.options);
  histories_ = all.as_dataset(context_.series.histories, context_.runs);
  preparation_.emplace(histories_, context_.options, context_.study, histories_.levels[0].grid)
      .read_outliers(context_.study.outliers);
}

void HistoryFit::add_fit(bool with_clock) {
  steps.once([=, this] { prepare_histories(with_clock); });
  steps.repeat([this] { return preparation_.value().steps.step(); });
  steps.once([this] {
    histories_ = {};
    fit_ = make_ensemble_fit(preparation_.value().study.parts, context_.options);
  });
  steps.repeat([this] { return fit_->step(); });
  steps.once([=, this] {
    const PreparedStudy& study = preparation_.value().study;
    std::vector<FitResult> results = fit_->result();
    fit_.reset();
    const auto clock = with_clock ? std::make_shared<Clock>(Clock{axis_, clock_part_}) : nullptr;
    const double gain = results[0].is_sweep ? kLeastGain * kLeastGain : kLeastGain;
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      ChannelFit fit = measure(study, results, k, with_clock);
      if (!with_clock) variations_[k] = fit.unit;
      if (with_clock && !fit.beats(best[chosen_[k]].fit, gain)) continue;
      cover_misfits(context_.model, study.parts[k], study.outliers, study.parts[k].first_output,
                    fit.in_place.emplace(results[k]));
      best[chosen_[k]] = {std::move(fit), clock, with_clock ? knots_ : std::vector<double>()};
    }
    preparation_.reset();
  });
}

/// At a run's own steps, its error is the regression's, and the clock's times the slope. To those
/// it adds what the knots and the modes miss. The result's unit is the field's variation.
ChannelFit HistoryFit::measure(const PreparedStudy& study, std::span<const FitResult> results,
                               std::size_t channel, bool with_clock) const {
  constexpr std::size_t kMaxSteps = 100;
  const SnapshotBasis& basis = fields.basis(chosen_[channel]);
  const ChannelRuns runs(study, channel, knots_.size() * width_, false);
  const double unit = basis.unit * std::sqrt(static_cast<double>(width_));
  const double left_out = std::reduce(basis.left_out.begin(), basis.left_out.end(), 0.0) /
                          static_cast<double>(basis.left_out.size());
  ChannelFit fit{.squares = std::vector<double>(design_.runs),
                 .unit = std::pow(unit * runs.unit, 2)};
  Runs held = results[0].held_out;
  std::sort(held.begin(), held.end());
  held.erase(std::unique(held.begin(), held.end()), held.end());
  const Matrix<double> moved = with_clock ? difference(shifts_, shift_errors_) : Matrix<double>();
  parallel_for(context_.options.executor, held.size(), [&](std::size_t k) {
    const std::span<const std::size_t> run(&held[k], 1);
    const Matrix<double> values = runs.outputs.values(run),
                         errors = runs.outputs.errors(results, run);
    const Matrix<double> own = fields.amplitudes(run[0], chosen_[channel]);
    const std::vector<double> places = places_of(run[0], with_clock ? shifts_.view() : ConstView());
    const std::vector<double> others = places_of(run[0], moved);
    const auto add = [&](const Matrix<double>& history, double place, std::span<double> sum) {
      add_interpolant(knots_, {history.data(), knots_.size(), width_},
                      std::clamp(place, knots_.front(), knots_.back()), sum);
    };
    Places some(std::min(places.size(), fields.square_at_nodes ? kMaxSteps / 10 : kMaxSteps));
    Matrix<double> misses(some.size(), width_), unfitted = misses;
    double left = 0;
    for (std::size_t n = 0; n < some.size(); ++n) {
      const std::size_t j = some[n] = (2 * n + 1) * places.size() / (2 * some.size());
      add(values, others[j], misses.row(n));
      add(values, places[j], unfitted.row(n));
      kernels::combine(1, unfitted.row(n), -1, misses.row(n), misses.row(n));
      add(errors, places[j], misses.row(n));
      kernels::axpy(-1, own.row(j), unfitted.row(n).first(own.cols()));
      left += left_out * kernels::dot(own.row(j), own.row(j)) / static_cast<double>(some.size());
    }
    const auto square = [&](const Matrix<double>& rows) {
      const ConstView changes = rows.view().col_range(0, own.cols());
      return fields.square_at_nodes
                 ? fields.square_at_nodes(chosen_[channel], run[0], some, changes)
                 : squared_norm(changes) / static_cast<double>(some.size());
    };
    const double error = std::sqrt(square(misses));
    runs.add_squares({&error, 1, 1}, run, 1 / basis.unit, fit.squares);
    fit.squares[run[0]] +=
        basis.unit * basis.unit * (square(unfitted) + left) / static_cast<double>(held.size());
  });
  return fit;
}

void HistoryFit::add_clock() {
  constexpr std::size_t kFewestSteps = 8;
  chosen_ = consecutive_places(timed_);
  std::erase_if(chosen_, [&](std::size_t k) {
    return !(best[k].fit.square() > kTransformShare * variations_[k]) || variations_[k] == 0;
  });
  chosen_.resize(std::min(chosen_.size(), kMaxParts));
  if (chosen_.empty() || !context_.options.ingredients.alignment || context_.options.fast ||
      design_.runs < 2 * kMinRuns || context_.series.knots.size() < kFewestSteps)
    return;
  steps.once([this] { begin_registration(); });
  steps.repeat([this] { return registration_.value().steps.step(); });
  steps.once([this] { begin_shifts(); });
  steps.repeat([this] { return fit_->step(); });
  steps.once([this] {
    const std::vector<FitResult> results = fit_->result();
    clock_part_ = results[0];
    cover_misfits(context_.model, shifts_part_, {}, 0, clock_part_);
    shifts_ = shift_errors_ = {context_.runs.size(), Clock::kKnots.size()};
    copy(predicted_at(clock_part_, design_), shifts_);
    const ModelParts& model = context_.model;
    Scores scores(model.encoding, {&clock_part_, 1}, 1);
    Decoder decoder(clock_part_.decoding, 1);
    for (std::size_t n = design_.runs; n < shifts_.rows(); ++n) {
      scores.ask(inputs_of(context_.series.histories, context_.runs[n]), design_.finest_spacing());
      decoder.decode(scores.means(0), scores.spacing(), shifts_.view().row_range(n, 1));
    }
    const Matrix<double> errors = OutputRange{{&shifts_part_, 1}, 0, shifts_.cols()}.errors(
        results, consecutive_places(registered_.size()));
    for (std::size_t n = 0; n < registered_.size(); ++n)
      std::copy_n(&errors(n, 0), errors.cols(), &shift_errors_(registered_[n], 0));
  });
  add_fit(true);
}

/// A curve has the leading modes of each chosen field, in units of that field's variation.
void HistoryFit::begin_registration() {
  constexpr std::size_t kMaxRuns = 160, kMaxShares = 1024, kModes = 16;
  axis_ = axis_along(context_.series.knots);
  registered_ = sampled_runs(design_, kMaxRuns);
  const std::size_t shares =
      std::clamp<std::size_t>(2 * context_.series.knots.size(), 64, kMaxShares);
  std::vector<double> times(shares);
  for (std::size_t j = 0; j < shares; ++j) {
    const double share = static_cast<double>(j) / static_cast<double>(shares - 1);
    times[j] = axis_.centre + axis_.scale * std::sinh(share * axis_.high);
  }
  const std::size_t each =
      std::min(std::max<std::size_t>(kModes / chosen_.size(), 2), fields.width());
  std::vector<Curve> curves;
  for (const std::size_t run : registered_) {
    Histories even(1, chosen_.size(), times, each);
    Matrix<double> values(shares, chosen_.size() * each);
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const Matrix<double> own = fields.amplitudes(run, chosen_[k]);
      even.set(0, k, fields.times(run), own.view().col_range(0, std::min(each, own.cols())));
      add_scaled(fields.basis(chosen_[k]).unit / std::sqrt(variations_[chosen_[k]]),
                 {even.at(0, k, 0).data(), shares, each}, values.view().col_range(k * each, each));
    }
    curves.push_back({std::move(values), even.windows[0].first, even.windows[0].end - 1});
  }
  registration_.emplace(design_of_runs(design_, registered_), std::move(curves),
                        context_.options.executor);
}

void HistoryFit::begin_shifts() {
  const Matrix<double> shifts = registration_.value().shifts();
  registration_.reset();
  TrainOptions options = context_.options;
  options.ingredients.size_and_shape = options.ingredients.ridge_kernel = false;
  shifts_part_ = part_of_values(design_of_runs(design_, registered_),
                                {shifts.values().begin(), shifts.values().end()}, 0, 1, options);
  fit_ = make_ensemble_fit({&shifts_part_, 1}, options);
}

}  // namespace ifc
