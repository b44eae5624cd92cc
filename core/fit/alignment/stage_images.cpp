#include "fit/alignment/stage_images.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Enough points to resolve the images, up to a limit on the work.
Lattice compared_points(const Lattice& map, const Lattice& sharp, double blur) {
  constexpr std::array<double, 3> kMaxIntervals{600, 44, 16};
  constexpr double kWidestBox = 1.4;
  const bool is_line = map.axes == 1;
  Lattice points = map;
  for (std::size_t k = 0; k < map.axes; ++k) {
    const double density =
        std::min({static_cast<double>(sharp.intervals[k]) * (is_line ? 1.3 : 0.7),
                  (is_line ? 4 : 1.2) / blur, kMaxIntervals[map.axes - 1]});
    points.intervals[k] =
        1 + static_cast<std::size_t>(density * std::min(map.high[k] - map.low[k], kWidestBox));
  }
  return points;
}

/// Gives one channel's aligned fields, and their images, the same mean and size, if that leaves
/// them smoother over the runs. Otherwise the largest runs would rule, and maps would mimic their
/// sizes.
void even_out(const MisalignmentTerms& terms, FloatView fields, FloatView images) {
  const std::vector<double> weights(terms.weights.begin(), terms.weights.end());
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<double> roots(weights.size()), centres, sizes;
  kernels::sqrt(weights, roots);
  Matrix<double> given(fields), even(given);
  for (std::size_t n = 0; n < given.rows(); ++n) {
    centres.push_back(kernels::dot(given.row(n), weights) / total);
    kernels::multiply_entries(given.row(n), roots, given.row(n));
    kernels::combine(1, given.row(n), -centres[n], roots, even.row(n));
    sizes.push_back(norm<double>(even.row(n)) / std::sqrt(total));
  }
  const double usual = std::sqrt(kernels::dot(sizes, sizes) / static_cast<double>(sizes.size()));
  for (double& size : sizes) size = std::hypot(size / usual, 0.1);
  even = divide_rows(even, sizes);
  const auto misfit = [&](ConstView own) { return inner(product(terms.precision, own), own); };
  if (!(misfit(even) < misfit(given))) return;
  for (const FloatView rows : {fields, images}) {
    for (std::size_t n = 0; n < rows.rows; ++n) {
      for (float& value : row_span(rows, n))
        value = static_cast<float>((value - centres[n]) / sizes[n]);
    }
  }
}

}  // namespace

void blur_images(const Lattice& lattice, ConstFloatView values, double blur,
                 MisalignmentTerms& terms) {
  terms.image = blur > 0 ? lattice.with_at_most(static_cast<std::size_t>(2 / blur) + 1) : lattice;
  terms.images = {values.rows, terms.image.coefficients()};
  Separable blurring(blur_factors(lattice, terms.image, blur), 1);
  Separable wider(blur_factors(lattice, terms.image, kBackgroundBlur * blur), 1);
  std::vector<float> knots(terms.image.knots()), background(knots);
  std::vector<double> scratch(3 * terms.images.cols());
  for (std::size_t row = 0; row < values.rows; ++row) {
    blurring.apply(values.row(row), knots.data());
    if (blur > 0) wider.apply(values.row(row), background.data());
    for (std::size_t j = 0; j < knots.size(); ++j) knots[j] -= background[j];
    terms.image.interpolate(knots.data(), &terms.images(row, 0), scratch);
  }
}

void mask_images(const MaskContext& context, ConstView maps, double blur,
                 MisalignmentTerms& terms) {
  const Lattice& compared = terms.compared = compared_points(terms.map, context.sharp, blur);
  const std::size_t runs = maps.rows, count = compared.knots(), rows = terms.images.rows();
  Matrix<float> gaps(runs, count);
  terms.unseen = {rows, count};
  for (std::size_t n = 0; n < runs; ++n) {
    const Matrix<float> points =
        mapped_knots(terms.map, Matrix<float>(maps.row_range(n, 1)).data(), compared);
    context.raster.measure_gaps(points, 0, &gaps(n, 0));
    for (std::size_t row = n; row < rows; row += runs)
      terms.image.sample(&terms.images(row, 0), points, &terms.unseen(row, 0));
  }
  terms.seen = gaps;
  terms.weights.assign(count, 0);
  for (std::size_t n = 0; n < runs; ++n) {
    for (std::size_t j = 0; j < count; ++j)
      terms.weights[j] += (terms.seen(n, j) = seen_share(gaps(n, j))) / static_cast<float>(runs);
  }
  std::vector<FloatView> channels;
  for (std::size_t first = 0; first < rows; first += runs) {
    channels.push_back(terms.unseen.view().row_range(first, runs));
    even_out(terms, channels.back(), terms.images.view().row_range(first, runs));
  }
  context.completion.complete(compared, gaps, channels, context.executor);
  for (const FloatView channel : channels) {
    for (std::size_t j = 0; j < gaps.size(); ++j) channel.data[j] *= 1 - terms.seen.data()[j];
  }
}

}  // namespace ifc
