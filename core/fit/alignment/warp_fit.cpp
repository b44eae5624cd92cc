#include "fit/alignment/warp_fit.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "fit/ensemble/ensemble_fit.hpp"
#include "fit/held_out.hpp"
#include "fit/misfit_band.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// With gains, its outputs count as those say, and not by their own variance.
TrainingSet part_with_gains(TrainingSet design, std::vector<float> values, double offset,
                            double unit, std::span<const double> gains,
                            const TrainOptions& options) {
  if (!gains.empty()) design.variance_floor = 1e4;
  for (std::size_t first = 0; first < values.size() && !gains.empty(); first += gains.size()) {
    for (std::size_t j = 0; j < gains.size(); ++j)
      values[first + j] *= static_cast<float>(gains[j]);
  }
  TrainingSet part = part_of_values(std::move(design), std::move(values), offset, unit, options);
  for (std::size_t j = 0; j < gains.size(); ++j) {
    part.field_scale.mean[j] /= gains[j];
    part.field_scale.weight[j] /= static_cast<float>(gains[j]);
  }
  return part;
}

double logarithm_unit(std::span<const ChannelRuns> channels) {
  const auto is_logarithm = [](const ChannelRuns& own) { return own.is_logarithm; };
  return std::all_of(channels.begin(), channels.end(), is_logarithm) ? channels[0].unit : 0;
}

}  // namespace

TrainOptions for_maps(TrainOptions options) {
  options.ingredients.size_and_shape = false;
  return options;
}

/// A regression serves its largest outputs best, so each coefficient counts as the fields feel it.
TrainingSet map_part(const TrainingSet& design, const Registration& registration,
                     const TrainOptions& options) {
  std::vector<double> gains = registration.influences();
  const double most = *std::max_element(gains.begin(), gains.end()) + 1e-300;
  for (double& gain : gains) gain = std::sqrt(gain / most + 1e-3);
  const std::span<const double> maps = registration.maps().values();
  return part_with_gains(design_of_runs(design, registration.runs()), {maps.begin(), maps.end()}, 0,
                         1, gains, options);
}

WarpFit::WarpFit(const ModelParts& model, std::vector<ChannelRuns> channels,
                 std::vector<double> units, bool logarithmic_axis, const TrainOptions& options)
    : model_(model),
      design_(channels[0].study->parts[0]),
      channels_(std::move(channels)),
      units_(std::move(units)),
      options_(options),
      raster_(model.info.grid, model.info.centering, logarithmic_axis, options.executor),
      registration_(design_, raster_, channels_.size(), logarithm_unit(channels_),
                    options.executor),
      all_runs_(consecutive_places(design_.runs)) {
  steps.in_batches(registration_.runs().size(), kDecodedRuns,
                   [this](std::size_t first, std::size_t count) {
                     take_images({&registration_.runs()[first], count});
                   });
  steps.repeat([this] { return registration_.steps.step(); });
  add_fits();
}

void WarpFit::take_images(std::span<const std::size_t> runs) {
  std::vector<float> knots(raster_.lattice.knots());
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    const Matrix<double> fields = channels_[c].standardised(runs);
    for (std::size_t n = 0; n < runs.size(); ++n) {
      raster_.read(fields.row(n), knots.data());
      registration_.set_image(c, registration_.row_of(runs[n]), knots.data());
    }
  }
}

void WarpFit::add_fits() {
  steps.once([this] { map_parts_.sets.push_back(map_part(design_, registration_, options_)); });
  add_fit(map_parts_, for_maps(options_));
  steps.once([this] {
    aligned_.emplace(model_.info, raster_, registration_, channels_,
                     predicted_at(map_parts_.results[0], design_), options_.executor);
  });
  steps.once([this] { aligned_.value().choose_detail(); });
  add_run_batches([this](auto runs) { aligned_.value().align(runs); });
  steps.once([this] { aligned_.value().complete(); });
  add_run_batches([this](auto runs) { aligned_.value().split(runs); });
  steps.once([this] { gather_fields(); });
  add_fit(field_parts_, options_);
  steps.once([this] { gather_rests(); });
  TrainOptions for_rests = for_maps(options_);
  for_rests.ingredients.ridge_kernel = false;
  add_fit(rest_parts_, for_rests);
  add_run_batches([this](auto runs) { measure(runs); });
  steps.once([this] { finish(); });
}

void WarpFit::add_part(Parts& parts, std::vector<float> values, double offset, double unit,
                       std::span<const double> gains) {
  TrainingSet design = design_of_runs(design_, all_runs_);
  design.first_output = parts.sets.size() * values.size() / design.runs;
  parts.sets.push_back(
      part_with_gains(std::move(design), std::move(values), offset, unit, gains, options_));
}

void WarpFit::add_fit(Parts& parts, const TrainOptions& options) {
  steps.once([&parts, options] { parts.fit = make_ensemble_fit(parts.sets, options); });
  steps.repeat([&parts] { return parts.fit->step(); });
  steps.once([&parts] {
    parts.results = parts.fit->result();
    parts.fit.reset();
  });
}

void WarpFit::add_run_batches(const std::function<void(std::span<const std::size_t>)>& work) {
  constexpr std::size_t kRunsInTask = 8, kTasks = 4;
  steps.in_batches(all_runs_.size(), kTasks * kRunsInTask,
                   [=, this](std::size_t first, std::size_t count) {
                     parallel_blocks(options_.executor, count, kRunsInTask,
                                     [&](std::size_t at, std::size_t own) {
                                       work({&all_runs_[first + at], own});
                                     });
                   });
}

