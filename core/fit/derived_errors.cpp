#include "fit/derived_errors.hpp"

#include <algorithm>
#include <cmath>

#include "model/derived_channels.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// Writes one part's channels of some runs, at every step-th node, in physical units.
void write_sampled(ConstView scores, ConstFloatView basis, const TrainingSet& part, double spacing,
                   std::size_t step, View fields) {
  const auto count = static_cast<Eigen::Index>(fields.cols / part.channels);
  for (std::size_t c = 0; c < part.channels; ++c) {
    const auto columns = Eigen::seqN(c * part.nodes(), count, step);
    const kernels::Units units = part.field_scale.units(c, spacing);
    const auto outputs = static_cast<Eigen::Index>(part.outputs);
    auto own = as_eigen(fields.col_range(c * count, count));
    own = as_eigen(scores) * as_eigen(basis)(Eigen::all, columns).cast<double>().eval();
    own.array().rowwise() *=
        units.b * Eigen::RowVectorXf::Map(part.field_scale.weight.data(), outputs)(columns)
                      .array()
                      .cast<double>();
    own.rowwise() +=
        units.a * Eigen::RowVectorXd::Map(part.field_scale.mean.data(), outputs)(columns);
  }
}

}  // namespace

std::vector<DerivedSizes> derived_errors(std::span<const FitResult> results,
                                         std::span<const TrainingSet> parts, const ModelInfo& info,
                                         std::size_t t) {
  constexpr std::size_t kMostValues = 1U << 20U;
  constexpr std::size_t kBatch = 32;
  const std::size_t channels = info.channel_count();
  std::vector<DerivedSizes> sizes(channels);
  if (learned_channel_count(info) == channels) return sizes;
  const std::size_t nodes = info.grid.nodes();
  const std::size_t step = 1 + nodes * channels * kBatch / kMostValues;
  const std::size_t count = (nodes + step - 1) / step;
  const RunRange& level = parts[0].levels[t];
  const double share = 1 / std::sqrt(static_cast<double>(level.count * count));
  for (std::size_t first = level.first; first < level.end(); first += kBatch) {
    const std::size_t runs = std::min(kBatch, level.end() - first);
    Matrix<double> predicted(runs, channels * count);
    Matrix<double> truth(runs, channels * count);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const TrainingSet& part = parts[k];
      const auto own = [&](Matrix<double>& fields) {
        return fields.view().col_range(part.first_output / nodes * count, part.channels * count);
      };
      PosteriorEvaluator posterior(results[k].posterior, runs);
      BasisEvaluator basis(results[k].decoding.basis);
      write_sampled(posterior.mean(part.x_view().row_range(first, runs), level.spacing),
                    basis.at(level.spacing), part, level.spacing, step, own(predicted));
      write_sampled(part.scores_view().row_range(first, runs), part.basis_view(), part,
                    level.spacing, step, own(truth));
    }
    for (std::size_t n = 0; n < runs; ++n) {
      for (Matrix<double>* fields : {&predicted, &truth}) {
        complete_field<double>(info, channels, count, &(*fields)(n, 0), nullptr);
      }
    }
    for (std::size_t c = 0; c < channels; ++c) {
      const auto exact = as_eigen(truth.view().col_range(c * count, count));
      const EigenMatrix errors = as_eigen(predicted.view().col_range(c * count, count)) - exact;
      sizes[c].error = std::hypot(sizes[c].error, share * errors.stableNorm());
      sizes[c].truth = std::hypot(sizes[c].truth, share * exact.stableNorm());
    }
  }
  return sizes;
}

}  // namespace ifc
