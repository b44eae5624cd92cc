#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "ifc/grid.hpp"

namespace ifc {

/// The linear map that carries one channel of a field from one grid to another.
///
/// A regular grid is read through not-a-knot cubic splines, cells through their shape functions,
/// and nodes alone linearly. The target's coords or extent are in the source's units; with neither,
/// it spans the source's bounds.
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

  class Method {
   public:
    virtual ~Method() = default;
    [[nodiscard]] virtual std::size_t scratch_size() const = 0;
    virtual void apply(const double* source, double* target, double* scratch) const = 0;
  };

 private:
  std::shared_ptr<const Method> method_;  ///< Null for the identity.
};

}  // namespace ifc
