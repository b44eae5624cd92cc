#include "data/input_sampler.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"

namespace ifc {
namespace {

std::size_t prime_after(std::size_t number) {
  for (std::size_t divisor = 2, next = number + 1;; ++divisor) {
    if (divisor * divisor > next) return next;
    if (next % divisor != 0) continue;
    ++next;
    divisor = 1;
  }
}

double between(const InputInfo& input, double low, double high, double share) {
  if (!input.logarithmic) return std::lerp(low, high, share);
  return share == 1 ? high : low * std::pow(high / low, share);
}

/// The same within its ends, as if it were real.
double between_ends(const InputInfo& input, double share) {
  const auto [low, high] = ends_of(input);
  return between(input, low, high, share);
}

/// To a multiple of the power of ten that divides the range into 10^digits steps or a few more.
double rounded(const InputInfo& input, double value, int digits) {
  const auto [low, high] = ends_of(input);
  const double width = input.logarithmic ? value * std::log(high / low) : high - low;
  if (!(width > 0)) return value;
  const double decimals = digits - std::floor(std::log10(width));
  const double power = std::pow(10, std::abs(decimals));
  const auto of_steps = [&](double steps) { return decimals > 0 ? steps / power : steps * power; };
  const double steps = std::round(decimals > 0 ? value * power : value / power);
  const double inward = of_steps(steps) < low ? 1 : of_steps(steps) > high ? -1 : 0;
  return std::clamp(of_steps(steps + inward), low, high);
}

Matrix<double> stretched_points(std::span<const InputInfo> inputs, std::size_t count,
                                std::uint64_t seed, double stretch) {
  Matrix<double> shares = even_points(count, inputs.size(), seed);
  for (std::size_t j = 0; j < shares.size(); ++j) {
    const InputKind kind = inputs[j % inputs.size()].kind;
    double& share = shares.values()[j];
    if (kind == InputKind::real || kind == InputKind::whole)
      share = std::clamp(0.5 + stretch * (share - 0.5), 0.0, 1.0);
  }
  return shares;
}

}  // namespace

Matrix<double> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
  Matrix<double> points(count, dimensions);
  Random random(seed);
  for (std::size_t j = 0, base = 2; j < dimensions; ++j, base = prime_after(base)) {
    Places digits = consecutive_places(base);
    double weight = 1;
    for (std::size_t place = 1; place < count; place *= base) {
      random.shuffle(digits);
      weight /= static_cast<double>(base);
      for (std::size_t n = 0; n < count; ++n)
        points(n, j) += weight * static_cast<double>(digits[n / place % base]);
    }
    for (std::size_t n = 0; n < count; ++n) points(n, j) += weight * random.uniform();
  }
  return points;
}

Matrix<double> latin_points(std::size_t count, std::size_t dimensions) {
  Matrix<double> points(count, dimensions);
  std::vector<double> places(count);
  std::iota(places.begin(), places.end(), 0.5);
  Random random(0);
  for (std::size_t i = 0; i < dimensions; ++i) {
    random.shuffle(places);
    for (std::size_t n = 0; n < count; ++n) points(n, i) = places[n] / static_cast<double>(count);
  }
  return points;
}

double value_at(const InputInfo& input, double share) {
  const std::vector<double>& quantiles = input.quantiles;
  const auto step_of = [share](std::size_t count) {
    return std::min(static_cast<std::size_t>(share * static_cast<double>(count)), count - 1);
  };
  if (input.kind == InputKind::category) return input.values[step_of(input.values.size())];
  const auto [low, high] = ends_of(input);
  const bool is_whole = input.kind == InputKind::whole;
  const double margin = is_whole ? 0.5 : 0;
  double value = between(input, low - margin, high + margin, share);
  if (quantiles.size() > 1) {
    const std::size_t k = step_of(quantiles.size() - 1);
    value = between(input, quantiles[k], quantiles[k + 1],
                    share * static_cast<double>(quantiles.size() - 1) - static_cast<double>(k));
  }
  // Adding zero takes the sign off one.
  return is_whole ? std::clamp(std::round(value), low, high) + 0.0 : value;
}

Matrix<double> sample_ranges(std::span<const InputInfo> inputs, std::size_t count,
                             std::uint64_t seed, double stretch) {
  Matrix<double> x = stretched_points(inputs, count, seed, stretch);
  for (std::size_t j = 0; j < x.size(); ++j)
    x.values()[j] = value_at(inputs[j % x.cols()], x.values()[j]);
  return x;
}

