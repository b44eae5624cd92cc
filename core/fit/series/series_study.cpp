#include "fit/series/series_study.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "data/series.hpp"
#include "fit/study/find_derived.hpp"
#include "numerics/dense.hpp"

namespace ifc {

std::size_t ModalFields::width() const {
  std::size_t most = 0;
  for (std::size_t k = 0; k < fields.size(); ++k) most = std::max(most, basis(k).modes().rows);
  return most;
}

SeriesStudy::SeriesStudy(Runs runs, const TrainOptions& options,
                         std::shared_ptr<const SeriesModes> known)
    : modes(std::move(known)),
      runs_(std::move(runs)),
      options_(options),
      refuted_(runs_.given.channel_count()) {
  if (modes && (runs_.shapes == nullptr || modes->mesh.grid == runs_.meshes.levels[0].grid)) {
    steps.once([this] { gather_histories(); });
    return;
  }
  modes = made_ = std::make_shared<SeriesModes>();
  made_->mesh.runs = runs_by_fineness(runs_.meshes);
  choose_grid(runs_.meshes, options_, made_->mesh, steps);
  steps.once([this] { begin_reading(); });
  steps.repeat([this] { return made_->runs.value().steps.step(); });
  steps.once([this] {
    Places refuted = consecutive_places(refuted_.size());
    std::erase_if(refuted, [&](std::size_t channel) { return !refuted_[channel]; });
    if (!refuted.empty()) made_->derived = find_derived(runs_.given, refuted);
    transfer_.reset();
    source_ = nullptr;
    gather_histories();
  });
}

const std::shared_ptr<const Series>& SeriesStudy::series_of(RunId run) const {
  const RunId given = runs_.given_run(run);
  return runs_.given.levels[given.level].series[given.row];
}

std::shared_ptr<const Transfer> SeriesStudy::transfer_from(RunId run) const {
  const Grid& from = runs_.given.levels[runs_.given_run(run).level].grid;
  if (source_ == &from) return transfer_;
  std::optional<Grid> moved;
  if (runs_.shapes != nullptr) {
    runs_.shapes->levels[run.level].read_field(run.row, moved.emplace(modes->mesh.grid).points());
    centre_nodes(*moved);
  }
  source_ = &from;
  return transfer_ = std::make_shared<Transfer>(from, moved ? *moved : modes->mesh.grid,
                                                modes->mesh.centering, options_.executor);
}

std::shared_ptr<const Series> SeriesStudy::carried(RunId run) const {
  const std::shared_ptr<const Series>& given = series_of(run);
  const std::size_t channels = refuted_.size();
  const std::size_t from = runs_.given.levels[runs_.given_run(run).level].grid.nodes();
  const auto open = [=, this]() -> Series::Reader {
    return [=, this, read = given->open(), transfer = transfer_from(run)](std::size_t step,
                                                                          std::span<double> field) {
      std::vector<double> scratch(
          transfer->is_identity() ? 0 : channels * from + transfer->scratch_size());
      const std::span<double> own =
          (scratch.empty() ? field : std::span(scratch)).first(channels * from);
      read(step, own);
      if (!std::isfinite(norm<double>(own))) {
        fail("NaN or Inf in ", step_name(*given, step),
             "; mend that run, or ask to drop it (--drop-nonfinite)");
      }
      for (const DerivedChannel& derived : modes->derived) {
        if (derived.channel < channels && !holds_formula(derived, own, channels))
          refuted_[derived.channel] = true;
      }
      const std::size_t to = field.size() / channels;
      for (std::size_t c = 0; c < channels && !scratch.empty(); ++c) {
        transfer->apply(own.subspan(c * from, from), field.subspan(c * to, to),
                        std::span(scratch).subspan(own.size()));
      }
    };
  };
  return std::make_shared<Series>(Series{given->times, open, given->source});
}

/// The finest runs go first, and the smallest of those before the rest.
void SeriesStudy::begin_reading() {
  if (options_.ingredients.derived_channels) made_->derived = find_derived(runs_.given);
  std::vector<RunId> order(made_->mesh.runs.rbegin(), made_->mesh.runs.rend());
  const Level& finest = runs_.meshes.levels[order[0].level];
  std::vector<double> sizes, field(runs_.meshes.channel_count() * finest.grid.nodes());
  for (std::size_t n = 0; n < finest.runs; ++n) {
    finest.read_field(order[n].row, field);
    sizes.push_back(norm<double>(field));
  }
  std::swap(order[0], order[std::min_element(sizes.begin(), sizes.end()) - sizes.begin()]);
  std::vector<std::shared_ptr<const Series>> all;
  for (const RunId run : order) {
    made_->places[series_of(run).get()] = all.size();
    all.push_back(carried(run));
  }
  const bool of_floats = std::holds_alternative<std::vector<float>>(runs_.given.levels[0].y);
  made_->runs.emplace(std::move(all), Places(refuted_.size(), made_->mesh.grid.nodes()), of_floats,
                      options_.executor);
}

Places SeriesStudy::learned() const {
  return FieldSpace{{.channels = runs_.given.channels, .derived = modes->derived}}.learned();
}

ModalFields SeriesStudy::fields(std::span<const RunId> runs) const {
  ModalFields result{&modes->runs.value(), learned()};
  for (const RunId run : runs) result.places.push_back(modes->places.at(series_of(run).get()));
  return result;
}

void SeriesStudy::gather_histories() {
  counts_nodes = labels_count_nodes(runs_.meshes, modes->mesh.centering);
  const std::vector<RunId> runs = runs_by_fineness(runs_.meshes);
  const TrainingSet design = design_of(runs_.meshes, runs_.space, runs, counts_nodes);
  const ModalFields own = fields(runs);
  std::vector<std::span<const double>> times;
  for (std::size_t n = 0; n < runs.size(); ++n) times.push_back(own.times(n));
  const CommonTimes common(design, times);
  own_times = common.own;
  Histories all(runs.size(), own.fields.size(), knots = common.knots, own.width());
  parallel_for(options_.executor, runs.size(), [&](std::size_t n) {
    for (std::size_t k = 0; k < all.channels; ++k) all.set(n, k, times[n], own.amplitudes(n, k));
  });
  continue_runs(all, design, options_);
  histories = all.as_dataset(runs_.meshes, runs);
  histories.centering = modes->mesh.centering;
  histories.channels = picked(runs_.given.channels, own.fields);
}

}  // namespace ifc
