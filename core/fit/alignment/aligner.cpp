#include "fit/alignment/aligner.hpp"

#include <algorithm>
#include <cmath>

#include "fit/alignment/registration.hpp"

namespace ifc {
namespace {

Matrix<float> by_axis(const WarpFrame& frame, std::span<const double> map) {
  return Matrix<float>(ConstView{map.data(), frame.map.axes, frame.map.coefficients()});
}

}  // namespace

/// Whole steps of the raster keep a field that does not move exactly as it is. But a wide box takes
/// longer ones, to limit the work.
WarpFrame frame_for(const Raster& raster, const Lattice& map, ConstView maps) {
  WarpFrame frame{raster.axes, map, reference_box(raster, map, maps)};
  Lattice& field = frame.field;
  double volume = 1;
  for (std::size_t k = 0; k < field.axes; ++k) volume *= field.high[k] - field.low[k];
  const double stretch = std::pow(std::max(volume / 4, 1.0), 1 / static_cast<double>(field.axes));
  for (std::size_t k = 0; k < field.axes; ++k) {
    const double step = raster.lattice.step(k) * (raster.moves_along(k) ? stretch : 1);
    const double first = std::floor(field.low[k] / step),
                 last = std::ceil(field.high[k] / step - 1e-9);
    field.low[k] = first * step;
    field.high[k] = last * step;
    field.intervals[k] = static_cast<std::size_t>(last - first);
  }
  return frame;
}

Matrix<float> images_of_knots(const WarpFrame& frame, std::span<const double> map) {
  Matrix<float> own = by_axis(frame, map);
  InverseMap(frame.map, frame.detail).solve(own);
  // Unlike a registration, a prediction takes the map to be level beyond its box.
  Matrix<float> points(frame.field.axes, frame.field.knots()), moves(points);
  frame.field.write_knots(points);
  frame.map.sample(own, points, moves);
  for (std::size_t j = 0; j < points.size(); ++j) points.data()[j] += moves.data()[j];
  return points;
}

float coefficient_limit(std::span<const double> values, float sign) {
  std::vector<float> own(values.begin(), values.end());
  for (float& value : own) value *= sign;
  const auto fifth = own.end() - 1 - std::ssize(own) / 5;
  std::nth_element(own.begin(), fifth, own.end());
  return 2 * *std::max_element(fifth, own.end()) - *fifth;
}

Aligner::Aligner(const WarpFrame& frame, const Raster& raster, const Matrix<float>& nodes)
    : frame_(frame),
      raster_(raster),
      sampler_(frame, nodes),
      knots_(std::max(raster.lattice.coefficients(), frame.field.coefficients())),
      spline_(knots_),
      gaps_(frame.field.knots()),
      scratch_(3 * knots_.size()),
      missed_(nodes.cols()) {}

void Aligner::place(std::span<const double> map) {
  sampler_.place(by_axis(frame_, map));
  map_.assign(map.begin(), map.end());
  points_ = {};
}

/// A second pass aligns what the first misses at the nodes, which undoes the blur of reading a
/// mesh, and the error of the inverse map.
void Aligner::align(std::span<const double> values, float* aligned) {
  constexpr int kPasses = 2;
  if (points_.size() == 0) {
    points_ = images_of_knots(frame_, map_);
    raster_.measure_gaps(points_, 0, gaps_.data());
  }
  const Lattice& image = raster_.lattice;
  for (int pass = 0; pass < kPasses; ++pass) {
    std::copy(values.begin(), values.end(), missed_.begin());
    if (pass > 0) {
      frame_.field.interpolate(aligned, spline_.data(), scratch_);
      const std::span<const float> made = sampler_.values(spline_.data());
      for (std::size_t j = 0; j < missed_.size(); ++j) missed_[j] -= made[j];
    }
    raster_.read(missed_, knots_.data());
    image.interpolate(knots_.data(), spline_.data(), scratch_);
    image.sample(spline_.data(), points_, knots_.data());
    for (std::size_t j = 0; j < gaps_.size(); ++j)
      aligned[j] = pass > 0 ? aligned[j] + seen_share(gaps_[j]) * knots_[j] : knots_[j];
  }
}

void Aligner::split(std::span<const double> values, std::array<float, 2> limits, float* aligned,
                    float* rest) {
  frame_.field.interpolate(aligned, aligned, scratch_);
  for (float& value : std::span(aligned, frame_.field.coefficients()))
    value = std::clamp(value, -limits[0], limits[1]);
  const std::span<const float> made = sampler_.values(aligned);
  for (std::size_t j = 0; j < values.size(); ++j) rest[j] = static_cast<float>(values[j] - made[j]);
}

}  // namespace ifc