InputSampler::InputSampler(InputSpace space, bool for_people)
    : space_(std::move(space)), for_people_(for_people) {
  choose_dependents();
  for (std::size_t i = 0; i < space_.inputs.size(); ++i) {
    if (space_.is_tied(i) && std::count(dependents_.begin(), dependents_.end(), i) == 0)
      free_.push_back(i);
  }
}

/// By Gaussian elimination on the equalities' slopes. The input that can move one the farthest
/// leaves the fewest points without a solution, and a real one always has a solution.
void InputSampler::choose_dependents() {
  const std::vector<InputInfo>& inputs = space_.inputs;
  std::vector<Eigen::VectorXd> earlier;
  for (std::size_t k = 0; k < space_.constraints.size(); ++k) {
    const Constraint& constraint = space_.constraints[k];
    if (!constraint.is_equality) continue;
    std::vector<double> x;
    x.reserve(inputs.size());
    for (const InputInfo& input : inputs) x.push_back(between_ends(input, 0.45));
    const double start = constraint.margin(x);
    Eigen::VectorXd slopes(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double own = std::exchange(x[i], between_ends(inputs[i], 0.55));
      const bool can_move = inputs[i].kind != InputKind::category;
      slopes(static_cast<Eigen::Index>(i)) = can_move ? constraint.margin(x) - start : 0;
      x[i] = own;
    }
    double most = 1e-6 * slopes.norm();
    for (std::size_t j = 0; j < earlier.size(); ++j) {
      const auto pivot = static_cast<Eigen::Index>(dependents_[j]);
      slopes -= slopes(pivot) / earlier[j](pivot) * earlier[j];
    }
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double reach = std::abs(slopes(static_cast<Eigen::Index>(i))) *
                           (inputs[i].kind == InputKind::whole ? 1e-3 : 1);
      if (reach > 0.999 * most) best = i, most = reach;
    }
    if (!best) continue;
    equalities_.push_back(k);
    dependents_.push_back(*best);
    earlier.push_back(std::move(slopes));
  }
}

/// Newton's method, in the shares.
void InputSampler::solve_dependents(std::span<double> x) const {
  constexpr int kMaxSteps = 24;
  constexpr double kNudge = 1e-6;
  const auto count = std::ssize(dependents_);
  const auto margins = [&](const Eigen::VectorXd& shares) {
    Eigen::VectorXd result(count);
    for (Eigen::Index k = 0; k < count; ++k)
      x[dependents_[k]] = between_ends(space_.inputs[dependents_[k]], shares(k));
    for (Eigen::Index k = 0; k < count; ++k)
      result(k) = space_.constraints[equalities_[k]].margin(x);
    return result;
  };
  Eigen::VectorXd shares = Eigen::VectorXd::Constant(count, 0.45);
  Eigen::MatrixXd slopes(count, count);
  for (int step = 0; step < kMaxSteps; ++step) {
    const Eigen::VectorXd here = margins(shares);
    for (Eigen::Index k = 0; k < count; ++k)
      slopes.col(k) = (margins(shares + kNudge * Eigen::VectorXd::Unit(count, k)) - here) / kNudge;
    const Eigen::VectorXd next = (shares - slopes.fullPivLu().solve(here)).cwiseMax(0).cwiseMin(1);
    if (!next.allFinite() || (next - shares).norm() < 1e-13) break;
    shares = next;
  }
  margins(shares);
  for (const std::size_t i : dependents_) {
    const InputInfo& input = space_.inputs[i];
    x[i] = input.kind == InputKind::whole ? std::round(x[i]) : rounded(input, x[i], 9);
  }
}

double InputSampler::place(std::span<const double> shares, std::span<double> x) const {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const InputInfo& input = space_.inputs[i];
    x[i] = value_at(input, shares[i]);
    if (for_people_ && (input.kind == InputKind::real || input.kind == InputKind::periodic))
      x[i] = rounded(input, x[i], 3);
  }
  if (!dependents_.empty()) solve_dependents(x);
  double distance = 0;
  for (std::size_t k = 0; k < space_.constraints.size(); ++k) {
    const Constraint& constraint = space_.constraints[k];
    const double margin = constraint.margin(x) / constraint.slack;
    const bool is_solved = std::count(equalities_.begin(), equalities_.end(), k) > 0;
    const double miss =
        constraint.is_equality ? std::abs(margin) - (is_solved ? 1e-4 : 1) : -margin;
    distance += std::isnan(miss) ? 1e100 : std::max(miss, 0.0);
  }
  return distance;
}

