#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/design_levels.hpp"
#include "analysis/query_text.hpp"
#include "base/message.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "data/constraint_text.hpp"
#include "data/input_sampler.hpp"
#include "data/match_names.hpp"
#include "data/runs.hpp"
#include "ifc/design.hpp"
#include "ifc/limits.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Fewer cannot be validated, or show how large their own step is.
constexpr std::size_t kFewestPlanned = 3;

std::vector<double> planned_costs(const PlanOptions& options, const GivenLevels& levels) {
  if (!options.costs.empty()) {
    check_costs(options.costs, levels.labels.size());
    return options.costs;
  }
  if (levels.kind == FidelityKind::fidelity)
    fail("a fidelity says nothing of what a run costs: give the costs");
  const auto [least, most] = std::minmax_element(levels.labels.begin(), levels.labels.end());
  std::vector<double> costs;
  costs.reserve(levels.labels.size());
  for (const double label : levels.labels) {
    costs.push_back(std::pow(levels.kind == FidelityKind::mesh ? label / *most : *least / label,
                             options.dimensions));
  }
  return costs;
}

/// As in multilevel Monte Carlo, runs go as cost^-1/2. No level has more than a regression needs,
/// or more than a coarser one. `order` runs from coarse to fine.
std::vector<std::size_t> affordable_runs(const std::vector<double>& costs,
                                         const std::vector<std::size_t>& order, double budget,
                                         std::size_t inputs) {
  const std::size_t most = 100 * (inputs + 1);
  std::vector<std::size_t> runs(costs.size(), kFewestPlanned);
  double left = budget * (1 + 1e-9) - kFewestPlanned * std::reduce(costs.begin(), costs.end());
  if (left < 0)
    fail("a budget of ", budget, " is too small: ", kFewestPlanned, " runs at each level cost ",
         budget - left);
  for (;;) {
    std::optional<std::size_t> next;
    const auto plenty = [&](std::size_t t) {
      return static_cast<double>(runs[t] + 1) * std::sqrt(costs[t]);
    };
    for (std::size_t k = 0; k < order.size(); ++k) {
      const std::size_t t = order[k];
      const bool fits = costs[t] <= left && runs[t] < (k == 0 ? most : runs[order[k - 1]]);
      if (fits && (!next || plenty(t) < plenty(*next))) next = t;
    }
    if (!next) return runs;
    ++runs[*next];
    left -= costs[*next];
  }
}

/// The sum over the levels of the log of the distance between their nearest two runs.
double separation(const Matrix<double>& shares, const std::vector<std::size_t>& runs) {
  constexpr std::size_t kMaxCompared = 200;
  double sum = 0;
  double nearest = 1;
  for (std::size_t n = 1; n < std::min(shares.rows(), kMaxCompared); ++n) {
    for (std::size_t other = 0; other < n; ++other) {
      const double square = squared_distance(shares.row(n), shares.row(other));
      nearest = std::min(nearest, square / static_cast<double>(shares.cols()));
    }
    sum += static_cast<double>(std::count(runs.begin(), runs.end(), n + 1)) * std::log(nearest);
  }
  return sum;
}

/// Deals out each free category's words in rounds, so that even a few fine runs have them all.
void deal_words(const InputSpace& space, Matrix<double>& shares, std::uint64_t seed) {
  Random random(seed, 1);
  for (std::size_t i = 0; i < shares.cols(); ++i) {
    Places words = consecutive_places(space.is_tied(i) ? 0 : space.inputs[i].values.size());
    for (std::size_t n = 0; n < shares.rows() && !words.empty(); ++n) {
      if (n % words.size() == 0) random.shuffle(words);
      shares(n, i) =
          (static_cast<double>(words[n % words.size()]) + 0.5) / static_cast<double>(words.size());
    }
  }
}

/// Onto each end of an input, moves the nearest run that the constraints allow there.
void reach_ends(const InputSampler& sampler, View shares, std::size_t input) {
  std::vector<double> x(shares.cols);
  for (const double end : {0.0, 1.0}) {
    double* nearest = nullptr;
    for (std::size_t n = 0; n < shares.rows; ++n) {
      const double own = std::exchange(shares(n, input), end);
      const double least = nearest != nullptr ? std::abs(*nearest - end) : 0.5;
      if (std::abs(own - end) < least && sampler.place(row_span(shares, n), x) == 0)
        nearest = &shares(n, input);
      shares(n, input) = own;
    }
    if (nearest != nullptr) *nearest = end;
  }
}

