#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/basis_anchors.hpp"
#include "fit/paper/leading_scores.hpp"
#include "ifc/parallel.hpp"
#include "transform/basis_flow.hpp"

namespace ifc {

/// IFC-ODE2's weighted mean square error on the runs beyond the first level. Phi_m acts on each
/// node's own values, so this is the one part of a fit whose cost grows with the grid. It works in
/// float, on chunks of nodes that stay in the cache.
///
/// The model of run n is  gain features_n Phi_m(nu),  with  nu = coefficients basis / gain.
class NodeMisfit {
 public:
  struct Model {
    ConstView features;      ///< (runs, rank + 1), each row times its run's root weight.
    ConstView coefficients;  ///< (rank + 1, components)
    double gain = 1;
    Knots knots;
    ConstFloatView cubics;  ///< A row for each anchor.
  };
  /// Shaped as in the Model, and added to.
  struct Gradients {
    View features;
    View coefficients;
    View cubics;
  };

  /// `data` and `anchors` must outlive it.
  NodeMisfit(const TrainingSet& data, const BasisAnchors& anchors, ConstFloatView basis,
             std::span<const double> root_weights, std::size_t features, Executor* executor);

  double evaluate(const Model& model, const Gradients& gradients);

  /// The largest |nu|.
  double largest_entry(ConstView coefficients, double gain);

 private:
  /// A fixed share of the nodes, with its own scratch memory and sums.
  struct Slice {
    std::size_t first_node = 0;
    std::size_t end_node = 0;
    Matrix<float> nu, nu_gradient, moved, moved_gradient, residual;
    Matrix<float> features_gradient, coefficients_gradient, cubics_gradient;
    double sum_of_squares = 0;
  };

  void set_coefficients(ConstView coefficients, double gain);
  void work_on(Slice& slice, const Model& model) const;
  void work_on_group(Slice& slice, const Model& model, const BasisAnchors::Group& group,
                     std::size_t node, std::size_t nodes) const;
  void collect(const Slice& slice, const Model& model, const Gradients& gradients) const;

  const BasisAnchors& anchors_;
  ConstFloatView basis_;
  Executor* executor_;
  std::size_t first_run_;
  Matrix<float> fields_;
  Matrix<float> features_;
  Matrix<float> coefficients_;
  std::vector<Slice> slices_;
};

}  // namespace ifc
