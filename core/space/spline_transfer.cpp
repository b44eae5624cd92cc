#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/message.hpp"
#include "space/spline_axis.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

struct SplinePoint {
  std::size_t knot = 0;
  double t = 0;
  double left_bend = 0;
  double right_bend = 0;

  SplinePoint(double position, std::size_t knots, Centering centering) {
    if (knots == 1) return;
    const auto n = static_cast<double>(knots);
    const double at = centering == Centering::cell ? position * n - 0.5 : position * (n - 1);
    knot = static_cast<std::size_t>(std::clamp(at, 0.0, n - 2));
    t = at - static_cast<double>(knot);
    left_bend = t * (1 - t) * (t - 2);
    right_bend = t * (t * t - 1);
  }

  [[nodiscard]] double value(double y0, double y1, double m0, double m1) const {
    return y0 + t * (y1 - y0) + (left_bend * m0 + right_bend * m1);
  }
};

/// Resamples one axis at a time.
class SplinesToGrid final : public Transfer::Method {
 public:
  /// `window` is the box of the target, in the units of `box`.
  SplinesToGrid(std::vector<std::size_t> shape, const BoundingBox& box,
                const std::vector<std::size_t>& target, const BoundingBox& window,
                Centering centering) {
    // Axes shrink first and grow last, and the last axis, which is not vectorised, goes when the
    // array is at its smallest.
    const std::size_t axes = shape.size();
    std::array<bool, 3> done{};
    for (std::size_t turn = 0; turn < 2 * axes; ++turn) {
      const std::size_t axis = turn < axes ? turn : 2 * axes - 1 - turn;
      const bool same = target[axis] == shape[axis] && window.low[axis] == box.low[axis] &&
                        window.high[axis] == box.high[axis];
      if (same || done[axis] || (turn < axes && target[axis] >= shape[axis])) continue;
      done[axis] = true;
      const double start = box.fraction(axis, window.low[axis]);
      const double width = window.extent(axis) / box.extent(axis);
      Pass pass{SplineAxis(shape, axis), {}};
      pass.points.reserve(target[axis]);
      for (std::size_t i = 0; i < target[axis]; ++i) {
        pass.points.emplace_back(start + width * axis_position(i, target[axis], centering),
                                 shape[axis], centering);
      }
      largest_ = std::max(largest_, pass.axis.size());
      shape[axis] = target[axis];
      passes_.push_back(std::move(pass));
    }
  }

  [[nodiscard]] std::size_t scratch_size() const override { return passes_.size() * largest_; }

  void apply(const double* source, double* target, double* scratch) const override {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      double* result = i + 1 == passes_.size() ? target : scratch + (i + 1) * largest_;
      passes_[i].axis.solve(source, scratch);
      passes_[i].evaluate(source, scratch, result);
      source = result;
    }
  }

 private:
  struct Pass {
    SplineAxis axis;
    std::vector<SplinePoint> points;

    void evaluate(const double* y, const double* m, double* __restrict result) const {
      const std::size_t next = axis.next();
      const std::size_t inner = axis.inner;
      for (std::size_t line = 0; line < axis.outer; ++line) {
        for (const SplinePoint point : points) {
          const std::size_t first = (line * axis.knots + point.knot) * inner;
          const auto value = [&](std::size_t at) {
            return point.value(y[at], y[at + next], m[at], m[at + next]);
          };
          if (inner == 1) {
            *result = value(first);
          } else {
            for (std::size_t j = 0; j < inner; ++j) result[j] = value(first + j);
          }
          result += inner;
        }
      }
    }
  };

  std::vector<Pass> passes_;
  std::size_t largest_ = 0;
};

/// Evaluates the same splines at scattered points. Scratch holds the field and, for each set of
/// axes, the field's M along those axes.
class SplinesToPoints final : public Transfer::Method {
 public:
  SplinesToPoints(const Grid& from, const BoundingBox& box, const Grid& to, Centering centering) {
    for (std::size_t k = 0; k < from.shape.size(); ++k) axes_.emplace_back(from.shape, k);
    points_.reserve(to.coords.size());
    for (std::size_t i = 0; i < to.coords.size(); ++i) {
      const std::size_t k = i % axes_.size();
      points_.emplace_back(box.fraction(k, to.coords[i]), from.shape[k], centering);
    }
  }

  [[nodiscard]] std::size_t scratch_size() const override {
    return axes_[0].size() << axes_.size();
  }