/// So that its runs reach both ends of every range that has ends.
void stretch(const InputSampler& sampler, View shares) {
  for (std::size_t i = 0; i < shares.cols && shares.rows > 1; ++i) {
    if (sampler.space().inputs[i].kind > InputKind::whole) continue;
    if (sampler.space().is_tied(i)) {
      reach_ends(sampler, shares, i);
      continue;
    }
    double low = 1;
    double high = 0;
    for (std::size_t n = 0; n < shares.rows; ++n) {
      low = std::min(low, shares(n, i));
      high = std::max(high, shares(n, i));
    }
    for (std::size_t n = 0; n < shares.rows; ++n)
      shares(n, i) = (shares(n, i) - low) / (high - low);
  }
}

/// The best of some even sequences.
Matrix<double> spread_shares(const InputSampler& sampler, const std::vector<std::size_t>& runs,
                             std::uint64_t seed) {
  const std::uint64_t tries = sampler.space().constraints.empty() ? 40 : 8;
  const std::size_t count = *std::max_element(runs.begin(), runs.end());
  Matrix<double> best;
  double widest = 0;
  for (std::uint64_t k = 0; k < tries; ++k) {
    Matrix<double> other = sampler.shares(count, seed * tries + k);
    deal_words(sampler.space(), other, seed * tries + k);
    const double own = separation(other, runs);
    if (k == 0 || own > widest) best = std::move(other), widest = own;
  }
  stretch(sampler, best);
  return best;
}

/// Whole numbers and words may give one run twice, and then further ones take its place. There may
/// be fewer than are wanted.
std::vector<std::vector<double>> distinct_inputs(const InputSampler& sampler, ConstView shares,
                                                 std::uint64_t seed) {
  constexpr std::size_t kSpares = 16;
  std::vector<std::vector<double>> inputs;
  std::set<std::vector<double>> seen;
  const auto take = [&](const Matrix<double>& x) {
    for (std::size_t n = 0; n < x.rows() && inputs.size() < shares.rows; ++n) {
      const auto [run, is_new] = seen.emplace(x.row(n).begin(), x.row(n).end());
      if (is_new) inputs.push_back(*run);
    }
  };
  take(sampler.runs(shares));
  if (inputs.size() < shares.rows) take(sampler.sample(kSpares * shares.rows, seed));
  return inputs;
}

}  // namespace

Design plan(const PlanOptions& options) {
  check_options(options);
  std::vector<InputInfo> ranges;
  ranges.reserve(options.ranges.size());
  for (const std::string& text : options.ranges) ranges.push_back(parse_range(text));
  const std::optional<GivenLevels> levels = given_levels(options);
  if (ranges.empty() || ranges.size() > limits::kInputs)
    fail("give the ranges of 1 to ", limits::kInputs, " inputs, such as load=1..2");
  if (!levels) fail("give the levels as a list of mesh, spacing or fidelity");
  if (options.runs.empty() == (options.budget == 0))
    fail("give either a budget or the runs at each level");
  Design design{.inputs = names_of(ranges),
                .fidelity_kind = levels->kind,
                .runs = {},
                .cost_unit = {},
                .ranges = ranges,
                .where = options.where};
  for (const std::string& name : design.inputs) {
    if (std::count(design.inputs.begin(), design.inputs.end(), name) > 1)
      fail("the range of ", in_quotes(name), " is given twice");
  }

  const std::vector<double>& labels = levels->labels;
  Places order = consecutive_places(labels.size());
  std::sort(order.begin(), order.end(), [&](auto a, auto b) {
    return fineness(levels->kind, labels[a]) < fineness(levels->kind, labels[b]);
  });
  const std::vector<double> costs = planned_costs(options, *levels);
  const std::vector<std::size_t> runs =
      options.runs.empty() ? affordable_runs(costs, order, options.budget, ranges.size())
                           : options.runs;
  const auto is_usable = [&](std::size_t count) {
    return count >= 1 && count <= limits::kRuns / runs.size();
  };
  if (runs.size() != labels.size() || !std::all_of(runs.begin(), runs.end(), is_usable)) {
    fail("give from 1 to ", limits::kRuns / labels.size(), " runs for each of the ", labels.size(),
         " levels");
  }

  InputSpace space{ranges};
  for (const std::string& text : options.where) add_constraints(space, text);
  const InputSampler sampler(space, true);
  const auto inputs =
      distinct_inputs(sampler, spread_shares(sampler, runs, options.seed), options.seed);
  for (const std::size_t t : order) {
    if (runs[t] > inputs.size() && !options.runs.empty())
      fail("these ranges hold only ", inputs.size(), " different runs, not ", runs[t]);
    for (std::size_t n = 0; n < std::min(runs[t], inputs.size()); ++n) {
      design.runs.push_back({inputs[n], labels[t], costs[t]});
      design.cost += costs[t];
    }
  }
  design.cost_unit = options.costs.empty()
                         ? message("finest runs, in ", options.dimensions, " dimensions")
                         : "in the unit given";
  return design;
}

}  // namespace ifc
