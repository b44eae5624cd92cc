#pragma once

#include <span>
#include <vector>

#include "fit/alignment/separable.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/objective.hpp"

namespace ifc {

/// What one stage of a registration holds fixed. Fields are (channels, runs, ...), and maps are
/// (coefficients, axes, runs).
struct MisalignmentTerms {
  Lattice map;
  Lattice image;
  Matrix<float> images;  ///< Splines.

  /// The reference points at which the runs are compared.
  Lattice compared;
  /// (runs, points). An aligned field is this share of its image, plus `unseen`.
  Matrix<float> seen, unseen;
  std::vector<float> weights;  ///< Of each point.

  Matrix<double> precision;  ///< Q, between the runs' aligned fields.
  /// (features, runs). The maps are a combination of these, Z^T features.
  Matrix<double> features;
  Matrix<double> stiffness;  ///< S, between the maps' coefficients.
  /// (1, runs): the weights of the maps that give their change c from the finest level to the
  /// coarsest. It has a price (c^T W c)^2 of its own.
  Matrix<double> level_change;
  Matrix<double> level_stiffness;
};

/// What a registration minimises, for the aligned fields A and the maps' Jacobians J:
///
///   log(mean A^T Q A)  +  k log det(I + Z S Z^T / k)  +  v mean(|J|^2 - 2 log det J)  +  (c^T W
///   c)^2
///
/// The logarithms make it the same in any units, and let a motion that the runs clearly show grow
/// for next to nothing, while each further one has a price. The third term is the energy of a
/// neo-Hookean solid, which rotation does not raise and folding does. The parameters are a step
/// from the first maps, scaled so that the Hessian is about 1. Only the constructor allocates.
class Misalignment final : public Objective {
 public:
  Misalignment(MisalignmentTerms terms, ConstView first_maps);

  [[nodiscard]] std::size_t parameter_count() const { return mixture_.size(); }
  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// For those parameters, until the next call of either.
  ConstView maps(std::span<const double> parameters);
  /// The first term's in each coefficient of one run's map, at the first maps.
  [[nodiscard]] const std::vector<double>& curvatures() const { return curvatures_; }

 private:
  /// Features that the misfit weighs about alike share one factor of the Hessian.
  struct Group {
    std::size_t first, count;
    Matrix<double> inverse_root;
  };

  [[nodiscard]] ConstFloatView points_of(std::size_t run) const;
  /// The first term's mean square, at the last maps.
  double misfit();
  [[nodiscard]] Matrix<double> misfit_hessian();
  void precondition(std::span<const double> weights, ConstView hessian);
  void add_misfit_gradient(double gain);
  double add_strain();
  double add_level_change();
  double add_prior();

  MisalignmentTerms terms_;
  std::size_t axes_, runs_;
  Separable to_points_;
  std::vector<Separable> to_slopes_;
  std::vector<Group> groups_;
  std::vector<double> curvatures_;

  Matrix<double> first_, mixture_, by_mixture_, stiff_;  ///< (features, coefficients axes)
  Matrix<double> gram_, maps_, by_maps_, change_, by_change_;
  Cholesky factor_;
  Matrix<float> precision_, narrow_maps_, by_narrow_maps_, knots_, points_, by_points_;
  Matrix<float> fields_, pulls_, jacobians_;
  std::vector<float> slopes_;
};

}  // namespace ifc