void WarpFit::gather_fields() {
  AlignedRuns& aligned = aligned_.value();
  frame = aligned.frame;
  for (std::vector<float>& own : aligned.fields)
    add_part(field_parts_, std::move(own), 0, 1, aligned.gains);
}

/// A rest that is small beside the aligned field's error is not worth a basis.
void WarpFit::gather_rests() {
  const std::vector<double>& gains = aligned_.value().gains;
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    const FieldScale& scale = field_parts_.sets[c].field_scale;
    double error = 0;
    for (std::size_t j = 0; j < gains.size(); ++j)
      error += std::pow(gains[j] * scale.weight[j] * scale.unit[0], 2);
    error *= squared_norm(field_parts_.results[c].errors) / kernels::dot(gains, gains);
    std::vector<float>& own = aligned_.value().rests[c];
    const double rest = std::pow(norm<float>(own), 2) / static_cast<double>(own.size());
    if (rest < kNegligibleShare * error) std::fill(own.begin(), own.end(), 0.0F);
    add_part(rest_parts_, std::move(own), channels_[c].offset, channels_[c].unit);
    fits.push_back({std::vector<double>(design_.runs), channels_[c].is_logarithm});
  }
}

/// To first order, a run's error is the rest's, the aligned field's, and the map's times the slope.
void WarpFit::measure(std::span<const std::size_t> all) {
  const AlignedRuns& aligned = aligned_.value();
  const Runs& held = field_parts_.results[0].held_out;
  Runs runs, map_rows;
  for (const std::size_t run : all) {
    const std::size_t row = registration_.row_of(run);
    if (row == Registration::kNoRow && std::count(held.begin(), held.end(), run) == 0) continue;
    runs.push_back(run);
    map_rows.push_back(row);
  }
  std::vector<Matrix<float>> fields, changes;
  std::vector<Matrix<double>> errors;
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    fields.emplace_back(field_parts_.range(c).values(runs).view());
    changes.emplace_back(field_parts_.range(c).errors(field_parts_.results, runs).view());
    errors.push_back(rest_parts_.range(c).errors(rest_parts_.results, runs));
  }
  WarpSampler sampler(frame, aligned.nodes);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    Matrix<float> change(1, map_parts_.sets[0].outputs);
    if (map_rows[n] != Registration::kNoRow)
      change =
          Matrix<float>(map_parts_.range(0).errors(map_parts_.results, {&map_rows[n], 1}).view());
    sampler.place(aligned.map_of(runs[n]));
    sampler.change_map({change.data(), frame.map.axes, frame.map.coefficients()});
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      double* own = &errors[c](n, 0);
      for (const float error : sampler.changes(&fields[c](n, 0), &changes[c](n, 0)))
        *own++ += channels_[c].unit * error;
    }
  }
  for (std::size_t c = 0; c < channels_.size(); ++c)
    channels_[c].add_squares(errors[c], runs, units_[c], fits[c].squares);
}

void WarpFit::finish() {
  map = std::move(map_parts_.results[0]);
  cover_misfits(model_, map_parts_.sets[0], {}, 0, map);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    ChannelFit& fit = fits[c];
    fit.unit = channels_[c].unit;
    fit.aligned = std::move(field_parts_.results[c]);
    fit.in_place = std::move(rest_parts_.results[c]);
    cover_misfits(model_, field_parts_.sets[c], {}, 0, *fit.aligned);
  }
}

/// A run or an outlier is compared with the whole prediction, and the rest's band covers the gap.
void WarpFit::cover_runs(std::size_t channel) {
  ChannelFit& fit = fits[channel];
  const OutputRange& outputs = channels_[channel].outputs;
  const Warp warp{frame, {map, fit.aligned.value()}, {-fit.unit}};
  const Grid& grid = model_.info.grid;
  const ModelInfo alone{.grid = {grid.shape, grid.coords, {}, grid.extent},
                        .centering = model_.info.centering,
                        .aligned = {0}};
  const Encoding as_scaled = Encoding::identity(design_.inputs);
  WarpEvaluator moving(warp, as_scaled, alone);

  std::vector<OutlierRun> outliers = channels_[channel].study->outliers;
  Matrix<double> x(1, design_.inputs), deviations(1, outputs.count);
  for (OutlierRun& outlier : outliers) {
    const double spacing = spacing_of_outlier(model_, outlier.label);
    if (outlier.other_reading.empty() || !(spacing > 0)) continue;
    model_.encoding.scale_inputs(outlier.points.row(0), x);
    model_.encoding.drift.align(spacing, x);
    moving.add<double>(x.values(), spacing,
                       {&outlier.other_reading[outputs.first], 1, outputs.count}, {});
  }
  const auto remainder = [&](std::size_t run, std::span<double> field) {
    std::copy_n(outputs.values({&run, 1}).data(), field.size(), field.begin());
    deviations.fill(fit.unit * std::sqrt(kRoundingSquare) / kMissedDeviations);
    moving.add<double>(row_span(design_.x_view(), run), design_.spacing[run],
                       {field.data(), 1, field.size()}, deviations);
    return squared_norm(deviations);
  };
  cover_misfits(model_, rest_parts_.sets[channel], outliers, outputs.first, fit.in_place.value(),
                remainder);
}

}  // namespace ifc
