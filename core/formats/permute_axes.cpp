#if __has_include(<xtensor/containers/xadapt.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xmanipulation.hpp>
#endif

#include <algorithm>
#include <utility>

#include "formats/arrays.hpp"

namespace ifc::formats {

void permute_axes(Array& array, const Shape& order) {
  Shape shape;
  Shape long_axes;
  for (const std::size_t axis : order) {
    shape.push_back(array.shape[axis]);
    if (array.shape[axis] > 1) long_axes.push_back(axis);
  }
  // Moving an axis of length 1 moves no value.
  if (!std::is_sorted(long_axes.begin(), long_axes.end())) {
    std::visit(
        [&](auto& values) {
          std::decay_t<decltype(values)> permuted(values.size());
          const auto view = xt::transpose(xt::adapt(std::as_const(values), array.shape), order);
          std::copy(view.cbegin(), view.cend(), permuted.begin());
          values = std::move(permuted);
        },
        array.values);
  }
  array.shape = std::move(shape);
  array.columns.clear();
}

}  // namespace ifc::formats
