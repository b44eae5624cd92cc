#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "ifc/dataset.hpp"

namespace ifc {

/// The linear map that carries one channel of a field from one grid to another.
class Transfer {
 public:
  /// Throws an Error when the grids cannot describe the same domain.
  Transfer(const Grid& from, const Grid& to, Centering centering);

  [[nodiscard]] bool is_identity() const;
  /// The number of doubles of scratch memory that apply() needs.
  [[nodiscard]] std::size_t scratch_size() const;
  /// Makes no heap allocation, and may be called from several threads at once.
  void apply(std::span<const double> source, std::span<double> target,
             std::span<double> scratch) const;

  class Method;

 private:
  std::shared_ptr<const Method> method_;
};

}  // namespace ifc
