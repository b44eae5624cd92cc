#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/latent_runs.hpp"
#include "fit/paper/neural_fit.hpp"
#include "fit/training_set.hpp"
#include "ifc/parallel.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/matrix.hpp"
#include "numerics/objective.hpp"
#include "transform/basis_flow.hpp"

namespace ifc {

/// The spacings at which IFC-ODE2 forms its basis in training. They are the levels after the first,
/// where the basis is nu itself. A tier of many levels has three, and its runs interpolate.
struct BasisAnchors {
  static constexpr std::size_t kMostPerGroup = 3;

  struct Group {
    RunRange runs;
    std::size_t first_anchor = 0;
    std::size_t anchors = 0;
  };

  explicit BasisAnchors(const TrainingSet& data);

  std::vector<Group> groups;
  std::vector<double> spacing;
  /// (runs, kMostPerGroup): each run's Lagrange weights for its group's anchors.
  Matrix<double> shares;
};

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

/// A BasisFlow with the adjoint of its table, and a check of the table's error.
class TrainableBasisFlow : public BasisFlow {
 public:
  static constexpr std::size_t kMostSteps = 8;

  TrainableBasisFlow();

  /// Scatters the gradient in tabulate()'s coefficients into the knots, and from there adds to
  /// `gamma_gradient`. Returns the gradient in m.
  double backward(std::span<const double> gamma, double m, const Knots& knots,
                  std::span<const double> cubics_gradient, std::span<double> gamma_gradient);

  /// Doubles the steps, and then the knots, until Phi_m is within `tolerance` of a finer solve or
  /// they reach their limits.
  [[nodiscard]] Knots refined(std::span<const double> gamma, double m, Knots knots,
                              double tolerance);

 private:
  /// The most that the table is off, in the middle of an interval, from a direct solve.
  double table_error(std::span<const double> gamma, double m, const Knots& knots);
  double step_error(std::span<const double> gamma, double m, const Knots& knots);

  OdeAdjoint adjoint_;
  std::vector<double> scratch_;
  std::vector<double> m_gradient_;
};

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
