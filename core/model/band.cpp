#include "model/band.hpp"

#include <algorithm>

namespace ifc {

Band::Band(const Posterior& posterior, const Decoding& decoding)
    : posterior_(posterior),
      decoding_(decoding),
      profiles_(posterior.terms.size(), decoding.basis.rows.cols()),
      revisions_(profiles_.rows()),
      variances_(profiles_.cols()) {
  std::size_t rank = 0;
  for (const Posterior::Term& term : posterior.terms) rank = std::max(rank, term.root.rows());
  scratch_ = Matrix<float>(rank, std::min(kNodeBlock, profiles_.cols()));
}

std::span<double> Band::node_variances(ConstView term_variances, BasisEvaluator& basis,
                                       double spacing) {
  const ConstFloatView rows = basis.at(spacing);
  const std::vector<float>& weight = decoding_.scale.weight;
  std::fill(variances_.begin(), variances_.end(), 0.0);
  for (std::size_t k = 0; k < profiles_.rows(); ++k) {
    const double size = term_variances(k, 0);
    if (size == 0) continue;
    const std::span<float> profile = profiles_.row(k);
    if (revisions_[k] != basis.revision()) {
      const std::vector<float>& left_out = decoding_.left_out[k];
      std::fill(std::copy(left_out.begin(), left_out.end(), profile.begin()), profile.end(), 0.0F);
      add_node_squares(posterior_.terms[k].root, rows, scratch_, profile);
      for (std::size_t j = 0; j < profile.size(); ++j) profile[j] *= weight[j];
      revisions_[k] = basis.revision();
    }
    // variances += size weight profile, and the profile holds the other factor of the weight.
    kernels::restore_units({1, variances_.data(), size, weight.data()}, profile, variances_);
  }
  return variances_;
}

}  // namespace ifc
