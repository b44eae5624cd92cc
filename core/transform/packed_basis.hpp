#pragma once

#include <cstddef>
#include <span>

#include "kernels/kernels.hpp"
#include "transform/basis.hpp"

namespace ifc {

/// A copy of a basis in the order that a single run's product reads it. The cache delivers one long
/// stream half as fast again as it does many rows at once.
class PackedBasis {
 public:
  /// A copy of a basis that moves would go stale, and a large one is not in the cache anyway.
  static bool suits(const Basis& basis) {
    return !basis.motion && basis.rows.size() <= std::size_t{1} << 19U;
  }

  /// `basis` must outlive it.
  explicit PackedBasis(ConstFloatView basis)
      : basis_(basis), panels_(basis.rows, basis.cols - basis.cols % kernels::kPanelMultiple) {
    kernels::pack_panels(basis.col_range(0, panels_.cols()), panels_.values());
  }

  /// kernels::multiply_in_units() for one row of scores.
  void multiply(std::span<const float> scores, const kernels::Units& units,
                std::span<float> y) const {
    const std::size_t packed = panels_.cols();
    const std::size_t rest = basis_.cols - packed;
    kernels::multiply_panels_in_units(scores, panels_.values(), units, y.first(packed));
    kernels::multiply_in_units({scores.data(), 1, scores.size()}, basis_.col_range(packed, rest),
                               {units.a, units.mean + packed, units.b, units.weight + packed},
                               {y.data() + packed, 1, rest});
  }

 private:
  ConstFloatView basis_;
  Matrix<float> panels_;
};

}  // namespace ifc
