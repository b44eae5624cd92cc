#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/latent_runs.hpp"
#include "fit/paper/neural_fit.hpp"
#include "fit/paper/node_misfit.hpp"
#include "fit/paper/trainable_basis_flow.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/objective.hpp"

namespace ifc {

/// IFC-ODE2's loss, with the noise variance at its best value:
///   log(weighted mean square error + ridge |A|^2 + floor) + decay |network weights|^2,
/// where nu is A times the fields' leading components.
///
/// The parameters are the latent functions', gamma's, and A's offsets from the least-squares fit of
/// a still basis to the present features. Until release(), only the first of these move; gamma
/// and the offsets stay zero, and nothing depends on the grid.
class Ode2Objective : public Objective {
 public:
  /// `data` must outlive it.
  Ode2Objective(const TrainingSet& data, std::size_t rank, Executor* executor);

  [[nodiscard]] const LatentRuns& latent() const { return latent_; }
  [[nodiscard]] std::size_t parameter_count() const {
    return latent_.parameter_count() + kGamma.parameter_count() + coefficients_.size();
  }
  [[nodiscard]] std::vector<double> initial_parameters(Random& random) const;

  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// Lets the basis move. The loss stays as it was.
  void release(std::span<const double> parameters);

  /// Checks both integrators and the table, and refines them as needed. True if the loss changed.
  bool refine(std::span<const double> parameters);

  /// y = gain [h, 1] Phi_m(nu), where nu is the basis.
  NeuralModel parts(std::span<const double> parameters);

 private:
  [[nodiscard]] RunBatch all_runs() const { return {data_.x_view(), data_.spacing}; }
  template <class T>
  std::span<T> gamma_of(std::span<T> all) const;
  template <class T>
  MatrixView<T> offsets_of(std::span<T> all) const;

  void set_features(std::span<const double> parameters);
  bool set_coefficients(std::span<const double> parameters);
  double score_misfit(std::size_t runs);
  void still_fit_backward();
  double node_misfit(std::span<const double> parameters, std::span<double> gradient);

  const TrainingSet& data_;
  LeadingScores leading_;
  std::vector<double> root_weights_;
  Matrix<double> targets_;
  LatentRuns latent_;
  BasisAnchors anchors_;
  TrainableBasisFlow basis_flow_;
  NodeMisfit nodes_;

  bool released_ = false;
  double gain_ = 1;
  double misfit_ = 1;  ///< In the last evaluation.
  Knots knots_;
  Matrix<double> normal_matrix_;
  Cholesky normal_, whitening_;
  Matrix<double> features_, features_gradient_, residual_;
  Matrix<double> still_coefficients_, coefficients_, coefficients_gradient_;
  Matrix<float> cubics_;
  Matrix<double> cubics_gradient_;
};

}  // namespace ifc
