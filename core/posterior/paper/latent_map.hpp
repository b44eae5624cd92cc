#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "numerics/latent_flow.hpp"

namespace ifc {

class TensorFileWriter;
class TensorFileReader;

/// The most Runge-Kutta steps across the trained fidelities, in either of the paper's models.
inline constexpr std::size_t kMostPaperSteps = 16;

/// Far outside the trained fidelities, more steps keep each about as short as in training.
std::size_t steps_to_reach(double m, std::size_t trained_steps);

/// A count that a model file stores as a double. Throws an Error unless it is whole and in range.
std::size_t stored_count(double value, std::size_t low, std::size_t high,
                         const std::string& tensor);

/// The trained latent functions h(m, x) of the paper's models, with their scale of fidelity.
class LatentMap {
 public:
  LatentMap(const FlowShape& shape, std::span<const double> parameters, std::size_t steps,
            double order, double finest_spacing);
  static LatentMap load(const TensorFileReader& file, std::size_t inputs);
  void save(TensorFileWriter& file) const;

  [[nodiscard]] const FlowShape& shape() const { return shape_; }
  [[nodiscard]] double fidelity_at(double spacing) const;

 private:
  friend class LatentEvaluator;
  enum Setting { kRank, kSteps, kOrder, kFinestSpacing, kSettings };

  FlowShape shape_;
  std::vector<double> parameters_;
  std::array<double, kSettings> settings_;
};

/// The scratch memory of a LatentMap, which must outlive it.
class LatentEvaluator {
 public:
  LatentEvaluator(const LatentMap& map, std::size_t batch);

  /// h, (runs, rank), until the next call.
  ConstView evaluate(ConstView x, double m);

 private:
  const LatentMap& map_;
  LatentFlow flow_;
  std::vector<double> m_;
  Matrix<double> h_;
};

}  // namespace ifc
