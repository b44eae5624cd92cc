#include "space/lattice.hpp"

#include <algorithm>
#include <utility>

#include "space/spline_axis.hpp"

namespace ifc {

std::size_t Lattice::count(std::size_t more) const {
  std::size_t all = 1;
  for (std::size_t k = 0; k < axes; ++k) all *= intervals[k] + more;
  return all;
}

void Lattice::write_knots(FloatView points) const {
  for (std::size_t k = axes, inner = 1; k-- > 0; inner *= intervals[k] + 1) {
    for (float *next = points.row(k), *end = next + points.cols; next < end;) {
      for (std::size_t index = 0; index <= intervals[k]; ++index)
        next = std::fill_n(next, inner,
                           static_cast<float>(low[k] + step(k) * static_cast<double>(index)));
    }
  }
}

/// A knot's coefficient is y - M, and those beyond the ends make M right there too.
void Lattice::interpolate(const float* values, float* spline, std::span<double> scratch) const {
  const std::size_t size = coefficients();
  double *y = scratch.data(), *m = y + size, *wider = m + size;
  std::copy_n(values, knots(), y);
  std::array<std::size_t, 3> shape{intervals[0] + 1, intervals[1] + 1, intervals[2] + 1};
  for (std::size_t k = 0; k < axes; shape[k++] += 2) {
    const SplineAxis axis({shape.data(), axes}, k);
    axis.solve(y, m);
    const std::size_t inner = axis.inner, line = axis.knots * inner;
    for (std::size_t n = 0; n < axis.outer; ++n) {
      const double* bend = m + n * line;
      double* own = wider + n * (line + 2 * inner) + inner;
      for (std::size_t j = 0; j < line; ++j) own[j] = y[n * line + j] - bend[j];
      for (std::size_t j = 0, end = line - inner; j < inner; ++j, ++end) {
        *(own + j - inner) = 6 * bend[j] + 2 * own[j] - own[j + inner];
        own[end + inner] = 6 * bend[end] + 2 * own[end] - own[end - inner];
      }
    }
    std::swap(y, wider);
  }
  std::copy_n(y, size, spline);
}

void Lattice::smooth(float share, float* spline, float* scratch) const {
  const std::size_t size = coefficients();
  for (std::size_t k = axes, step = 1; k-- > 0; step *= intervals[k] + 3) {
    std::copy_n(spline, size, scratch);
    for (std::size_t j = 0; j < size; ++j) {
      if (const std::size_t index = j / step % (intervals[k] + 3);
          index > 0 && index < intervals[k] + 2)
        spline[j] += share * (scratch[j - step] - 2 * scratch[j] + scratch[j + step]);
    }
  }
}

void Lattice::sample(ConstFloatView splines, ConstFloatView points, FloatView values,
                     std::size_t slope_axis) const {
  kernels::SplineBox box{axes, {}, {}, {}};
  for (std::size_t k = 0; k < axes; ++k) {
    box.size[k] = intervals[k] + 3;
    box.start[k] = static_cast<float>(low[k]);
    box.gain[k] = static_cast<float>(1 / step(k));
  }
  kernels::sample_spline(box, splines, points, slope_axis, values);
}

}  // namespace ifc
