#include "transform/inverse_map.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {
namespace {

/// No volume shrinks to less than this share.
constexpr float kLeastDeterminant = 0.05F;

}  // namespace

std::size_t inverse_detail(const Lattice& map, std::size_t step) {
  constexpr std::array<std::size_t, kInverseDetails> kPerInterval{2, 3, 5, 8};
  return kPerInterval[step] * map.most_intervals() * (map.axes == 1 ? 3 : 1) + 1;
}

InverseMap::InverseMap(const Lattice& map, std::size_t detail, Matrix<float> points)
    : map_(map),
      knots_(Lattice{map.axes}.with_intervals(detail)),
      reader_(knots_, std::move(points)),
      inverses_(9, knots_.knots()),
      splines_(map.axes, std::max(knots_.coefficients(), map.coefficients())),
      misses_(knots_.knots()),
      scratch_(3 * splines_.cols()) {
  for (Matrix<float>* own : {&targets_, &solved_, &images_, &moves_, &last_moves_})
    *own = {map.axes, misses_.size()};
  knots_.write_knots(targets_);
  const Lattice checked = map.with_intervals(std::min(detail, inverse_detail(map, 0)));
  checked_ = {map.axes, checked.knots()};
  checked.write_knots(checked_);
}

bool InverseMap::linearise(ConstFloatView map, ConstFloatView at, std::size_t first) {
  const std::size_t axes = map_.axes, stride = inverses_.cols();
  map_.sample(map, at, images_.view().col_range(first, at.cols));
  for (std::size_t k = 0; k < axes; ++k) {
    float* image = &images_(k, first);
    for (std::size_t j = 0; j < at.cols; ++j) image[j] += at(k, j);
    map_.sample(map, at, {&inverses_(k, first), axes, at.cols, 3 * stride}, k);
  }
  bool folds = false;
  for (std::size_t j = first; j < first + at.cols; ++j) {
    float* own = &inverses_(0, j);
    const float a = own[0] + 1, b = own[stride], d = own[3 * stride],
                e = axes > 1 ? own[4 * stride] + 1 : 1;
    float determinant = a * e - b * d;
    if (axes < 3) {
      const float gain = 1 / std::max(determinant, kLeastDeterminant);
      own[0] = gain * e, own[stride] *= -gain, own[3 * stride] *= -gain, own[4 * stride] = gain * a;
    } else {
      const float c = own[2 * stride], f = own[5 * stride], g = own[6 * stride],
                  h = own[7 * stride], i = own[8 * stride] + 1;
      const std::array adjugate{e * i - f * h, c * h - b * i, b * f - c * e,
                                f * g - d * i, a * i - c * g, c * d - a * f,
                                d * h - e * g, b * g - a * h, determinant};
      determinant = a * adjugate[0] + b * adjugate[3] + c * adjugate[6];
      const float gain = 1 / std::max(determinant, kLeastDeterminant);
      for (std::size_t k = 0; k < 9; ++k) own[k * stride] = gain * adjugate[k];
    }
    if (determinant >= kLeastDeterminant) continue;
    bool is_inside = true;
    for (std::size_t k = 0; k < axes; ++k) is_inside &= std::abs(images_(k, j) - 0.5F) < 0.55F;
    folds |= is_inside;
  }
  return folds;
}

/// Each coefficient moves towards its neighbours, and if that takes long, towards the identity's.
void InverseMap::smooth(FloatView map) {
  ++smoothings_;
  for (std::size_t i = 0; i < map.rows; ++i) {
    map_.smooth(1.0F / 16, map.row(i), splines_.data());
    for (std::size_t j = 0; smoothings_ > 16 && j < map.cols; ++j) map(i, j) *= 0.9F;
  }
}

void InverseMap::pull_back(std::size_t first, std::size_t count, bool as_deviations) {
  for (std::size_t i = 0; i < map_.axes; ++i) {
    float* move = &moves_(i, first);
    std::fill_n(move, count, 0.0F);
    for (std::size_t k = 0; k < map_.axes; ++k) {
      const float *inverse = &inverses_(3 * i + k, first), *image = &images_(k, first);
      for (std::size_t j = 0; j < count; ++j) {
        const float term = inverse[j] * image[j];
        move[j] += as_deviations ? term * term : -term;
      }
    }
    for (std::size_t j = 0; as_deviations && j < count; ++j) move[j] = std::sqrt(move[j]);
  }
}

