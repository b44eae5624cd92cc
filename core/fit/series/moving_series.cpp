#include "fit/series/moving_series.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fit/alignment/aligner.hpp"
#include "fit/alignment/warp_fit.hpp"
#include "fit/ensemble/ensemble_fit.hpp"
#include "numerics/dense.hpp"

namespace ifc {

MovingSeries::MovingSeries(const HistoryFit::Context& context, std::vector<Channel> own_channels)
    : channels(std::move(own_channels)),
      context_(context),
      info_(context.model.info),
      raster_(info_.grid, info_.centering, false, context.options.executor) {
  choose_steps();
  const Registration& registration =
      registration_.emplace(design_, raster_, channels.size(), 0, context.options.executor);
  for (std::size_t row = 0; row < registration.runs().size(); ++row)
    steps.once([this, row] { take_image(row); });
  steps.repeat([this] { return registration_.value().steps.step(); });
  steps.once([this] {
    const TrainOptions options = for_maps(context_.options);
    maps_ = map_part(design_, registration_.value(), options);
    fit_ = make_ensemble_fit({&maps_, 1}, options);
  });
  steps.repeat([this] { return fit_->step(); });
  steps.once([this] { begin_aligning(); });
  steps.repeat([this] { return modes_.value().steps.step(); });
}

/// A run's steps are spread by the golden ratio. They start from its inputs, so that the levels of
/// a nested design meet at the same times.
void MovingSeries::choose_steps() {
  constexpr std::size_t kSteps = 160;
  const PreparedStudy& study = context_.study;
  const TrainingSet& runs = study.parts[0];
  const ModalFields own = context_.series.fields(study.runs);
  Dataset dataset{.fidelity_kind = info_.fidelity_kind};
  std::vector<RunId> rows;
  const Runs chosen = sampled_runs(runs, kSteps);
  for (const std::size_t n : chosen) {
    const std::span<const double> times = own.times(n), scaled = row_span(runs.x_view(), n);
    const std::span<const double> x = inputs_of(context_.series.histories, study.runs[n]);
    Level& level = dataset.levels.emplace_back(
        Level{context_.series.histories.levels[study.runs[n].level].label});
    for (std::size_t k = 0; k < std::min(kSteps / chosen.size(), times.size() - 1); ++k) {
      const double share = std::fmod(
          1e3 * kernels::dot(scaled, scaled) + std::numbers::phi * static_cast<double>(k), 1.0);
      // A first step is often a state that no solver made.
      const std::size_t step =
          1 + interval_of(times, std::lerp(times.front(), times.back(), share));
      sample_.push_back({study.runs[n], step});
      rows.push_back({dataset.levels.size() - 1, level.runs++});
      level.x.insert(level.x.end(), x.begin(), x.end());
      level.x.push_back(times[step]);
    }
  }
  InputSpace with_time = *runs.space;
  with_time.inputs.emplace_back();
  design_ = design_of(dataset, std::move(with_time), rows, context_.series.counts_nodes);
}

std::vector<double> MovingSeries::standardised(std::span<const double> step, std::size_t k) const {
  const std::size_t nodes = info_.grid.nodes();
  const auto [place, offset, unit] = channels[k];
  std::vector<double> values(nodes);
  for (std::size_t j = 0; j < nodes; ++j) values[j] = (step[place * nodes + j] - offset) / unit;
  return values;
}

void MovingSeries::take_image(std::size_t row) {
  const auto [run, step] = sample_[registration_.value().runs()[row]];
  std::vector<double> field(info_.channel_count() * info_.grid.nodes());
  context_.series.carried(run)->open()(step, field);
  std::vector<float> knots(raster_.lattice.knots());
  for (std::size_t k = 0; k < channels.size(); ++k) {
    raster_.read(standardised(field, k), knots.data());
    registration_.value().set_image(k, row, knots.data());
  }
}

void MovingSeries::begin_aligning() {
  map_ = std::move(fit_->result()[0]);
  fit_.reset();
  frame = frame_for(raster_, registration_.value().map(), predicted_at(map_, design_));
  frame.detail = inverse_detail(frame.map, 1);
  registration_.reset();
  nodes_ = frame.points(info_.grid, info_.centering);
  std::vector<std::shared_ptr<const Series>> runs;
  for (const RunId run : context_.runs) runs.push_back(aligned(run));
  Places sizes(channels.size(), frame.field.coefficients());
  sizes.resize(2 * channels.size(), info_.grid.nodes());
  sizes.push_back(map_.decoding.outputs());
  modes_.emplace(std::move(runs), std::move(sizes), true, context_.options.executor);
}

std::shared_ptr<const Series> MovingSeries::aligned(RunId run) const {
  const std::shared_ptr<const Series> given = context_.series.carried(run);
  const auto open = [=, this]() -> Series::Reader {
    const Dataset& study = context_.series.histories;
    const double spacing = design_.encoding.fidelity.spacing(study.levels[run.level].label);
    Matrix<double> maps(given->times.size(), map_.decoding.outputs());
    Scores scores(design_.encoding, {&map_, 1}, 1);
    Decoder decoder(map_.decoding, 1);
    std::vector<double> x(inputs_of(study, run).begin(), inputs_of(study, run).end());
    x.push_back(0);
    for (std::size_t step = 0; step < maps.rows(); ++step) {
      x.back() = given->times[step];
      scores.ask(x, std::isfinite(spacing) ? spacing : 1);
      decoder.decode(scores.means(0), scores.spacing(), maps.view().row_range(step, 1));
    }
    return [this, maps = std::move(maps), read = given->open()](std::size_t step,
                                                                std::span<double> result) {
      const std::size_t nodes = nodes_.cols(), size = frame.field.coefficients();
      std::vector<double> field(info_.channel_count() * nodes);
      read(step, field);
      Aligner aligner(frame, raster_, nodes_);
      aligner.place(maps.row(step));
      std::vector<float> spline(size), rest(nodes);
      for (std::size_t k = 0; k < channels.size(); ++k) {
        const std::vector<double> values = standardised(field, k);
        aligner.align(values, spline.data());
        aligner.split(values, {coefficient_limit(values, -1), coefficient_limit(values, 1)},
                      spline.data(), rest.data());
        std::copy(spline.begin(), spline.end(), &result[k * size]);
        for (std::size_t j = 0; j < nodes; ++j)
          result[channels.size() * size + k * nodes + j] =
              channels[k].offset + channels[k].unit * rest[j];
      }
      std::copy_n(&maps(step, 0), maps.cols(), result.last(maps.cols()).begin());
    };
  };
  return std::make_shared<Series>(Series{given->times, open, given->source});
}

/// A map may stretch a feature, and takes much of an aligned field out of sight.
double MovingSeries::square_at_nodes(std::size_t k, std::size_t run, const Places& some,
                                     ConstView changes) const {
  if (k >= channels.size()) return squared_norm(changes) / static_cast<double>(some.size());
  const ModalRuns& runs = modes_.value();
  const SnapshotBasis& of_maps = runs.bases.back();
  const Matrix<float> amplitudes(
      gather_rows(runs.amplitudes(run, runs.bases.size() - 1), some).view());
  Matrix<float> maps = product<float>(amplitudes, of_maps.modes(), {.alpha = of_maps.unit});
  const Matrix<float> splines = product<float>(Matrix<float>(changes), runs.bases[k].modes());
  WarpSampler sampler(frame, nodes_);
  double sum = 0;
  for (std::size_t n = 0; n < some.size(); ++n) {
    for (std::size_t j = 0; j < maps.cols(); ++j)
      maps(n, j) += static_cast<float>(of_maps.reference[j]);
    sampler.place({&maps(n, 0), frame.map.axes, frame.map.coefficients()});
    sum += std::pow(norm<float>(sampler.values(&splines(n, 0))), 2);
  }
  return sum / static_cast<double>(some.size() * nodes_.cols());
}

ModalFields MovingSeries::fields() const {
  return {&modes_.value(), consecutive_places(2 * channels.size() + 1),
          consecutive_places(context_.runs.size()),
          std::bind_front(&MovingSeries::square_at_nodes, this)};
}

}  // namespace ifc
