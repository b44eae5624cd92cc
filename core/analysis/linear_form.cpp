#include "analysis/linear_form.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ifc {

void LinearForm::add(const ModelParts& model, double spacing, std::size_t learned_channel,
                     double factor, const OfNodes& function) {
  std::vector<double> values(model.info.grid.nodes());
  for (const ChannelStretch& stretch : stretches_of(model, learned_channel)) {
    const auto& [posterior, decoding] = model.outputs[stretch.part];
    const kernels::Units units = decoding.scale.units(stretch.channel, spacing);
    const std::size_t first = stretch.first_output();
    std::fill(values.begin(), values.end(), 0.0);
    const auto of = [&](const auto& value_at) {
      for (std::size_t j = 0; j < stretch.nodes; ++j) values[stretch.first_node + j] = value_at(j);
      return factor * function(values);
    };
    offset_ += units.a * of([&](std::size_t j) { return units.mean[j]; });

    OfPart& own = parts_[stretch.part];
    own.coefficients.resize(posterior.shape.scores);
    own.left_out.resize(posterior.terms.size());
    BasisEvaluator basis(decoding.basis);
    const ConstFloatView rows = basis.at(spacing);
    // What the basis leaves out is taken to cancel over the nodes as much as its last rows do.
    double kept = 0;
    double whole = 0;
    for (std::size_t k = 0; k < rows.rows; ++k) {
      const auto entry = [&](std::size_t j) {
        return units.b * units.weight[j] * rows(k, first + j);
      };
      const double coefficient = of(entry);
      own.coefficients[k] += coefficient;
      if (4 * (k + 1) <= 3 * rows.rows) continue;
      kept += coefficient * coefficient;
      whole += std::pow(of([&](std::size_t j) { return std::abs(entry(j)); }), 2);
    }
    const double coherence = kept < whole ? std::sqrt(kept / whole) : 1;

    own.variances.assign(posterior.terms.size(), 0);
    for (std::size_t k = 0; k < posterior.terms.size(); ++k) {
      const Matrix<float>& root = posterior.terms[k].root;
      for (std::size_t r = 0; r < root.rows(); ++r) {
        own.variances[k] +=
            std::pow(std::inner_product(own.coefficients.begin(), own.coefficients.end(),
                                        root.row(r).begin(), 0.0),
                     2);
      }
      const std::vector<float>& rest = decoding.left_out[k];
      if (rest.empty()) continue;
      own.left_out[k] += coherence * std::abs(units.b * of([&](std::size_t j) {
                                                return units.weight[j] * std::sqrt(rest[first + j]);
                                              }));
    }
  }
}

double LinearForm::value(Scores& scores, std::size_t run) const {
  double sum = offset_;
  for (const auto& [part, own] : parts_)
    sum += kernels::dot(row_span(scores.means(part), run), own.coefficients);
  return sum;
}

double LinearForm::deviation(Scores& scores, std::size_t run) const {
  double sum = 0;
  for (const auto& [part, own] : parts_) {
    const ConstView sizes = scores.variances(part);
    double variance = 0;
    for (std::size_t k = 0; k < sizes.rows; ++k)
      variance += sizes(k, run) * (own.variances[k] + own.left_out[k] * own.left_out[k]);
    sum += std::sqrt(variance);
  }
  return sum;
}

void LinearForm::add_slopes(Scores& scores, View column) const {
  for (const auto& [part, own] : parts_) {
    const Matrix<double> slopes = scores.slopes(part);
    for (std::size_t i = 0; i < column.rows; ++i)
      column(i, 0) += kernels::dot(slopes.row(i), own.coefficients);
  }
}

}  // namespace ifc
