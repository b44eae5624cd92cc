#include "posterior/posterior.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/dense.hpp"
#include "posterior/misfit_member.hpp"
#include "posterior/neural_member.hpp"
#include "posterior/staged/staged_member.hpp"

namespace ifc {
namespace {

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
    Branch branch;
    if (term.has("branch")) {
      const auto [column, first, scores] = term.numbers<3>("branch");
      branch.column = term.count(column, 0, shape.inputs - 1, "branch");
      branch.first = term.count(first, 0, shape.scores, "branch");
      branch.scores = term.count(scores, 1, shape.scores - branch.first, "branch");
      branch.sizes = Sizes::load(term, branch.scores);
    }
    posterior.terms.push_back(
        {load_member(term, {shape.inputs, branch.scores > 0 ? branch.scores : shape.scores}),
         SpacingTable::load(term, "gain"),
         term.has("root") ? term.float_matrix("root", PartReader::kAny, shape.scores)
                          : Matrix<float>(),
         term.has("exponent") ? term.numbers<1>("exponent")[0] : 1, std::move(branch)});
  }
  posterior.sizes = Sizes::load(file, shape.scores);
  return posterior;
}

void Posterior::save(const PartWriter& file) const {
  sizes.save(file);
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const PartWriter term = file.part(k);
    if (terms[k].member) terms[k].member->save(term);
    term.matrix("gain", terms[k].gain.knots);
    term.matrix("root", terms[k].root);
    if (terms[k].exponent != 1) term.numbers("exponent", {terms[k].exponent});
    const auto& [column, first, scores, own_sizes] = terms[k].branch;
    if (scores == 0) continue;
    term.numbers("branch", {static_cast<double>(column), static_cast<double>(first),
                            static_cast<double>(scores)});
    own_sizes.save(term);
  }
}

Posterior::Sizes Posterior::Sizes::load(const PartReader& file, std::size_t scores) {
  if (!file.has("origin")) return {};
  const auto [own_unit, own_least] = file.numbers<2>("sizes");
  return {file.doubles("origin", scores), own_unit, own_least};
}

void Posterior::Sizes::save(const PartWriter& file) const {
  file.array("origin", origin);
  if (!origin.empty()) file.numbers("sizes", {unit, least});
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

View PosteriorEvaluator::scores_of(std::size_t k, View all) const {
  const Posterior::Branch& branch = posterior_.terms[k].branch;
  return branch.scores == 0 ? all : all.col_range(branch.first, branch.scores);
}

std::size_t PosteriorEvaluator::taken(std::size_t k, ConstView x, std::size_t first) const {
  std::size_t end = first;
  while (end < x.rows && posterior_.terms[k].branch.takes(x.row(end))) ++end;
  return end - first;
}

ConstView PosteriorEvaluator::mean(ConstView x, double spacing) {
  const View scores = mean_.view().row_range(0, x.rows);
  fill(scores, 0);
  for (std::size_t k = 0; k < members_.size(); ++k) {
    for (std::size_t n = 0, count = 0; members_[k] && n < x.rows; n += count + 1) {
      count = taken(k, x, n);
      if (count > 0)
        members_[k]->add_mean(x.row_range(n, count), spacing, 1,
                              scores_of(k, scores.row_range(n, count)));
    }
  }
  return scores;
}

ConstView PosteriorEvaluator::variances(ConstView x, double spacing, ConstView means) {
  for (std::size_t k = 0; k < members_.size(); ++k) {
    const auto& [member, gains, root, exponent, branch] = posterior_.terms[k];
    const std::span<double> row = variances_.row(k).first(x.rows);
    const double gain = gains(spacing);
    std::fill(row.begin(), row.end(), 1.0);
    if (member && gain != 0) members_[k]->variance(x, spacing, row);
    for (std::size_t n = 0; n < x.rows; ++n) {
      const std::span<const double> own = row_span(means, n);
      row[n] = !branch.takes(x.row(n))
                   ? 0
                   : gain * (exponent == 1 ? row[n] : std::pow(row[n], exponent)) *
                         branch.sizes.square(own.subspan(branch.first, branch.scores));
    }
  }
  for (std::size_t n = 0; n < x.rows && !posterior_.sizes.origin.empty(); ++n) {
    const double square = posterior_.sizes.square(row_span(means, n));
    for (std::size_t k = 0; k < members_.size(); ++k) variances_(k, n) *= square;
  }
  return variances_.view().col_range(0, x.rows);
}

void PosteriorEvaluator::jacobian(ConstView x, double spacing, View slopes) {
  fill(slopes, 0);
  for (std::size_t k = 0; k < members_.size(); ++k) {
    if (members_[k] && taken(k, x, 0) > 0)
      members_[k]->add_jacobian(x, spacing, 1, scores_of(k, slopes));
  }
}

}  // namespace ifc
