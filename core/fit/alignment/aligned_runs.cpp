#include "fit/alignment/aligned_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// A spline through a jump rings into the still medium beside it. So its coefficients may pass a
/// run's largest value only by the spread of the top fifth: not at all for a plateau, and freely
/// for a peak. With a negative sign, this is the same for the negated run.
float coefficient_limit(std::span<const double> values, float sign) {
  std::vector<float> own(values.begin(), values.end());
  for (float& value : own) value *= sign;
  const auto fifth = own.end() - 1 - std::ssize(own) / 5;
  std::nth_element(own.begin(), fifth, own.end());
  return 2 * *std::max_element(fifth, own.end()) - *fifth;
}

}  // namespace

AlignedRuns::AlignedRuns(const ModelInfo& info, const Raster& raster, Registration& registration,
                         std::span<const ChannelRuns> channels, Matrix<double> maps,
                         Executor* executor)
    : frame{raster.axes, registration.map(), reference_box(raster, registration.map(), maps)},
      raster_(raster),
      registration_(registration),
      channels_(channels),
      maps_(std::move(maps)),
      limits_(2 * channels.size(), maps_.rows()),
      executor_(executor) {
  // Whole steps of the raster keep a field that does not move exactly as it is. But a wide box
  // takes longer ones, to limit the work.
  Lattice& field = frame.field;
  double volume = 1;
  for (std::size_t k = 0; k < field.axes; ++k) volume *= field.high[k] - field.low[k];
  const double stretch = std::pow(std::max(volume / 4, 1.0), 1 / static_cast<double>(field.axes));
  for (std::size_t k = 0; k < field.axes; ++k) {
    const double step = raster_.lattice.step(k) * (raster_.moves_along(k) ? stretch : 1);
    const double first = std::floor(field.low[k] / step),
                 last = std::ceil(field.high[k] / step - 1e-9);
    field.low[k] = first * step;
    field.high[k] = last * step;
    field.intervals[k] = static_cast<std::size_t>(last - first);
  }
  nodes = frame.points(info.grid, info.centering);
  fields.resize(channels_.size());
  for (std::vector<float>& own : fields) own.resize(maps_.rows() * field.coefficients());
}

Matrix<float> AlignedRuns::map_of(std::size_t run) const {
  return Matrix<float>(ConstView{&maps_(run, 0), frame.map.axes, frame.map.coefficients()});
}

Matrix<float> AlignedRuns::images_of_knots(std::size_t run) const {
  Matrix<float> own = map_of(run);
  InverseMap(frame.map, frame.detail).solve(own);
  // Unlike a registration, a prediction takes the map to be level beyond its box.
  Matrix<float> points(frame.field.axes, frame.field.knots()), moves(points);
  frame.field.write_knots(points);
  frame.map.sample(own, points, moves);
  for (std::size_t j = 0; j < points.size(); ++j) points.data()[j] += moves.data()[j];
  return points;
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

/// A second pass aligns what the first misses at the nodes, which undoes the blur of reading a
/// mesh, and the error of the inverse map.
void AlignedRuns::align(std::span<const std::size_t> runs) {
  constexpr int kPasses = 2;
  const Lattice &image = raster_.lattice, &field = frame.field;
  std::vector<Matrix<double>> values;
  for (const ChannelRuns& channel : channels_) values.push_back(channel.standardised(runs));
  WarpSampler sampler(frame, nodes);
  const std::size_t size = std::max(image.coefficients(), field.coefficients());
  std::vector<float> knots(size), spline(size), gaps(field.knots());
  std::vector<double> scratch(3 * size), missed(nodes.cols());
  for (std::size_t n = 0; n < runs.size(); ++n) {
    const Matrix<float> points = images_of_knots(runs[n]);
    raster_.measure_gaps(points, 0, gaps.data());
    sampler.place(map_of(runs[n]));
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      float* own = &fields[c][runs[n] * field.coefficients()];
      limits_(2 * c, runs[n]) = coefficient_limit(values[c].row(n), -1);
      limits_(2 * c + 1, runs[n]) = coefficient_limit(values[c].row(n), 1);
      for (int pass = 0; pass < kPasses; ++pass) {
        std::copy_n(&values[c](n, 0), missed.size(), missed.begin());
        if (pass > 0) {
          field.interpolate(own, spline.data(), scratch);
          const std::span<const float> made = sampler.values(spline.data());
          for (std::size_t j = 0; j < missed.size(); ++j) missed[j] -= made[j];
        }
        raster_.read(missed, knots.data());
        image.interpolate(knots.data(), spline.data(), scratch);
        image.sample(spline.data(), points, knots.data());
        for (std::size_t j = 0; j < gaps.size(); ++j)
          own[j] += (pass > 0 ? seen_share(gaps[j]) : 1) * knots[j];
      }
    }
  }
}

void AlignedRuns::complete() {
  const Runs& some = registration_.runs();
  const std::size_t knots = frame.field.knots(), size = frame.field.coefficients();
  Matrix<float> gaps(some.size(), knots);
  parallel_for(executor_, some.size(), [&](std::size_t n) {
    raster_.measure_gaps(images_of_knots(some[n]), 0, &gaps(n, 0));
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
    if (!is_known) raster_.measure_gaps(images_of_knots(run), 0, own_gaps.data());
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
  WarpSampler sampler(frame, nodes);
  std::vector<double> scratch(3 * size);
  for (std::size_t n = 0; n < runs.size(); ++n) {
    sampler.place(map_of(runs[n]));
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      float* own = &fields[c][runs[n] * size];
      frame.field.interpolate(own, own, scratch);
      const float least = -limits_(2 * c, runs[n]), most = limits_(2 * c + 1, runs[n]);
      for (float& value : std::span(own, size)) value = std::clamp(value, least, most);
      const std::span<const float> made = sampler.values(own);
      for (std::size_t j = 0; j < count; ++j)
        rests[c][runs[n] * count + j] = static_cast<float>(values[c](n, j) - made[j]);
    }
  }
}

}  // namespace ifc