void InverseMap::iterate(ConstFloatView map, std::size_t first, std::size_t count) {
  constexpr std::size_t kMaxIterations = 40;
  // Newton's next step leaves about the square of this, which is near a float's rounding.
  constexpr float kNearMiss = 4e-4F, kLongestMove = 0.25F;
  const std::size_t axes = map_.axes, end = first + count;
  std::fill_n(&misses_[first], count, HUGE_VALF);
  float worst = 1;
  for (std::size_t iteration = 0; iteration < kMaxIterations && worst > kNearMiss; ++iteration) {
    linearise(map, solved_.view().col_range(first, count), first);
    for (std::size_t k = 0; k < axes; ++k) {
      for (std::size_t j = first; j < end; ++j) images_(k, j) -= targets_(k, j);
    }
    pull_back(first, count, false);
    worst = 0;
    for (std::size_t j = first; j < end; ++j) {
      float miss = 0, length = kLongestMove;
      for (std::size_t k = 0; k < axes; ++k) {
        miss += std::abs(images_(k, j));
        length = std::max(length, std::abs(moves_(k, j)));
      }
      worst = std::max(worst, miss);
      // A step that made it worse is halved.
      const bool is_worse = miss > misses_[j] && miss > kNearMiss;
      const float share = kLongestMove / length;
      for (std::size_t k = 0; k < axes; ++k) {
        float& move = last_moves_(k, j);
        move = is_worse ? move / 2 : share * moves_(k, j);
        solved_(k, j) += is_worse ? -move : move;
      }
      if (!is_worse) misses_[j] = miss;
    }
  }
}

void InverseMap::solve(FloatView map) {
  constexpr std::size_t kMaxSmoothings = 400;
  // Each layer of knots starts from a parabola through those before it.
  const std::size_t count = misses_.size();
  const std::size_t layer = map_.axes == 1 ? count : count / (knots_.intervals[0] + 1);
  for (smoothings_ = 0; smoothings_ < kMaxSmoothings; smooth(map)) {
    if (linearise(map, checked_, 0)) continue;
    for (std::size_t first = 0; first < count; first += layer) {
      for (std::size_t k = 0; k < map_.axes; ++k) {
        float* own = &solved_(k, first);
        for (const float *target = &targets_(k, first), *end = own + layer; own < end;
             ++own, ++target) {
          *own = first == 0 ? *target
                 : first < 3 * layer
                     ? *(own - layer) + *target - *(target - layer)
                     : 3 * (*(own - layer) - *(own - 2 * layer)) + *(own - 3 * layer);
        }
      }
      iterate(map, first, layer);
    }
    interpolate(solved_);
    if (!turns_back()) return;
  }
}

/// Beside a strong squeeze, the spline through the knots overshoots. It cannot turn back along an
/// axis while the steps between its coefficients all keep within a right angle of their neighbours.
bool InverseMap::turns_back() const {
  const std::size_t length = knots_.intervals[0] + 3, size = knots_.coefficients();
  for (std::size_t step = 1; step < size; step *= length) {
    for (std::size_t first = 0; first < size; first += step * length) {
      for (std::size_t j = first + step; j + step < first + step * length; ++j) {
        float agreement = 0;
        for (std::size_t k = 0; k < map_.axes; ++k) {
          const float* own = &splines_(k, j);
          agreement += (own[step] - *own) * (*own - *(own - step));
        }
        if (!(agreement > 0)) return true;
      }
    }
  }
  return false;
}

void InverseMap::interpolate(ConstFloatView at_knots) {
  for (std::size_t k = 0; k < map_.axes; ++k)
    knots_.interpolate(at_knots.row(k), &splines_(k, 0), scratch_);
}

void InverseMap::reference_points(FloatView result) { reader_.read(splines_, result); }

void InverseMap::spread(ConstFloatView of_map, bool as_deviations, FloatView result) {
  map_.sample(of_map, solved_, images_);
  pull_back(0, misses_.size(), as_deviations);
  interpolate(moves_);
  reference_points(result);
}

void InverseMap::changes(FloatView change, FloatView result) {
  const std::size_t all = smoothings_;
  for (smoothings_ = 0; smoothings_ < all;) smooth(change);
  spread(change, false, result);
}

void InverseMap::deviations(ConstFloatView of_map, FloatView result) {
  spread(of_map, true, result);
}

}  // namespace ifc
