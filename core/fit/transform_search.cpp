#include "fit/transform_search.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "fit/ensemble/ensemble_fit.hpp"
#include "fit/misfit_band.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Only runs that were left out have values without one, and those are not read.
Dataset logarithms_of(const Dataset& dataset, const Places& channels) {
  Dataset result{.channels = Names(channels.size())};
  for (const Level& level : dataset.levels) {
    const std::size_t nodes = level.grid.nodes();
    std::vector<double> field(dataset.channel_count() * nodes), logs;
    for (std::size_t row = 0; row < level.runs; ++row) {
      level.read_field(row, field);
      for (const std::size_t channel : channels) {
        for (const double value : std::span(field).subspan(channel * nodes, nodes))
          logs.push_back(std::log(value));
      }
    }
    result.levels.push_back({level.label, level.runs, level.x, std::move(logs), level.grid});
  }
  return result;
}

}  // namespace

bool suits_logarithms(const Dataset& dataset, const PreparedStudy& study, std::size_t channel) {
  std::vector<double> spans;
  for (const RunId run : study.runs) {
    const Level& level = dataset.levels[run.level];
    const std::size_t nodes = level.grid.nodes();
    const auto span_of = [&](const auto& y) {
      const auto own =
          std::span(y).subspan((run.row * dataset.channel_count() + channel) * nodes, nodes);
      const auto [low, high] = std::minmax_element(own.begin(), own.end());
      return *low > 0 ? static_cast<double>(*high) / *low : 0;
    };
    if (spans.emplace_back(std::visit(span_of, level.y)) == 0) return false;
  }
  return median(std::move(spans)) > kLogarithmicSpan;
}

bool may_need_search(const Grid& grid, std::span<const FitResult> plain,
                     const TrainOptions& options) {
  const auto is_hard = [](const FitResult& part) {
    return part.held_out.size() >= 2 * kMinRuns && squared_norm(part.errors) > kTransformShare;
  };
  return !options.fast && (options.ingredients.alignment || options.ingredients.logarithms) &&
         std::any_of(plain.begin(), plain.end(), is_hard) && has_room_to_move(grid);
}

TransformSearch::TransformSearch(const PreparedStudy& study, const ModelParts& model,
                                 std::span<const FitResult> plain, const TrainOptions& options,
                                 const Dataset* dataset, const Places& positive)
    : study_(study),
      model_(model),
      options_(options),
      // A sweep has few values of each input, so a map that saw one has seen much.
      least_gain_(plain[0].is_sweep ? kLeastGain * kLeastGain : kLeastGain) {
  // A network's trial rests on a few runs, and its luck would pass for a transform's gain.
  options_.ingredients.neural_ode = false;
  const Ingredients& ingredients = options.ingredients;
  const std::size_t count = FieldSpace{model.info}.learned().size();
  for (std::size_t c = 0; c < count && channels_.size() < kMaxParts; ++c) {
    Channel channel{c, {study, c, model.info.grid.nodes(), false}};
    if (channel.values.unit == 0) continue;
    channel.unaligned.squares = held_out_squares(channel.values, plain, channel.values.unit);
    if (!(channel.unaligned.square() > kTransformShare)) continue;
    if (std::count(positive.begin(), positive.end(), c) > 0) positive_.push_back(channels_.size());
    channels_.push_back(std::move(channel));
  }
  if (!positive_.empty()) {
    begin_logarithms(*dataset);
    add_logarithms();
  }
  if (channels_.empty() || !ingredients.alignment) return;
  // Each takes some 40 bytes.
  constexpr double kMaxValues = sizeof(void*) > 4 ? 3e8 : 3e7;
  is_too_large_ = static_cast<double>(channels_.size() * study.runs.size()) *
                      static_cast<double>(model.info.grid.nodes()) >
                  kMaxValues;
  if (is_too_large_) return;
  const bool has_axis =
      ingredients.logarithms && may_have_logarithmic_axis(model.info.grid, model.info.centering);
  for (const bool of_logarithms : {false, true}) {
    if (of_logarithms && positive_.empty()) break;
    add_warp(of_logarithms, false);
    if (has_axis) add_warp(of_logarithms, true);
  }
}

void TransformSearch::add_logarithms() {
  steps.repeat([this] { return preparation_.value().steps.step(); });
  steps.once([this] {
    logarithms_ = {};
    TrainOptions options = options_;
    options.ingredients.size_and_shape = false;
    fit_ = make_ensemble_fit(preparation_.value().study.parts, options);
  });
  steps.repeat([this] { return fit_->step(); });
  steps.once([this] { end_logarithms(); });
}

void TransformSearch::begin_logarithms(const Dataset& dataset) {
  Places places;
  for (const std::size_t k : positive_) places.push_back(channels_[k].place);
  logarithms_ = logarithms_of(dataset, places);
  PreparedStudy& study =
      preparation_.emplace(logarithms_, options_, study_, model_.info.grid).study;
  const std::size_t nodes = model_.info.grid.nodes();
  study.outliers = study_.outliers;
  for (OutlierRun& outlier : study.outliers) {
    std::vector<double> logs;
    for (std::size_t k = 0; k < places.size() && !outlier.other_reading.empty(); ++k) {
      const double least = channels_[positive_[k]].values.unit / kAbsurdRatio / kAbsurdRatio;
      for (const double value : std::span(outlier.other_reading).subspan(places[k] * nodes, nodes))
        logs.push_back(std::log(value > 0 ? value : least));
    }
    outlier.other_reading = std::move(logs);
  }
}

