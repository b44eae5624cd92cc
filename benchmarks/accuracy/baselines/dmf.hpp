#pragma once

#include <array>
#include <span>
#include <vector>

#include "baselines/runs.hpp"
#include "numerics/mlp.hpp"
#include "numerics/objective.hpp"
#include "numerics/random.hpp"

namespace ifc::baselines {

/// Minus DMF's evidence lower bound, at one sample of the uncertain layers. A level's map to its
/// fields is kept in the space that those fields and its first value span, which no gradient
/// leaves.
class DeepBound : public Objective {
 public:
  explicit DeepBound(std::size_t rank) : rank_(rank) {}

  /// Adds the next finer level, and appends its parameters. It starts by passing h through, with
  /// `map` from h and a constant to its fields. The coarsest level starts at random, and `map` is
  /// empty.
  void add_level(const Runs& level, const Matrix<>& map, std::vector<double>& parameters,
                 Random& random);
  void draw_sample(Random& random);
  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// The finest level's map from h and a constant to its fields, and its predictions at the
  /// posterior means.
  Matrix<> field_map(std::span<const double> parameters);
  Regressor regressor(std::span<const double> parameters);

 private:
  /// One level. Its parameters, from `first`: the network's, with posterior means in its last
  /// layer; that layer's log deviations; the change of the map; the log precision.
  struct Stage {
    Mlp network;
    std::size_t first = 0;
    Matrix<> basis, scores, first_map;
    double map_unit = 0;
    std::vector<double> noise, deviations, weights, weight_gradient, divisors;
    Matrix<> input;  ///< [x, h below]
    Matrix<> latent, latent_gradient, input_gradient, map, residual;
    std::array<Matrix<>, 4> layers;

    [[nodiscard]] std::size_t deviations_at() const { return first + weights.size(); }
    [[nodiscard]] std::size_t map_at() const { return deviations_at() + noise.size(); }
    [[nodiscard]] std::size_t precision_at() const { return map_at() + map.size(); }

    void set_weights(std::span<const double> parameters);
    double fit_fields(std::span<const double> parameters, std::span<double> gradient);
    double finish_gradient(std::span<const double> parameters, std::span<double> gradient);
  };

  std::size_t rank_;
  std::size_t inputs_ = 0;
  std::vector<Stage> stages_;
};

}  // namespace ifc::baselines
