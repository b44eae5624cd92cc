#include "posterior/posterior.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/dense.hpp"
#include "posterior/misfit_member.hpp"
#include "posterior/neural_member.hpp"
#include "posterior/staged/staged_member.hpp"

namespace ifc {
namespace {

/// Each term takes scratch memory the size of a field.
constexpr std::size_t kMaxTerms = 40;

std::shared_ptr<const Member> load_member(const PartReader& file, MemberShape shape) {
  for (const auto load : {load_staged_member, load_scaled_member, load_neural_member,
                          load_levelwise_member, load_misfit_member}) {
    if (auto member = load(file, shape)) return member;
  }
  return nullptr;
}

}  // namespace

Posterior Posterior::load(const PartReader& file, MemberShape shape) {
  Posterior posterior{shape};
  for (std::size_t k = 0; k == 0 || file.part(k).has("gain"); ++k) {
    const PartReader term = file.part(k);
    term.require(k < kMaxTerms, "gain");
    posterior.terms.push_back({load_member(term, shape), SpacingTable::load(term, "gain"),
                               term.has("root")
                                   ? term.float_matrix("root", PartReader::kAny, shape.scores)
                                   : Matrix<float>()});
    if (term.has("exponent")) posterior.terms.back().exponent = term.numbers<1>("exponent")[0];
  }
  if (file.has("origin")) {
    const auto [unit, least] = file.numbers<2>("sizes");
    posterior.sizes = {file.doubles("origin", shape.scores), unit, least};
  }
  return posterior;
}

void Posterior::save(const PartWriter& file) const {
  file.array("origin", sizes.origin);
  if (!sizes.origin.empty()) file.numbers("sizes", {sizes.unit, sizes.least});
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const PartWriter term = file.part(k);
    if (terms[k].member) terms[k].member->save(term);
    term.matrix("gain", terms[k].gain.knots);
    term.matrix("root", terms[k].root);
    if (terms[k].exponent != 1) term.numbers("exponent", {terms[k].exponent});
  }
}

double Posterior::Sizes::square(std::span<const double> means) const {
  return origin.empty() ? 1 : squared_distance(origin, means) / (unit * unit) + least * least;
}

PosteriorEvaluator::PosteriorEvaluator(const Posterior& posterior, std::size_t batch)
    : posterior_(posterior),
      members_(posterior.terms.size()),
      mean_(batch, posterior.shape.scores),
      variances_(members_.size(), batch) {
  for (std::size_t k = 0; k < members_.size(); ++k) {
    if (const auto& member = posterior.terms[k].member) members_[k] = member->evaluator(batch);
  }
}

ConstView PosteriorEvaluator::mean(ConstView x, double spacing) {
  const View scores = mean_.view().row_range(0, x.rows);
  fill(scores, 0);
  for (const auto& member : members_) {
    if (member) member->add_mean(x, spacing, 1, scores);
  }
  return scores;
}

ConstView PosteriorEvaluator::variances(ConstView x, double spacing, ConstView means) {
  for (std::size_t k = 0; k < members_.size(); ++k) {
    const std::span<double> row = variances_.row(k).first(x.rows);
    const double gain = posterior_.terms[k].gain(spacing);
    std::fill(row.begin(), row.end(), 1.0);
    if (members_[k] && gain != 0) members_[k]->variance(x, spacing, row);
    const double exponent = posterior_.terms[k].exponent;
    for (double& value : row) value = gain * (exponent == 1 ? value : std::pow(value, exponent));
  }
  for (std::size_t n = 0; n < x.rows && !posterior_.sizes.origin.empty(); ++n) {
    const double square = posterior_.sizes.square(row_span(means, n));
    for (std::size_t k = 0; k < members_.size(); ++k) variances_(k, n) *= square;
  }
  return variances_.view().col_range(0, x.rows);
}

void PosteriorEvaluator::jacobian(ConstView x, double spacing, View slopes) {
  fill(slopes, 0);
  for (const auto& member : members_) {
    if (member) member->add_jacobian(x, spacing, 1, slopes);
  }
}

}  // namespace ifc
