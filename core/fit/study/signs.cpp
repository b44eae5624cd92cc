#include "fit/study/signs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "fit/study/rough_fit.hpp"
#include "fit/study/sketch.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Each row takes the sign that agrees with the likest of those that have theirs (Prim's tree).
std::vector<double> agreeing_signs(ConstView rows) {
  const Matrix<double> shapes = divide_rows(rows, row_norms(rows));
  const Matrix<double> cosines = product(shapes, shapes, {.transpose_b = true});
  std::vector<double> signs(rows.rows), agreement(rows.rows, 1e-300);
  for (std::size_t done = 0, next = 0; done < rows.rows; ++done) {
    const std::size_t own = next;
    signs[own] = std::copysign(1, agreement[own]);
    for (std::size_t n = 0; n < rows.rows; ++n) {
      if (signs[n] != 0) continue;
      if (std::abs(cosines(own, n)) > std::abs(agreement[n]))
        agreement[n] = signs[own] * cosines(own, n);
      if (signs[next] != 0 || std::abs(agreement[n]) > std::abs(agreement[next])) next = n;
    }
  }
  return signs;
}

/// How often the sign changes as the keys rise. Equal keys of either sign count as if shuffled.
double count_changes(std::span<const double> keys, std::span<const double> signs) {
  std::map<double, std::array<double, 2>> groups;
  for (std::size_t n = 0; n < keys.size(); ++n) ++groups[keys[n]][signs[n] > 0 ? 1 : 0];
  double changes = 0;
  std::optional<double> before;
  for (const auto& [key, counts] : groups) {
    const double share = counts[1] / (counts[0] + counts[1]);
    changes += 2 * counts[0] * share + (before ? std::lerp(share, 1 - share, *before) : 0);
    before = share;
  }
  return changes;
}

/// Whether the sign changes once, or else less often than chance would give in any of so many
/// trials (the runs test of Wald and Wolfowitz).
bool sorts_signs(std::span<const double> keys, std::span<const double> signs, std::size_t trials) {
  const auto runs = static_cast<double>(signs.size());
  const double usual = runs * (1 - std::pow(mean(signs), 2)) / 2;
  const double square = kStandardErrors * kStandardErrors + 2 * std::log(trials);
  return count_changes(keys, signs) <=
         std::max(usual - std::sqrt(square * usual * (usual - 1) / (runs - 1)), 1.0);
}

/// As the direction of a buckle or of a load may: by thresholds on an input, on a product of two
/// or on a sum, or in any smooth way.
bool follow_inputs(ConstView x, std::span<const double> signs) {
  std::vector<double> keys(x.rows);
  for (std::size_t i = 0; i < x.cols; ++i) {
    for (std::size_t k = i; k <= x.cols; ++k) {
      for (std::size_t n = 0; n < x.rows; ++n) keys[n] = x(n, i) * (k < x.cols ? x(n, k) : 1);
      if (sorts_signs(keys, signs, k < x.cols ? x.cols * x.cols : x.cols)) return true;
    }
  }
  Matrix<double> values(ConstView{signs.data(), x.rows, 1});
  centre_columns(values);
  const RoughFit::Kernel flat{std::vector(x.cols, 0.1), 1e-3};
  if (x.rows > 2 * x.cols + 2 &&
      count_changes(RoughFit(x, values, flat).predict(x).values.values(), signs) <= 1)
    return true;
  const Matrix<double> foretold = RoughFit(x, values).leave_one_out().values;
  return squared_norm(difference(foretold, values)) < (1 - kIrregularShare) * squared_norm(values);
}

/// However wildly a sign follows the inputs, the same inputs give it again on another mesh.
bool recur_between_levels(const TrainingSet& design, const Runs& runs,
                          std::span<const double> signs) {
  return std::any_of(design.tiers.begin(), design.tiers.end(), [&](const RunRange& tier) {
    std::vector<double> coarse, fine;
    for (std::size_t a = 0; a < runs.size(); ++a) {
      const auto twin = std::find_if(runs.begin(), runs.end(), [&](std::size_t run) {
        return run - tier.first < tier.count && runs[a] >= tier.end() &&
               same_input(design, run, runs[a]);
      });
      if (twin == runs.end()) continue;
      coarse.push_back(signs[static_cast<std::size_t>(twin - runs.begin())]);
      fine.push_back(signs[a]);
    }
    if (fine.empty()) return false;
    // By chance, the correlation of n pairs is about 1 / sqrt(n).
    const double pairs = static_cast<double>(fine.size()), a = mean(coarse), b = mean(fine);
    return pairs * std::pow(kernels::dot(coarse, fine) / pairs - a * b, 2) >
           kStandardErrors * kStandardErrors * (1 - a * a) * (1 - b * b);
  });
}

