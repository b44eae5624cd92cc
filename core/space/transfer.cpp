#include "space/transfer.hpp"

#include <algorithm>

#include "space/check_grid.hpp"

namespace ifc {
namespace {

bool has_same_nodes(const Grid& from, const Grid& to) {
  check_grid(to, "the output grid");
  return (from.nodes() == 1 && to.nodes() == 1) ||
         (from.shape == to.shape && from.coords == to.coords &&
          (to.extent.empty() || bounding_box(from) == bounding_box(to)));
}

}  // namespace

Transfer::Transfer(const Grid& from, const Grid& to, Centering centering, Executor* executor) {
  check_grid(from, "the field's grid");
  if (has_same_nodes(from, to)) return;
  method_ = from.unstructured() ? mesh_transfer(from, to, centering, executor)
                                : spline_transfer(from, to, centering);
}

Transfer::Transfer(const Grid& from, std::span<const double> extent, const Grid& to,
                   Centering centering) {
  if (has_same_nodes(from, to)) return;
  method_ = from.unstructured() ? query_mesh_transfer(from, extent, to, centering)
                                : query_spline_transfer(from, to, centering);
}

void Transfer::apply(std::span<const double> source, std::span<double> target,
                     std::span<double> scratch) const {
  if (!is_identity()) {
    method_->apply(source.data(), target.data(), scratch.data());
  } else if (source.data() != target.data()) {
    std::copy(source.begin(), source.end(), target.begin());
  }
}

}  // namespace ifc
