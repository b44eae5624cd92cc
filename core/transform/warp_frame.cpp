#include "transform/warp_frame.hpp"

#include <algorithm>

#include "ifc/limits.hpp"

namespace ifc {
namespace {

constexpr std::size_t kAxisNumbers = 11;

}  // namespace

WarpFrame WarpFrame::load(const PartReader& file, std::size_t dimensions) {
  // More than any fit has, and few enough that a damaged file cannot exhaust the memory.
  constexpr std::size_t kMaxMapIntervals = 128;
  const Matrix<double> rows = file.matrix("frame", PartReader::kAny, kAxisNumbers);
  file.require(rows.rows() <= dimensions, "frame");
  WarpFrame frame{{}, {rows.rows()}, {rows.rows()}};
  std::size_t most = limits::kFieldValues;
  for (std::size_t k = 0; k < rows.rows(); ++k) {
    const double* own = &rows(k, 0);
    frame.axes[k] = {file.count(own[0], 0, dimensions - 1, "frame"), own[1], own[2], own[3],
                     own[4]};
    for (Lattice* lattice : {&frame.map, &frame.field}) {
      own += 3;
      const std::size_t limit = lattice == &frame.map ? kMaxMapIntervals >> 2 * k : most;
      lattice->intervals[k] = file.count(own[2], 1, limit, "frame");
      lattice->low[k] = own[3];
      lattice->high[k] = own[4];
    }
    most /= frame.field.intervals[k] + 3;
  }
  frame.detail = file.count(file.numbers<1>("detail")[0], 1,
                            inverse_detail(frame.map, kInverseDetails - 1), "detail");
  return frame;
}

void WarpFrame::save(const PartWriter& file) const {
  Matrix<double> rows(map.axes, kAxisNumbers);
  for (std::size_t k = 0; k < map.axes; ++k) {
    const auto [axis, centre, scale, low, high] = axes[k];
    const auto count = [](std::size_t whole) { return static_cast<double>(whole); };
    const std::array<double, kAxisNumbers> own{
        count(axis),  centre,       scale,
        low,          high,         count(map.intervals[k]),
        map.low[k],   map.high[k],  count(field.intervals[k]),
        field.low[k], field.high[k]};
    std::copy(own.begin(), own.end(), &rows(k, 0));
  }
  file.copied_matrix("frame", rows);
  file.numbers("detail", {static_cast<double>(detail)});
}

Matrix<float> WarpFrame::points(const Grid& grid, Centering centering) const {
  Matrix<float> result(map.axes, grid.nodes());
  for (std::size_t j = 0; j < result.cols(); ++j) {
    const Position position = node_position(grid, j, centering);
    for (std::size_t k = 0; k < map.axes; ++k)
      result(k, j) = static_cast<float>(axes[k].share(position[axes[k].axis]));
  }
  return result;
}

WarpSampler::WarpSampler(const WarpFrame& frame, Matrix<float> points)
    : field_(frame.field),
      inverse_(frame.map, frame.detail, std::move(points)),
      places_(inverse_.points()),
      moves_(places_) {
  for (std::vector<float>* own : {&values_, &sums_, &kept_, &aside_, &largest_})
    own->resize(places_.cols());
}

void WarpSampler::place(FloatView map) {
  inverse_.solve(map);
  inverse_.reference_points(places_);
}

std::span<const float> WarpSampler::values(const float* field) {
  field_.sample(field, places_, values_.data());
  return values_;
}

std::span<const float> WarpSampler::changes(const float* field, const float* change) {
  field_.sample(change, places_, sums_.data());
  for (std::size_t k = 0; k < field_.axes; ++k) {
    field_.sample(field, places_, aside_.data(), k);
    for (std::size_t j = 0; j < sums_.size(); ++j) sums_[j] += aside_[j] * moves_(k, j);
  }
  return sums_;
}

std::span<const float> WarpSampler::variances(const float* field, const float* deviations) {
  const std::size_t count = sums_.size();
  field_.sample(deviations, places_, sums_.data());
  for (float& sum : sums_) sum *= sum;
  for (std::size_t k = 0; k < field_.axes; ++k) {
    float* place = &places_(k, 0);
    std::copy_n(place, count, kept_.begin());
    std::fill(largest_.begin(), largest_.end(), 0.0F);
    for (const float reach : {-2.0F, 2.0F}) {
      for (std::size_t j = 0; j < count; ++j) place[j] = kept_[j] + reach * moves_(k, j);
      field_.sample(field, places_, aside_.data());
      for (std::size_t j = 0; j < count; ++j)
        largest_[j] = std::max(largest_[j], std::abs(aside_[j] - values_[j]));
    }
    std::copy_n(kept_.begin(), count, place);
    for (std::size_t j = 0; j < count; ++j) sums_[j] += largest_[j] * largest_[j] / 4;
  }
  return sums_;
}

}  // namespace ifc