  void apply(const double* source, double* target, double* scratch) const override {
    const std::size_t nodes = axes_[0].size();
    std::copy_n(source, nodes, scratch);
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      for (std::size_t at = 0; at < nodes << k; at += nodes) {
        axes_[k].solve(scratch + at, scratch + at + (nodes << k));
      }
    }
    for (std::size_t i = 0; i < points_.size(); i += axes_.size()) {
      *target++ = value(scratch, &points_[i], 0);
    }
  }

 private:
  [[nodiscard]] double value(const double* table, const SplinePoint* point, std::size_t k) const {
    if (k == axes_.size()) return *table;
    const SplineAxis& axis = axes_[k];
    const double* y = table + point[k].knot * axis.inner;
    const double* m = y + (axis.size() << k);
    return point[k].value(value(y, point, k + 1), value(y + axis.next(), point, k + 1),
                          value(m, point, k + 1), value(m + axis.next(), point, k + 1));
  }

  std::vector<SplineAxis> axes_;
  std::vector<SplinePoint> points_;
};

/// Midway between knots, a spline misses 1/384 of a smooth field's fourth difference, and about a
/// quarter of it at a kink.
constexpr double kShareOfFourthDifference = 1.0 / 16;

class SplinesWithError final : public Transfer::Method {
 public:
  SplinesWithError(const Grid& from, const Grid& to, Centering centering)
      : splines_(spline_transfer(from, to, centering)), from_(from), shares_(to.nodes()) {
    const BoundingBox box = bounding_box(to.unstructured() || !to.extent.empty() ? from : to);
    const double half = centering == Centering::cell ? 0.5 : 0;
    for (std::size_t node = 0; node < shares_.size(); ++node) {
      const Position position = node_position(to, node, centering);
      double most = 0;
      for (std::size_t k = 0; k < from.shape.size(); ++k) {
        const double cells = static_cast<double>(from.shape[k]) - 1 + 2 * half;
        const double knot = box.fraction(k, position[k]) * cells - half;
        const double t = knot - std::floor(knot);
        most = std::max(most, 4 * t * (1 - t));
      }
      shares_[node] = static_cast<float>(kShareOfFourthDifference * most);
    }
  }

  [[nodiscard]] std::size_t scratch_size() const override {
    return from_.nodes() + splines_->scratch_size();
  }

  void apply(const double* source, double* target, double* scratch) const override {
    splines_->apply(source, target, scratch);
  }

  void estimate_error(const double* source, double* target, double* scratch) override {
    const std::size_t nodes = from_.nodes();
    std::fill_n(scratch, nodes, 0.0);
    std::size_t step = nodes;
    for (const std::size_t length : from_.shape) {
      step /= length;
      for (std::size_t row = 0; length >= 5 && row * step < nodes; ++row) {
        const std::size_t knot = row % length;
        const double* y =
            source + (row - knot + std::min(std::max<std::size_t>(knot, 2), length - 3) - 2) * step;
        for (std::size_t j = 0; j < step; ++j, ++y) {
          scratch[row * step + j] +=
              y[0] + y[4 * step] - 4 * (y[step] + y[3 * step]) + 6 * y[2 * step];
        }
      }
    }
    splines_->apply(scratch, target, scratch + nodes);
    for (const float share : shares_) *target++ *= share;
  }

 private:
  std::unique_ptr<Transfer::Method> splines_;
  const Grid& from_;
  std::vector<float> shares_;  ///< Of the fourth difference, at each target node: 0 on a knot.
};

}  // namespace

std::unique_ptr<Transfer::Method> spline_transfer(const Grid& from, const Grid& to,
                                                  Centering centering) {
  if (from.dimensions() == 0) fail("the output is a scalar, so it takes no shape or coords");
  if (from.dimensions() != to.dimensions()) {
    fail("the field is ", from.dimensions(), "-dimensional and the output grid is ",
         to.dimensions(), "-dimensional; give one length or coordinate for each axis of the field");
  }
  const BoundingBox box = bounding_box(from);
  const BoundingBox window = to.unstructured() || !to.extent.empty() ? bounding_box(to) : box;
  if (!box.nearly_contains(window, kExtentMargin)) {
    fail(to.unstructured() ? "the coords span " : "the output grid spans ",
         describe(window, to.dimensions()), ", but ",
         from.extent.empty()
             ? "a regular grid runs from 0 to 1 along each axis; scale them to that range"
             : "the field's extent is " + describe(box, to.dimensions()));
  }
  if (to.unstructured()) return std::make_unique<SplinesToPoints>(from, box, to, centering);
  return std::make_unique<SplinesToGrid>(from.shape, box, to.shape, window, centering);
}

std::unique_ptr<Transfer::Method> query_spline_transfer(const Grid& from, const Grid& to,
                                                        Centering centering) {
  return std::make_unique<SplinesWithError>(from, to, centering);
}

}  // namespace ifc