void TransformSearch::end_logarithms() {
  const PreparedStudy& study = preparation_.value().study;
  std::vector<FitResult> results = fit_->result();
  fit_.reset();
  std::vector<ChannelFit> fits;
  for (std::size_t k = 0; k < positive_.size(); ++k) {
    Channel& channel = channels_[positive_[k]];
    fits.push_back({held_out_squares(channel.logarithms.emplace(study, k, study.grid.nodes(), true),
                                     results, channel.values.unit),
                    true});
  }
  for (std::size_t k = 0; k < positive_.size(); ++k) {
    ChannelFit& best = channels_[positive_[k]].unaligned;
    if (!fits[k].beats(best, kLeastGain)) continue;
    best = std::move(fits[k]);
    cover_misfits(model_, study.parts[k], study.outliers, study.parts[k].first_output,
                  best.in_place.emplace(std::move(results[k])));
  }
}

void TransformSearch::add_warp(bool of_logarithms, bool logarithmic_axis) {
  steps.once([=, this] {
    const auto is_hard = [](const Channel& own) {
      return own.unaligned.square() > kTransformShare;
    };
    if (std::none_of(channels_.begin(), channels_.end(), is_hard)) return;
    std::vector<ChannelRuns> runs;
    std::vector<double> units;
    for (const Channel& channel : channels_) {
      runs.push_back(of_logarithms ? channel.logarithms.value_or(channel.values) : channel.values);
      units.push_back(channel.values.unit);
    }
    trial_.emplace(model_, std::move(runs), std::move(units), logarithmic_axis, options_);
  });
  steps.repeat([this] { return trial_ && trial_->steps.step(); });
  steps.once([=, this] { end_warp(logarithmic_axis); });
}

void TransformSearch::end_warp(bool logarithmic_axis) {
  if (!trial_) return;
  WarpFit& trial = *trial_;
  std::vector<std::optional<ChannelFit>> chosen(channels_.size());
  double gain = 0;
  for (std::size_t k = 0; k < trial.fits.size(); ++k) {
    const Channel& channel = channels_[k];
    if (trial.fits[k].beats(channel.unaligned, least_gain_)) {
      trial.cover_runs(k);
      chosen[k] = std::move(trial.fits[k]);
    }
    gain += std::log((channel.aligned ? *channel.aligned : channel.unaligned).square() /
                     (chosen[k] ? *chosen[k] : channel.unaligned).square());
  }
  if (gain > 0) {
    for (std::size_t k = 0; k < chosen.size(); ++k) channels_[k].aligned = std::move(chosen[k]);
    frame_ = trial.frame;
    map_ = std::move(trial.map);
    logarithmic_axis_ = logarithmic_axis;
  }
  trial_.reset();
}

void TransformSearch::describe(std::span<FitResult> plain) const {
  for (const Channel& channel : channels_) {
    const ChannelFit& fit = channel.aligned ? *channel.aligned : channel.unaligned;
    for (std::size_t k = 0; k < plain.size() && fit.in_place; ++k) {
      if (study_.parts[k].first_output - channel.values.outputs.first >=
          channel.values.outputs.count)
        continue;
      plain[k].describe_as(fit.aligned ? *fit.aligned : *fit.in_place);
    }
  }
}

void TransformSearch::apply(ModelParts& model) {
  ModelInfo& info = model.info;
  const Places learned = FieldSpace{info}.learned();
  Warp warp{frame_, {std::move(map_)}};
  for (Channel& channel : channels_) {
    ChannelFit& fit = channel.aligned ? *channel.aligned : channel.unaligned;
    if (!fit.in_place) continue;
    model.outputs = by_channel(std::move(model.outputs));
    // The parts of a list make way for one.
    model.outputs.resize(learned.size());
    model.outputs[channel.place] = std::move(*fit.in_place);
    if (fit.is_logarithm) info.logarithmic.push_back(learned[channel.place]);
    if (!fit.aligned) continue;
    info.aligned.push_back(learned[channel.place]);
    warp.parts.push_back(std::move(*fit.aligned));
    warp.units.push_back(fit.unit);
  }
  if (is_too_large_)
    info.training.warnings.emplace_back(
        "the study is too large to look for features that move; fewer runs or channels would allow "
        "it");
  const auto tell = [&](const Places& channels, const char* what) {
    if (!channels.empty()) info.made_of.push_back(what + FieldSpace{info}.phrase(channels));
  };
  tell(info.logarithmic, "the logarithm of ");
  tell(info.aligned, logarithmic_axis_ ? "a warp that aligns, on a logarithmic axis, what moves in "
                                       : "a warp that aligns what moves in ");
  if (!info.aligned.empty()) model.warp = std::make_shared<Warp>(std::move(warp));
  info.logarithmic_axis = logarithmic_axis_;
}

}  // namespace ifc
