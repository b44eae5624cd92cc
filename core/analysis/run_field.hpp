#pragma once

#include <span>
#include <vector>

#include "model/chain.hpp"

namespace ifc {

/// One run's whole prediction on the model's own nodes, with all its channels.
class RunField {
 public:
  explicit RunField(const ModelParts& model);

  /// Says which runs will be asked for next, in order and without a band or slopes. Several are
  /// then decoded at once. `x` must last until they have been, or until the next call.
  void expect(std::span<const double> x);

  /// `x` must outlive the use of the result.
  void ask(std::span<const double> x, double spacing, bool band, bool slopes);

  /// In this run's shape.
  const Grid& mesh();

  /// Those of `rows` that were asked for, as the transforms take them.
  [[nodiscard]] Fields fields_of(View rows) const;

  Chain chain;
  Frame frame;
  bool with_band = false;
  /// Before the transforms, and after. The rows are the values, the deviations and any slopes.
  View decoded, answers;

 private:
  [[nodiscard]] bool take_expected(double spacing);

  std::span<const double> x_, expected_;
  Matrix<double> ahead_;
  ConstView ready_;  ///< The rows of that which are still to be asked for.
  const Grid* mesh_ = nullptr;
  std::vector<double> storage_;
};

}  // namespace ifc
