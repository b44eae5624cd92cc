#include "fit/series/series_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

HistoryFit::Context context_of(const ModelParts& model, const SeriesStudy& series,
                               const PreparedStudy& study, TrainOptions options) {
  // A network's trial rests on a few runs, and its luck would pass for a warp's gain.
  options.ingredients.neural_ode = false;
  std::vector<RunId> runs = study.runs;
  for (const OutlierRun& outlier : study.outliers) {
    if (!outlier.judgement.fitted && !outlier.other_reading.empty()) runs.push_back(outlier.run);
  }
  return {model, series, study, options, std::move(runs)};
}

/// Of each mode's amplitude over the steps of some runs: its mean, and its mean square.
Matrix<double> amplitude_moments(const ModalFields& fields, std::size_t k, std::size_t runs) {
  Matrix<double> moments(2, fields.basis(k).modes().rows);
  for (std::size_t n = 0; n < runs; ++n) {
    const Matrix<double> own = fields.amplitudes(n, k);
    const double share = 1 / static_cast<double>(runs * own.rows());
    for (std::size_t j = 0; j < own.rows(); ++j) {
      kernels::axpy(share, own.row(j), moments.row(0));
      kernels::add_entry_products(share, own.row(j), own.row(j), moments.row(1));
    }
  }
  return moments;
}

/// The mean square of a field about its mean over the runs and the steps.
double whole_variation(const ModalFields& fields, std::size_t k, std::size_t runs) {
  const Matrix<double> moments = amplitude_moments(fields, k, runs);
  const double square = mean(moments.row(1)) * static_cast<double>(moments.cols());
  return std::pow(fields.basis(k).unit, 2) *
         (square - kernels::dot(moments.row(0), moments.row(0)));
}

/// A field as a part with a history. It drops the last modes while their mean square is negligible
/// beside `error`, and the band takes that up.
OutputPart part_of_modes(const HistoryFit& fit, std::size_t k, const OutputPart& amplitudes,
                         double error, const ModelParts& model) {
  const SnapshotBasis& basis = fit.fields.basis(k);
  const ConstFloatView modes = basis.modes();
  std::size_t runs = 0;
  for (const LevelInfo& level : model.info.levels) runs += level.runs;
  const Matrix<double> moments = amplitude_moments(fit.fields, k, runs);
  const std::span<const double> squares = moments.row(1);
  const double total = mean(squares) * static_cast<double>(squares.size()) + 1e-300;
  std::vector<float> left_out = basis.left_out;
  std::size_t kept = modes.rows;
  double allowed = std::min(kNegligibleShare / 4 * error / basis.unit / basis.unit, 1e-5 * total);
  while (kept > 1 && (allowed -= squares[kept - 1]) >= 0) {
    const auto share = static_cast<float>(squares[--kept] / total);
    for (std::size_t j = 0; j < modes.cols; ++j)
      left_out[j] += share * modes(kept, j) * modes(kept, j);
  }

  History history{model.timing, {amplitudes.posterior}, fit.best[k].clock, fit.best[k].phases};
  const std::size_t knots = history.knots().size();
  Places columns;
  for (std::size_t j = 0; j < knots * kept; ++j)
    columns.push_back(j / kept * (amplitudes.decoding.outputs() / knots) + j % kept);
  history.amplitudes.decoding = amplitudes.decoding.select({0}, columns);
  return {{{model.encoding.columns(), kept}, {{nullptr, SpacingTable::constant(1)}}},
          {{{0}, {basis.unit}, basis.reference, std::vector<float>(modes.cols, 1)},
           {Matrix<float>(modes.row_range(0, kept))},
           {std::move(left_out)}},
          std::make_shared<History>(std::move(history))};
}

}  // namespace

SeriesSearch::SeriesSearch(const ModelParts& model, const SeriesStudy& series,
                           const PreparedStudy& study, std::span<const FitResult> plain,
                           const TrainOptions& options)
    : context_(context_of(model, series, study, options)), in_place_(context_, plain) {
  steps.repeat([this] { return in_place_.steps.step(); });
  steps.once([this] { add_warp(); });
}

