#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "analysis/scores.hpp"

namespace ifc {

/// A linear function of a model's fields at one spacing, carried back to its scores. Evaluating it
/// costs nothing in the nodes.
class LinearForm {
 public:
  using OfNodes = std::function<double(std::span<const double> values)>;

  /// Adds `factor` times a linear function of one learned channel.
  void add(const ModelParts& model, double spacing, std::size_t learned_channel, double factor,
           const OfNodes& function);

  // These are for the runs that `scores` was last asked about, at that spacing.
  double value(Scores& scores, std::size_t run) const;
  /// Exact within a part. Parts' errors are taken to move together, which errs wide.
  double deviation(Scores& scores, std::size_t run) const;
  /// Adds the first run's slope in each input to that column.
  void add_slopes(Scores& scores, View column) const;

 private:
  struct OfPart {
    std::vector<double> coefficients;
    /// For each term of the covariance, per unit of it: the variance through the basis, and the
    /// deviation of what that leaves out.
    std::vector<double> variances, left_out;
  };

  double offset_ = 0;
  std::map<std::size_t, OfPart> parts_;
};

}  // namespace ifc
