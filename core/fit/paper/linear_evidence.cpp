#include "fit/paper/linear_evidence.hpp"

#include <algorithm>
#include <limits>

#include "kernels/kernels.hpp"

namespace ifc {

LinearEvidence::LinearEvidence(std::size_t runs, std::size_t features, std::size_t columns)
    : gram_(std::min(runs, features), std::min(runs, features)),
      factor_(gram_.rows()),
      mean_(features, columns) {}

double LinearEvidence::evaluate(ConstView f, View y, View f_gradient) {
  const bool by_runs = f.rows < f.cols;
  kernels::multiply(
      f, f, gram_,
      {.transpose_a = !by_runs, .transpose_b = by_runs, .result = kernels::Triangle::lower});
  for (std::size_t i = 0; i < gram_.rows(); ++i) gram_(i, i) += 1;
  if (!factor_.factor(gram_)) return std::numeric_limits<double>::infinity();

  // Either way f_gradient becomes C^-1 F, and y the residual of the mean.
  if (by_runs) {
    factor_.solve(y);
    kernels::multiply(f, y, mean_, {.transpose_a = true});
    copy(f, f_gradient);
    factor_.solve(f_gradient);
  } else {
    kernels::multiply(f, y, mean_, {.transpose_a = true});
    factor_.solve(mean_);
    kernels::multiply(f, mean_, y, {.alpha = -1, .beta = 1});
    factor_.inverse(gram_);
    kernels::multiply(f, gram_, f_gradient);
  }
  kernels::multiply(y, mean_, f_gradient, {.transpose_b = true, .alpha = -2, .beta = 2});

  // The trace as a sum of squares, which does not cancel when the noise is small.
  double loss = factor_.log_determinant() + kernels::dot(mean_.values(), mean_.values());
  for (std::size_t n = 0; n < y.rows; ++n) loss += kernels::dot(row_span(y, n), row_span(y, n));
  return loss;
}

}  // namespace ifc
