#include "fit/paper/leading_scores.hpp"

#include <algorithm>

namespace ifc {

std::size_t significant_components(const TrainingSet& data, std::size_t most) {
  const ConstView all = data.scores_view();
  std::size_t kept = std::min(data.components, most);
  for (double dropped = 0; kept > 1; --kept) {
    for (std::size_t n = 0; n < data.runs; ++n) dropped += all(n, kept - 1) * all(n, kept - 1);
    if (dropped > 1e-9 * static_cast<double>(data.runs)) break;
  }
  return kept;
}

LeadingScores::LeadingScores(const TrainingSet& data, std::size_t rank) : remainder(data.runs) {
  // Four levels can each have K directions of their own; weaker components are rarely used.
  const std::size_t kept = significant_components(data, std::max<std::size_t>(4 * rank, 48));
  const ConstView all = data.scores_view();
  scores = all.col_range(0, kept);
  basis = data.basis_view().row_range(0, kept);
  for (std::size_t n = 0; n < data.runs; ++n) {
    for (std::size_t j = kept; j < all.cols; ++j) remainder[n] += all(n, j) * all(n, j);
  }
}

}  // namespace ifc
