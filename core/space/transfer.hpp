#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "ifc/parallel.hpp"
#include "space/geometry.hpp"

namespace ifc {

/// The linear map that carries one channel of a field from one grid to another.
///
/// A regular grid is read through not-a-knot cubic splines, cells through their shape functions,
/// and nodes alone linearly. The target's coords or extent are in the source's units; with neither,
/// it spans the source's bounds.
class Transfer {
 public:
  /// Throws an Error when the grids cannot describe the same domain.
  Transfer(const Grid& from, const Grid& to, Centering centering, Executor* executor = nullptr);
  /// For a query: it can also estimate its error. `from` must outlive it. If that has an `extent`
  /// to move in, as the low and high end of each axis, call follow_source() before the rest.
  Transfer(const Grid& from, std::span<const double> extent, const Grid& to, Centering centering);

  [[nodiscard]] bool is_identity() const { return method_ == nullptr; }
  /// The number of doubles of scratch memory that apply() and estimate_error() need.
  [[nodiscard]] std::size_t scratch_size() const { return method_ ? method_->scratch_size() : 0; }
  /// Makes no heap allocation, and may be called from several threads at once.
  void apply(std::span<const double> source, std::span<double> target,
             std::span<double> scratch) const;

  // These are for a query's transfer, unless it is the identity. None makes a heap allocation.

  /// About what apply() misses at each target node, with either sign. It is linear in the source.
  void estimate_error(std::span<const double> source, std::span<double> target,
                      std::span<double> scratch) {
    method_->estimate_error(source.data(), target.data(), scratch.data());
  }
  /// Call when the source's points have moved.
  void follow_source() { method_->follow_source(); }
  /// From an unstructured mesh: takes as many other coords, without indexing the mesh again.
  void follow_target(const Grid& to) { method_->follow_target(to); }

  /// How many of the target's nodes lie outside the source's domain.
  [[nodiscard]] std::size_t points_outside() const { return method_->points_outside(); }

  class Method {
   public:
    virtual ~Method() = default;
    [[nodiscard]] virtual std::size_t scratch_size() const { return 0; }
    virtual void apply(const double* source, double* target, double* scratch) const = 0;
    virtual void estimate_error(const double* /*source*/, double* /*target*/, double* /*scratch*/) {
    }
    virtual void follow_source() {}
    virtual void follow_target(const Grid& /*to*/) {}
    [[nodiscard]] virtual std::size_t points_outside() const { return 0; }
  };

 private:
  std::unique_ptr<Method> method_;  ///< Null for the identity.
};

/// These read an unstructured mesh, by one sparse stencil for each target node.
std::unique_ptr<Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                Centering centering, Executor* executor);
std::unique_ptr<Transfer::Method> query_mesh_transfer(const Grid& from,
                                                      std::span<const double> extent,
                                                      const Grid& to, Centering centering);
/// From a regular grid, by a tensor product of not-a-knot cubic splines.
std::unique_ptr<Transfer::Method> spline_transfer(const Grid& from, const Grid& to,
                                                  Centering centering);
/// The same, with an estimate of its error.
std::unique_ptr<Transfer::Method> query_spline_transfer(const Grid& from, const Grid& to,
                                                        Centering centering);

}  // namespace ifc
