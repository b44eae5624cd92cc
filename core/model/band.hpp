#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "posterior/posterior.hpp"
#include "transform/decoding.hpp"

namespace ifc {

/// The variance at each node, in its channel's unit: the diagonal of B^T (Cov z) B, plus what the
/// basis B leaves out, times the node's weight squared. A term's share of that is formed when it is
/// first needed, and again whenever the basis moves.
class Band {
 public:
  /// Both must outlive it.
  Band(const Posterior& posterior, const Decoding& decoding);

  /// For one column of PosteriorEvaluator::variances(). The result holds until the next call, and
  /// may be overwritten. Makes no heap allocation.
  std::span<double> node_variances(ConstView term_variances, BasisEvaluator& basis, double spacing);

 private:
  const Posterior& posterior_;
  const Decoding& decoding_;
  Matrix<float> profiles_;              ///< (terms, d)
  std::vector<std::size_t> revisions_;  ///< Of the basis that each profile was formed on.
  Matrix<float> scratch_;
  std::vector<double> variances_;
};

}  // namespace ifc