void SeriesSearch::add_warp() {
  const TrainOptions& options = context_.options;
  const std::size_t runs = context_.study.runs.size();
  if (!options.ingredients.alignment || options.fast || runs < 2 * kMinRuns ||
      !has_room_to_move(context_.model.info.grid))
    return;
  std::vector<MovingSeries::Channel> channels;
  for (std::size_t k = 0; k < in_place_.best.size() && 2 * tried_.size() + 2 < kMaxParts; ++k) {
    const double variation = whole_variation(in_place_.fields, k, runs);
    if (!(in_place_.best[k].fit.square() > kTransformShare * variation && variation > 0)) continue;
    tried_.push_back(k);
    channels.push_back({in_place_.fields.fields[k], mean(in_place_.fields.basis(k).reference),
                        std::sqrt(variation)});
  }
  if (tried_.empty()) return;
  moving_.emplace(context_, std::move(channels));
  steps.repeat([this] { return moving_.value().steps.step(); });
  steps.once([this] { moved_.emplace(context_, moving_.value().fields(), 2 * tried_.size()); });
  steps.repeat([this] { return moved_.value().steps.step(); });
  steps.once([this] { end_warp(); });
}

void SeriesSearch::end_warp() {
  for (std::size_t k = 0; k < tried_.size(); ++k) {
    ChannelFit both{moved_.value().best[tried_.size() + k].fit.squares};
    kernels::axpy(std::pow(moving_.value().channels[k].unit, 2), moved_.value().best[k].fit.squares,
                  both.squares);
    if (both.beats(in_place_.best[tried_[k]].fit, kLeastGain)) kept_.push_back(k);
  }
}

std::size_t SeriesSearch::moving_place(std::size_t channel) const {
  const auto is_own = [&](std::size_t k) { return tried_[k] == channel; };
  return static_cast<std::size_t>(std::find_if(kept_.begin(), kept_.end(), is_own) - kept_.begin());
}

const FittedHistory& SeriesSearch::main_fit(std::size_t channel) const {
  const std::size_t place = moving_place(channel);
  return place < kept_.size() ? moved_.value().best[kept_[place]] : in_place_.best[channel];
}

void SeriesSearch::describe(std::span<FitResult> plain) const {
  for (std::size_t k = 0; k < plain.size() && plain.size() == in_place_.best.size(); ++k) {
    if (const auto& fit = main_fit(k).fit.in_place) plain[k].describe_as(*fit);
  }
}

void SeriesSearch::apply(ModelParts& model) const {
  ModelInfo& info = model.info;
  const std::size_t runs = context_.study.runs.size();
  Matrix<double> ends(runs, 2);
  for (std::size_t n = 0; n < runs; ++n)
    ends(n, 0) = in_place_.fields.times(n).front(), ends(n, 1) = in_place_.fields.times(n).back();
  model.timing =
      std::make_shared<Timing>(timing_of(context_.study.parts[0], context_.series.knots, ends));

  const Places learned = FieldSpace{info}.learned();
  model.outputs = by_channel(std::move(model.outputs));
  Warp warp;
  const auto moved_part = [&](std::size_t k, double error) {
    return part_of_modes(moved_.value(), k, moved_.value().best[k].fit.in_place.value(), error,
                         model);
  };
  if (!kept_.empty()) warp = {moving_.value().frame, {moved_part(2 * tried_.size(), 1e-8)}};
  for (std::size_t c = 0; c < learned.size(); ++c) {
    const FittedHistory& main = main_fit(c);
    if (main.clock) info.aligned_in_time.push_back(learned[c]);
    if (moving_place(c) == kept_.size()) {
      model.outputs[c] = part_of_modes(
          in_place_, c, main.fit.in_place ? OutputPart(*main.fit.in_place) : model.outputs[c],
          main.fit.square(), model);
      continue;
    }
    const std::size_t k = kept_[moving_place(c)];
    const double unit = warp.units.emplace_back(moving_.value().channels[k].unit);
    info.aligned.push_back(learned[c]);
    warp.parts.push_back(moved_part(k, main.fit.square()));
    model.outputs[c] = moved_part(tried_.size() + k, unit * unit * main.fit.square());
  }
  if (!kept_.empty()) model.warp = std::make_shared<Warp>(std::move(warp));
  info.made_of.emplace_back("modes in space, each with its course in time");
  const auto tell = [&](const Places& channels, const char* what) {
    if (!channels.empty()) info.made_of.push_back(what + FieldSpace{info}.phrase(channels));
  };
  tell(info.aligned_in_time, "a warp of time that aligns what happens in ");
  tell(info.aligned, "a warp that aligns what moves in ");
}

}  // namespace ifc
