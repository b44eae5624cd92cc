#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/stored.hpp"
#include "transform/basis_flow.hpp"

namespace ifc {

/// How each entry of a basis follows the fidelity:  B(m) = Phi_m(B(0)), as in IFC-ODE2.
struct BasisMotion {
  std::vector<double> gamma;
  Knots knots;
  /// The arguments of fidelity().
  double order = 1;
  double finest_spacing = 1;

  /// From the numbers "settings", which start with the knots', and the network "gamma".
  static BasisMotion load(const PartReader& file, std::span<const double, 3> knots, double order,
                          double finest_spacing);
};

/// A standardised field is its scores times the basis. A packed one has no rows for the last
/// scores.
struct Basis {
  Matrix<float> rows;  ///< (scores, d), where d is the channels times the nodes.
  std::optional<BasisMotion> motion = {};

  static Basis load(const PartReader& file, std::size_t outputs);
  void save(const PartWriter& file) const;
};

/// The scratch memory of a Basis, which must outlive it.
class BasisEvaluator {
 public:
  explicit BasisEvaluator(const Basis& basis);

  /// The rows at a relative spacing, until the next call. Makes no heap allocation.
  ConstFloatView at(double spacing);
  /// Changes whenever those rows do, and is never zero.
  [[nodiscard]] std::size_t revision() const { return revision_; }

 private:
  const Basis& basis_;
  BasisFlow flow_;
  std::vector<float> cubics_;
  Matrix<float> moved_;
  std::optional<double> spacing_;
  std::size_t revision_ = 1;
};

/// Fields of this many nodes at a time stay in the cache.
inline constexpr std::size_t kNodeBlock = 384;

/// Adds the squares of the fields `scores` times `basis`, node by node, to `sums`. `scratch` has a
/// row for each of the scores' rows, and any width.
void add_node_squares(ConstFloatView scores, ConstFloatView basis, FloatView scratch,
                      std::span<float> sums);

}  // namespace ifc
