#include "pack/score_sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/band.hpp"
#include "numerics/eigen.hpp"
#include "numerics/random.hpp"

namespace ifc {

TrialQueries::TrialQueries(const ModelInfo& info, const Encoding& encoding)
    : x(32, info.inputs.size()), spacings{encoding.fidelity.spacing(info.finest_label())} {
  Random random(0);
  for (std::size_t j = 0; j < x.size(); ++j) {
    const InputInfo& input = info.inputs[j % x.cols()];
    x.values()[j] = random.uniform(input.low, input.high);
  }
  encoding.scale_inputs(x.values(), x);
  if (info.levels.size() > 1) spacings.insert(spacings.end(), {1, spacings[0] / 2});
}

ScoreSample::ScoreSample(const Posterior& posterior, const TrialQueries& queries)
    : means(queries.spacings.size() * queries.x.rows(), posterior.shape.scores),
      variances(means.rows(), means.cols()) {
  const std::size_t count = queries.x.rows();
  PosteriorEvaluator evaluator(posterior, count);
  for (std::size_t s = 0; s < queries.spacings.size(); ++s) {
    const ConstView mean = evaluator.mean(queries.x, queries.spacings[s]);
    copy(mean, means.view().row_range(s * count, count));
    const ConstView sizes = evaluator.variances(queries.x, queries.spacings[s], mean);
    for (std::size_t k = 0; k < sizes.rows; ++k) {
      const Matrix<float>& root = posterior.terms[k].root;
      if (root.size() == 0) continue;
      const Eigen::RowVectorXd squares = as_eigen(root).cast<double>().colwise().squaredNorm();
      for (std::size_t n = 0; n < count; ++n) {
        kernels::axpy(sizes(k, n), {squares.data(), root.cols()}, variances.row(s * count + n));
      }
    }
  }
}

std::vector<double> typical_errors(const OutputPart& part, const TrialQueries& queries) {
  const std::size_t count = queries.x.rows();
  const double spacing = queries.spacings[0];
  const FieldScale& scale = part.decoding.scale;
  PosteriorEvaluator evaluator(part.posterior, count);
  BasisEvaluator basis(part.decoding.basis);
  Band band(part.posterior, part.decoding);
  const ConstView sizes =
      evaluator.variances(queries.x, spacing, evaluator.mean(queries.x, spacing));
  Matrix<double> sums(scale.channels(), count);
  for (std::size_t n = 0; n < count; ++n) {
    const std::span<double> nodes = band.node_variances(sizes.col_range(n, 1), basis, spacing);
    for (std::size_t c = 0; c < scale.channels(); ++c) {
      const auto own = nodes.subspan(c * scale.nodes(), scale.nodes());
      sums(c, n) = std::reduce(own.begin(), own.end());
    }
  }
  std::vector<double> errors;
  for (std::size_t c = 0; c < scale.channels(); ++c) {
    std::sort(sums.row(c).begin(), sums.row(c).end());
    errors.push_back(std::sqrt(sums(c, count / 2) / static_cast<double>(scale.nodes())));
  }
  return errors;
}

}  // namespace ifc