/// Either each level has a sign of its own, or several runs of a level differ as if by chance.
bool are_arbitrary(const TrainingSet& design, const Runs& runs, std::span<const double> signs) {
  Runs mixed;
  std::size_t odd = 0;
  for (const RunRange& tier : design.tiers) {
    Runs own = consecutive_places(runs.size());
    std::erase_if(own, [&](std::size_t n) { return runs[n] - tier.first >= tier.count; });
    const auto negative = static_cast<std::size_t>(
        std::count_if(own.begin(), own.end(), [&](std::size_t n) { return signs[n] < 0; }));
    odd += std::min(negative, own.size() - negative);
    if (negative > 0 && negative < own.size() && own.size() > mixed.size()) mixed = own;
  }
  if (odd == 0)
    return std::abs(std::reduce(signs.begin(), signs.end())) < static_cast<double>(signs.size());
  // One or two may as well have failed, which the judgement of runs decides.
  return odd + 1 >= kMinRuns && !recur_between_levels(design, runs, signs) &&
         !follow_inputs(gather_rows(design.x_view(), picked(runs, mixed)),
                        picked(std::vector(signs.begin(), signs.end()), mixed));
}

/// Of all the runs, or none. The rows are sketches.
std::vector<double> find_signs(const TrainingSet& design, ConstView rows) {
  constexpr std::size_t kMaxRuns = 128;
  Runs runs = interleaved_runs(design.tiers);
  std::erase_if(runs, [&](std::size_t n) { return !(norm(row_span(rows, n)) > 0); });
  runs.resize(std::min(runs.size(), kMaxRuns));
  if (runs.size() < kMinRuns) return {};
  const Matrix<double> given = gather_rows(rows, runs);
  const std::vector<double> signs = agreeing_signs(given);
  if (!are_arbitrary(design, runs, signs)) return {};

  const Matrix<double> x = gather_rows(design.x_view(), runs);
  const RoughFit fit(x, divide_rows(given, signs));
  const std::vector<double> with = fit.errors(), without = RoughFit(x, given).errors();
  if (!is_favoured(with, without) || kLeastGain * kLeastGain * mean(with) > mean(without))
    return {};

  const Matrix<double> expected = fit.predict(design.x_view()).values;
  std::vector<double> all(design.runs);
  for (std::size_t n = 0; n < all.size(); ++n)
    all[n] = kernels::dot(expected.row(n), row_span(rows, n)) < 0 ? -1 : 1;
  for (std::size_t n = 0; n < runs.size(); ++n) all[runs[n]] = signs[n];
  const auto finest = std::span(all).subspan(design.tiers.back().first);
  kernels::scale(std::copysign(1, std::reduce(finest.begin(), finest.end()) + finest[0] / 2), all,
                 all);
  return all;
}

}  // namespace

std::vector<FreeSign> find_free_signs(std::span<const TrainingSet> parts,
                                      std::span<const PartFields> fields,
                                      std::span<const RunId> runs, std::size_t nodes) {
  // Fewer values have no shape to know them by.
  if (nodes < kMinRuns) return {};
  std::vector<Matrix<double>> sketches;
  Places firsts{0};
  for (const PartFields& own : fields)
    firsts.push_back(firsts.back() +
                     sketches.emplace_back(sketch(own, std::vector<bool>(runs.size()))).cols());
  Matrix<double> rows(runs.size(), firsts.back());
  for (std::size_t k = 0; k < parts.size(); ++k)
    copy(sketches[k], rows.view().col_range(firsts[k], sketches[k].cols()));

  std::vector<FreeSign> found;
  const auto try_parts = [&](std::size_t first, std::size_t end) {
    const View own = rows.view().col_range(firsts[first], firsts[end] - firsts[first]);
    const std::vector<double> signs = find_signs(parts[0], own);
    if (signs.empty()) return;
    copy(divide_rows(own, signs), own);
    const std::size_t channel = parts[first].first_output / nodes;
    FreeSign& group = found.emplace_back(FreeSign{consecutive_places(
        (parts[end - 1].first_output + parts[end - 1].outputs) / nodes - channel, channel)});
    for (std::size_t n = 0; n < signs.size(); ++n) {
      if (signs[n] < 0) group.negated.insert(runs[n]);
    }
  };
  // A vector's components share a sign, and several modes have one each.
  try_parts(0, parts.size());
  for (std::size_t k = 0; parts.size() > 1 && parts[0].nodes() == nodes && k < parts.size(); ++k)
    try_parts(k, k + 1);
  return found;
}

}  // namespace ifc