Matrix<double> InputSampler::runs(ConstView shares) const {
  Matrix<double> x(shares.rows, shares.cols);
  for (std::size_t n = 0; n < x.rows(); ++n) place(row_span(shares, n), x.row(n));
  return x;
}

/// A random descent, on steps of every size.
void InputSampler::walk_inside(std::span<double> shares, Random& random) const {
  constexpr int kMaxSteps = 50'000;
  std::vector<double> x(shares.size()), trial(x);
  double least = place(shares, x);
  for (int step = 0; step < kMaxSteps && least > 0 && !free_.empty(); ++step) {
    std::copy(shares.begin(), shares.end(), trial.begin());
    const double size = std::pow(1e-4, random.uniform());
    do {
      double& share = trial[free_[random.below(free_.size())]];
      share = std::clamp(share + size * random.normal(), 0.0, 1.0);
    } while (random.below(2) == 0);
    const double distance = place(trial, x);
    if (distance > least) continue;
    least = distance;
    std::copy(trial.begin(), trial.end(), shares.begin());
  }
  if (least > 0)
    fail("no inputs within the ranges were found that meet the constraints",
         std::any_of(space_.constraints.begin(), space_.constraints.end(),
                     [](const Constraint& own) { return own.is_guessed; })
             ? "; where \"anywhere\" lifts those that follow the runs"
             : "");
}

/// Neal's (2003) shrinking interval keeps the points evenly distributed.
void InputSampler::slice(std::span<double> shares, std::size_t input, Random& random) const {
  constexpr int kMaxTries = 40;
  std::vector<double> x(shares.size());
  const double start = shares[input];
  std::array<double, 2> ends{0, 1};
  for (int tries = 0; tries < kMaxTries; ++tries) {
    shares[input] = random.uniform(ends[0], ends[1]);
    if (place(shares, x) == 0) return;
    ends[shares[input] < start ? 0 : 1] = shares[input];
  }
  shares[input] = start;
}

void InputSampler::redraw(std::span<double> shares, std::size_t input, Random& random) const {
  constexpr int kMaxTries = 64, kSlices = 4;
  for (const std::size_t k : equalities_) {
    if (space_.constraints[k].involves(input)) return;
  }
  std::vector<double> x(shares.size());
  const double start = shares[input];
  for (int tries = 0; tries < kMaxTries; ++tries) {
    shares[input] = random.uniform();
    if (place(shares, x) == 0) return;
  }
  shares[input] = start;
  for (int k = 0; k < kSlices; ++k) slice(shares, input, random);
}

/// Those of an even sequence that are within the constraints. Where too few are, a Gibbs sampler
/// goes on from the last of them.
Matrix<double> InputSampler::shares(std::size_t count, std::uint64_t seed, double stretch) const {
  constexpr std::size_t kMaxTried = 1 << 15, kMaxSweeps = 6;
  const std::size_t inputs = space_.inputs.size();
  Matrix<double> result = stretched_points(space_.inputs, count, seed, stretch);
  if (space_.constraints.empty()) return result;
  std::vector<double> x(inputs);
  std::size_t found = 0;
  for (std::size_t tried = 4 * count; found < count; tried *= 8) {
    const Matrix<double> points = stretched_points(space_.inputs, tried, seed, stretch);
    found = 0;
    for (std::size_t n = 0; n < tried && found < count; ++n) {
      if (place(points.row(n), x) == 0) std::copy_n(&points(n, 0), inputs, &result(found++, 0));
    }
    if (8 * tried * (1 + inputs / 16) > std::max(kMaxTried, 32 * count)) break;
  }
  Random random(seed, 1);
  const bool starts_outside = found == 0;
  if (starts_outside) walk_inside(result.row(0), random);
  for (std::size_t n = found; n < count; ++n) {
    for (const std::size_t i : free_) result(n, i) = result(std::max<std::size_t>(n, 1) - 1, i);
    const std::size_t sweeps = std::min(free_.size(), kMaxSweeps) * (n == 0 ? 16 : 1);
    for (std::size_t step = 0; step < sweeps * free_.size(); ++step)
      slice(result.row(n), free_[random.below(free_.size())], random);
  }
  return result;
}

Matrix<double> InputSampler::probes(std::size_t count) const {
  if (!space_.constraints.empty()) return sample(count, 0);
  return runs(latin_points(count, space_.inputs.size()));
}

}  // namespace ifc
