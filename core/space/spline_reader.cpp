#include "space/spline_reader.hpp"

#include <vector>

namespace ifc {

SplineReader::SplineReader(const Lattice& lattice, Matrix<float> points)
    : lattice_(lattice), points_(std::move(points)) {
  const std::size_t count = points_.cols();
  if (lattice.axes != 2 || count < 2) return;
  row_axis_ = points_(0, 0) == points_(0, 1) ? 0 : 1;
  const float *down = &points_(row_axis_, 0), *across = &points_(1 - row_axis_, 0);
  std::size_t length = 1;
  while (length < count && down[length] == down[0]) ++length;
  if (length == 1 || length == count || count % length != 0) return;
  std::vector<float> heights(count / length);
  for (std::size_t j = 0; j < count; ++j) {
    if (across[j] != across[j % length] || down[j] != down[j - j % length]) return;
    heights[j / length] = down[j];
  }
  for (std::size_t k = 0; k < 2; ++k) {
    const std::size_t axis = k ^ row_axis_;
    const Lattice line{1, {lattice.intervals[axis]}, {lattice.low[axis]}, {lattice.high[axis]}};
    const ConstFloatView at{k == 0 ? heights.data() : across, 1, k == 0 ? heights.size() : length};
    weights_[k] = {line.coefficients(), at.cols};
    std::vector<float> unit(line.coefficients());
    for (std::size_t i = 0; i < unit.size(); ++i) {
      unit[i] = 1;
      line.sample(unit.data(), at, &weights_[k](i, 0));
      unit[i] = 0;
    }
  }
  rows_ = {heights.size(), weights_[1].rows()};
}

void SplineReader::read(ConstFloatView splines, FloatView values) {
  if (rows_.size() == 0) return lattice_.sample(splines, points_, values);
  for (std::size_t i = 0; i < splines.rows; ++i) {
    kernels::multiply(weights_[0],
                      {splines.row(i), lattice_.intervals[0] + 3, lattice_.intervals[1] + 3}, rows_,
                      {.transpose_a = true, .transpose_b = row_axis_ == 1});
    kernels::multiply(rows_, weights_[1], {values.row(i), rows_.rows(), weights_[1].cols()});
  }
}

}  // namespace ifc
