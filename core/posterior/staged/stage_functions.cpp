#include "posterior/staged/stage_functions.hpp"

#include <algorithm>

#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"

// Kernel features are nearly dependent, so their weights w are huge and cancel. For rounding they
// are stored as U w, where U^T U is the kernel among the centres: those are the weights of the
// Newton basis, whose squares sum to at most 1, and they need few digits.

namespace ifc {
namespace {

/// Far above rounding, so that every processor finds the same U to the digits that matter.
constexpr double kNewtonRidge = 1e-9;
/// U is cubic in the centres, and a fit has far fewer.
constexpr std::size_t kMaxNewtonCentres = 2048;

/// Calls change(U, rows) with the rows of each step that belong to each stage's features.
template <class Change>
void for_each_feature_block(const std::vector<KernelFeatures>& features,
                            std::vector<Matrix<double>>& steps, const Change& change) {
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const KernelFeatures& own = features[t];
    if (own.count() > kMaxNewtonCentres) continue;
    Matrix<double> points(own.count(), own.kernel.point_size());
    Matrix<double> kernel(own.count(), own.count());
    own.evaluate(own.x, points, kernel);
    Cholesky factor(own.count());
    require_stored(factor.factor_with_ridge(kernel, 0, kNewtonRidge).has_value(), "centres");
    for (std::size_t later = t; later < steps.size(); ++later) {
      change(factor, steps[later].view().row_range(steps[t].rows() - own.count(), own.count()));
    }
  }
}

}  // namespace

StageFunctions StageFunctions::load(const PartReader& file, std::size_t stages, std::size_t inputs,
                                    std::size_t scores) {
  StageFunctions functions;
  std::size_t count = 1 + inputs;
  const bool newton = file.has("newton");
  for (std::size_t t = 0; t < stages; ++t) {
    const PartReader stage = file.part(t);
    functions.features.emplace_back(InputKernel::load(stage, inputs),
                                    stage.matrix("centres", PartReader::kAny, inputs));
    count += functions.features.back().count();
    functions.steps.push_back(stage.matrix("step", count, scores));
    scores = functions.score_count();
  }
  if (newton) {
    for_each_feature_block(functions.features, functions.steps,
                           [](const Cholesky& factor, View rows) { factor.solve_upper(rows); });
  }
  return functions;
}

void StageFunctions::save(const PartWriter& file) const {
  std::vector<Matrix<double>> newton;
  if (file.to_be_rounded()) {
    file.numbers("newton", {1});
    for_each_feature_block(features, newton = steps, [](const Cholesky& factor, View rows) {
      copy(product(factor.upper(), rows), rows);
    });
  }
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const PartWriter stage = file.part(t);
    features[t].kernel.save(stage);
    stage.matrix("centres", features[t].x);
    newton.empty() ? stage.matrix("step", steps[t]) : stage.copied_matrix("step", newton[t]);
  }
}

void StageFunctions::evaluate_features(ConstView x, View points, View h) const {
  fill(h.col_range(0, 1), 1);
  copy(x, h.col_range(1, x.cols));
  std::size_t column = 1 + x.cols;
  for (std::size_t t = 0; column < h.cols; column += features[t++].count()) {
    features[t].evaluate(x, points, h.col_range(column, features[t].count()));
  }
}

void StageFunctions::add_slopes(ConstView x, ConstView weights, double factor, View point,
                                View scratch, View slopes) const {
  for (std::size_t i = 0; i < slopes.rows; ++i) {
    kernels::axpy(factor, row_span(weights, 1 + i), row_span(slopes, i));
  }
  for (std::size_t t = 0, row = 1 + x.cols; row < weights.rows; row += features[t++].count()) {
    features[t].add_slopes(x, weights.row_range(row, features[t].count()), factor, point, scratch,
                           slopes);
  }
}

}  // namespace ifc
