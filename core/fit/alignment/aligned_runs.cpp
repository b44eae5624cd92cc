#include "fit/alignment/aligned_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/alignment/aligner.hpp"
#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {

AlignedRuns::AlignedRuns(const ModelInfo& info, const Raster& raster, Registration& registration,
                         std::span<const ChannelRuns> channels, Matrix<double> maps,
                         Executor* executor)
    : frame(frame_for(raster, registration.map(), maps)),
      raster_(raster),
      registration_(registration),
      channels_(channels),
      maps_(std::move(maps)),
      limits_(2 * channels.size(), maps_.rows()),
      executor_(executor) {
  nodes = frame.points(info.grid, info.centering);
  fields.resize(channels_.size());
  for (std::vector<float>& own : fields) own.resize(maps_.rows() * frame.field.coefficients());
}

Matrix<float> AlignedRuns::map_of(std::size_t run) const {
  return Matrix<float>(ConstView{&maps_(run, 0), frame.map.axes, frame.map.coefficients()});
}

/// The least at which the last runs, taken through the inverse map and back, are all but unchanged.
void AlignedRuns::choose_detail() {
  constexpr double kTolerance = 4e-3;
  Runs runs(kMinRuns);
  std::iota(runs.begin(), runs.end(), maps_.rows() - kMinRuns);
  const Lattice& image = raster_.lattice;
  const Matrix<double> values = channels_[0].standardised(runs);
  Matrix<float> splines(runs.size(), image.coefficients()), places(nodes), back(nodes);
  std::vector<double> scratch(3 * splines.cols());
  for (std::size_t n = 0; n < runs.size(); ++n) {
    raster_.read(values.row(n), &splines(n, 0));
    image.interpolate(&splines(n, 0), &splines(n, 0), scratch);
  }
  std::vector<float> given(nodes.cols()), got(given);
  for (std::size_t step = 0; step < kInverseDetails; ++step) {
    InverseMap inverse(frame.map, frame.detail = inverse_detail(frame.map, step), nodes);
    double square = 0;
    for (std::size_t n = 0; n < runs.size(); ++n) {
      Matrix<float> own = map_of(runs[n]);
      inverse.solve(own);
      if (inverse.was_smoothed()) square = HUGE_VAL;
      inverse.reference_points(places);
      frame.map.sample(own, places, back);
      for (std::size_t j = 0; j < back.size(); ++j) back.data()[j] += places.data()[j];
      image.sample(&splines(n, 0), nodes, given.data());
      image.sample(&splines(n, 0), back, got.data());
      for (std::size_t j = 0; j < got.size(); ++j) square += std::pow(got[j] - given[j], 2);
    }
    if (square < kTolerance * kTolerance * static_cast<double>(values.size())) return;
  }
}

void AlignedRuns::align(std::span<const std::size_t> runs) {
  std::vector<Matrix<double>> values;
  for (const ChannelRuns& channel : channels_) values.push_back(channel.standardised(runs));
  Aligner aligner(frame, raster_, nodes);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    aligner.place(maps_.row(runs[n]));
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      limits_(2 * c, runs[n]) = coefficient_limit(values[c].row(n), -1);
      limits_(2 * c + 1, runs[n]) = coefficient_limit(values[c].row(n), 1);
      aligner.align(values[c].row(n), &fields[c][runs[n] * frame.field.coefficients()]);
    }
  }
}

void AlignedRuns::complete() {
  const Runs& some = registration_.runs();
  const std::size_t knots = frame.field.knots(), size = frame.field.coefficients();
  Matrix<float> gaps(some.size(), knots);
  parallel_for(executor_, some.size(), [&](std::size_t n) {
    raster_.measure_gaps(images_of_knots(frame, maps_.row(some[n])), 0, &gaps(n, 0));
  });
  std::vector<float> seen(size);
  std::vector<double> scratch(3 * size);
  for (std::size_t j = 0; j < gaps.size(); ++j) seen[j % knots] += seen_share(gaps.data()[j]);
  const std::vector<float> counts = registration_.importance(frame.field);
  for (std::size_t j = 0; j < knots; ++j)
    seen[j] = std::max(seen[j] / static_cast<float>(some.size()), 0.01F) * counts[j] * counts[j];
  frame.field.interpolate(seen.data(), seen.data(), scratch);
  for (const float count : seen)
    gains.push_back(std::sqrt(std::clamp(static_cast<double>(count), 1e-5, 1.0)));
  std::vector<Matrix<float>> completed(channels_.size(), gaps);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    for (std::size_t n = 0; n < some.size(); ++n)
      std::copy_n(&fields[c][some[n] * size], knots, &completed[c](n, 0));
  }
  registration_.completion().complete(
      frame.field, gaps, std::vector<FloatView>(completed.begin(), completed.end()), executor_);
  parallel_for(executor_, maps_.rows(), [&](std::size_t run) {
    const std::size_t row = registration_.row_of(run);
    const bool is_known = row != Registration::kNoRow;
    std::vector<float> own_gaps(is_known ? 0 : knots);
    if (!is_known) raster_.measure_gaps(images_of_knots(frame, maps_.row(run)), 0, own_gaps.data());
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      float* own = &fields[c][run * size];
      if (is_known) {
        std::copy_n(&completed[c](row, 0), knots, own);
        continue;
      }
      const Matrix<float> guess =
          product<float>(registration_.completion().weights(run), completed[c]);
      for (std::size_t j = 0; j < knots; ++j)
        own[j] = std::lerp(guess(0, j), own[j], seen_share(own_gaps[j]));
    }
  });
  // A feature that has left a run's domain is still in its aligned field, as others see it.
  for (std::size_t k = 0; k < limits_.rows(); ++k) {
    const std::span<float> own = limits_.row(k);
    const auto shared = static_cast<float>(median({own.begin(), own.end()}));
    for (float& limit : own) limit = std::max(limit, shared);
  }
  rests.resize(channels_.size());
  for (std::vector<float>& own : rests) own.resize(maps_.rows() * nodes.cols());
}

void AlignedRuns::split(std::span<const std::size_t> runs) {
  const std::size_t size = frame.field.coefficients(), count = nodes.cols();
  std::vector<Matrix<double>> values;
  for (const ChannelRuns& channel : channels_) values.push_back(channel.standardised(runs));
  Aligner aligner(frame, raster_, nodes);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    aligner.place(maps_.row(runs[n]));
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      aligner.split(values[c].row(n), {limits_(2 * c, runs[n]), limits_(2 * c + 1, runs[n])},
                    &fields[c][runs[n] * size], &rests[c][runs[n] * count]);
    }
  }
}

}  // namespace ifc
