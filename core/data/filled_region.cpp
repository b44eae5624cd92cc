#include "data/filled_region.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numbers>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/constraint_text.hpp"
#include "data/input_sampler.hpp"

namespace ifc {
namespace {

/// Relations are sought among at most this many inputs, and on this many runs.
constexpr std::size_t kMaxRelated = 24, kMaxSites = 512;
/// Of an input's spread: what is left of an equality once its terms are rounded to two digits.
constexpr double kRoundedShare = 0.04;

using Columns = Eigen::MatrixXd;

/// Some inputs, or their logarithms.
struct Coordinates {
  Places inputs;
  std::vector<bool> in_logarithm;

  /// Of at most `most` runs.
  [[nodiscard]] Columns of(ConstView x, std::size_t most = SIZE_MAX) const {
    const std::size_t rows = std::min(x.rows, most);
    Columns result(rows, inputs.size());
    for (Eigen::Index n = 0; n < result.rows(); ++n) {
      for (Eigen::Index k = 0; k < result.cols(); ++k) {
        const double value = x(n * x.rows / rows, inputs[k]);
        result(n, k) = in_logarithm[k] ? std::log(value) : value;
      }
    }
    return result;
  }

  /// Such as "a + 2 * log(b)".
  [[nodiscard]] std::string sum(const InputSpace& space, const Eigen::VectorXd& weights) const {
    std::string text;
    for (Eigen::Index k = 0; k < weights.size(); ++k) {
      if (weights(k) == 0) continue;
      const std::string name = formula_name(space.inputs[inputs[k]].name);
      text += message(weights(k) < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + "),
                      std::abs(weights(k)) == 1 ? "" : message(std::abs(weights(k)), " * "),
                      in_logarithm[k] ? "log(" + name + ")" : name);
    }
    return text;
  }
};

/// The number with the fewest digits in a range.
std::string simplest_within(double low, double high) {
  if (low <= 0 && high >= 0) return "0";
  std::array<char, 32> text{};
  int digits = 1;
  const auto simple = [&] { return to_digits((low + high) / 2, digits); };
  while (digits < 17 && (simple() < low || simple() > high)) ++digits;
  std::snprintf(text.data(), text.size(), "%.*g", std::max(digits, 6), simple());
  return text.data();
}

double spread_of(const Eigen::VectorXd& values) {
  return std::sqrt((values.array() - values.mean()).square().mean());
}

/// Rounds weights, or drops them, as far as that leaves the sum about as constant.
void simplify(const Columns& x, Eigen::VectorXd& weights, double scale) {
  const double allowed = 1.5 * spread_of(x * weights) + 1e-9 * scale;
  for (int digits = 0; digits <= 6; ++digits) {
    Eigen::VectorXd trial = weights;
    for (Eigen::Index k = 0; k < trial.size(); ++k) {
      const bool is_idle = std::abs(trial(k)) * spread_of(x.col(k)) < allowed;
      trial(k) = is_idle ? 0 : to_digits(trial(k), std::clamp(digits, 1, 6));
    }
    if (digits < 6 && spread_of(x * trial) > allowed) continue;
    weights = trial;
    return;
  }
}

/// Regresses each coordinate on those before it. One that they explain leaves the coordinates.
Names find_equalities(const InputSpace& space, Coordinates& coordinates, ConstView sites,
                      double chance) {
  const Columns x = coordinates.of(sites, kMaxSites);
  Columns z = x.rowwise() - x.colwise().mean();
  const Eigen::VectorXd norms = z.colwise().norm();
  z.colwise().normalize();
  Names texts;
  std::vector<Eigen::Index> free;
  for (Eigen::Index k = 0; k < x.cols(); ++k) {
    const Columns before = z(Eigen::all, free);
    const Eigen::VectorXd fit =
        free.empty()
            ? Eigen::VectorXd()
            : (before.transpose() * before).ldlt().solve(before.transpose() * z.col(k)).eval();
    const double left = free.empty() ? 1 : (z.col(k) - before * fit).norm();
    // Even steps of two inputs are in line for any number of runs, and nothing is told by a few.
    const auto spare = static_cast<double>(x.rows() - std::ssize(free) - 1);
    if (!(left < kRoundedShare && std::pow(1.0 / 3, spare) < chance)) {
      free.push_back(k);
      continue;
    }
    Eigen::VectorXd weights = Eigen::VectorXd::Unit(x.cols(), k);
    for (Eigen::Index j = 0; j < fit.size(); ++j)
      weights(free[j]) = -fit(j) * norms(k) / norms(free[j]);
    simplify(x, weights, spread_of(x.col(k)));
    const Eigen::VectorXd sums = x * weights;
    const double doubt = spread_of(sums) + 1e-9 * spread_of(x.col(k));
    texts.push_back(message(coordinates.sum(space, weights), " = ",
                            simplest_within(sums.mean() - doubt, sums.mean() + doubt)));
  }
  const Places kept(free.begin(), free.end());
  coordinates = {picked(coordinates.inputs, kept), picked(coordinates.in_logarithm, kept)};
  return texts;
}

/// Seeks the plane behind the outermost sound run that leaves the least likely corner beyond it.
class CornerSearch {
 public:
  CornerSearch(const InputSpace& space, const Coordinates& coordinates, ConstView sound,
               ConstView failed)
      : space_(space),
        coordinates_(coordinates),
        sound_(coordinates.of(sound, kMaxSites)),
        failed_(coordinates.of(failed, kMaxSites)),
        even_(coordinates.of(InputSampler(space).sample(kMaxSites, 0))),
        failed_share_(static_cast<double>(failed.rows) /
                      static_cast<double>(failed.rows + sound.rows)) {}

  /// Empty if there is none.
  [[nodiscard]] Eigen::VectorXd best(double chance) const {
    constexpr int kAngles = 8;
    // A slope of 1 is what people state, and a free slope always fits some runs a little better.
    constexpr double kPlainFavour = 1.2;
    const Eigen::Index count = sound_.cols();
    // Neighbouring angles cut off nearly the same corner.
    double most = std::log(static_cast<double>(count * count) * 4 * kAngles / chance);
    Eigen::VectorXd best;
    const auto consider = [&](const Eigen::VectorXd& weights, double favour) {
      const double own = surprise(weights);
      if (own > most / (best.size() == 0 ? 1 : favour) && is_more_than_tails(weights))
        most = own * favour, best = weights;
    };
    const Eigen::VectorXd widths = even_.colwise().maxCoeff() - even_.colwise().minCoeff();
    for (Eigen::Index pair = 0; pair < 4 * count * count; ++pair) {
      const Eigen::Index i = pair / 4 / count, j = pair / 4 % count;
      if (i >= j) continue;
      Eigen::VectorXd weights = Eigen::VectorXd::Zero(count);
      weights(i) = pair % 2 == 0 ? 1 : -1;
      const double sign = weights(j) = pair % 4 < 2 ? 1 : -1;
      consider(grown(weights), kPlainFavour);
      for (int k = 1; k < kAngles; ++k) {
        const double slope = std::tan(std::numbers::pi / 2 * k / kAngles);
        weights(j) = to_digits(sign * slope * widths(i) / widths(j), 3);
        if (std::isfinite(weights(j))) consider(weights, 1);
      }
    }
    return best;
  }

 private:
  /// Minus the logarithm of the chance that evenly spread runs would leave the corner empty, or
  /// that those in it would all fail. What is stated needs no runs to fill it.
  [[nodiscard]] double surprise(const Eigen::VectorXd& weights) const {
    const double edge = (sound_ * weights).maxCoeff();
    const auto failures = static_cast<double>(((failed_ * weights).array() > edge).count());
    const double of_failures = failures > 0 ? -failures * std::log(failed_share_) : 0;
    if (is_stated(weights)) return of_failures;
    const double share = ((even_ * weights).array() > edge).cast<double>().mean();
    return std::max(of_failures, -static_cast<double>(sound_.rows()) * std::log(1 - share + 1e-9));
  }

  [[nodiscard]] bool is_stated(const Eigen::VectorXd& weights) const {
    for (Eigen::Index k = 0; k < weights.size(); ++k) {
      if (weights(k) != 0 && space_.inputs[coordinates_.inputs[k]].stated.empty()) return false;
    }
    return true;
  }

  /// Independent inputs that are each rare near their ends leave corners empty too. Their values
  /// then stay out of the corner however they are paired.
  [[nodiscard]] bool is_more_than_tails(const Eigen::VectorXd& weights) const {
    constexpr int kShuffles = 16;
    constexpr double kLeastRuns = 2;
    const double edge = (sound_ * weights).maxCoeff();
    if (((failed_ * weights).array() > edge).any()) return true;
    Columns mixed = sound_;
    Random random(0);
    double beyond = 0;
    for (int round = 0; round < kShuffles; ++round) {
      for (Eigen::Index k = 0; k < mixed.cols(); ++k)
        random.shuffle(std::span(&mixed(0, k), static_cast<std::size_t>(mixed.rows())));
      beyond += static_cast<double>(((mixed * weights).array() > edge).count()) / kShuffles;
    }
    return beyond > std::max(kLeastRuns, 2 * std::log(static_cast<double>(sound_.rows())) - 3);
  }

  /// Adds terms to a sum for as long as that makes the corner less likely.
  [[nodiscard]] Eigen::VectorXd grown(Eigen::VectorXd weights) const {
    double most = surprise(weights);
    for (Eigen::Index k = 0; k < weights.size() && most > 2 && std::abs(weights.sum()) > 1; ++k) {
      if (weights(k) != 0) continue;
      weights(k) = std::copysign(1, weights.sum());
      const double own = surprise(weights);
      if (own <= most) weights(k) = 0;
      most = std::max(most, own);
    }
    return weights;
  }

  const InputSpace& space_;
  const Coordinates& coordinates_;
  Columns sound_, failed_, even_;
  double failed_share_;
};

/// The centre of a sweep, and a switch, have most runs at one value.
bool is_scattered(ConstView sites, std::size_t i) {
  std::map<double, std::size_t> counts;
  std::size_t most = 0;
  for (std::size_t n = 0; n < sites.rows; ++n) most = std::max(most, ++counts[sites(n, i)]);
  return 3 * most < sites.rows;
}

}  // namespace

void allow_for_rounding(Constraint& constraint, ConstView x) {
  // Of the slack, which is for three digits.
  const double most = 20 * constraint.slack;
  for (std::size_t n = 0; constraint.is_equality && n < x.rows; ++n) {
    const double miss = (1 + 1e-9) * std::abs(constraint.margin(row_span(x, n)));
    if (miss < most || constraint.is_guessed) constraint.slack = std::max(constraint.slack, miss);
  }
}

Names add_filled_region(InputSpace& space, ConstView sound, ConstView failed, double chance) {
  constexpr std::size_t kMaxCorners = 8;
  Coordinates free;
  for (std::size_t i = 0; i < sound.cols && sound.rows > 0; ++i) {
    const InputInfo& input = space.inputs[i];
    const bool is_set =
        std::any_of(space.constraints.begin(), space.constraints.end(),
                    [&](const Constraint& own) { return own.is_equality && own.involves(i); });
    if (input.kind > InputKind::whole || !(input.low < input.high) || is_set ||
        input.name.find_first_of("\"=") != std::string::npos || free.inputs.size() == kMaxRelated)
      continue;
    free.inputs.push_back(i);
    free.in_logarithm.push_back(false);
  }
  const auto keep = [](Coordinates own, const auto& test) {
    std::erase_if(own.inputs, [&](std::size_t i) { return !test(i); });
    own.in_logarithm.resize(own.inputs.size());
    return own;
  };
  if (free.inputs.size() < 2) return {};
  Coordinates cornered = keep(free, [&](std::size_t i) { return is_scattered(sound, i); });

  Names texts = find_equalities(space, free, sound, chance);
  Coordinates positive = keep(free, [&](std::size_t i) { return space.inputs[i].low > 0; });
  positive.in_logarithm.flip();
  for (std::string& text : find_equalities(space, positive, sound, chance))
    texts.push_back(std::move(text));
  for (const std::string& text : texts) {
    add_constraints(space, text, true);
    allow_for_rounding(space.constraints.back(), sound);
  }

  for (std::size_t corner = 0; corner < kMaxCorners && cornered.inputs.size() > 1; ++corner) {
    for (std::size_t k = 0; k < cornered.inputs.size(); ++k)
      cornered.in_logarithm[k] = space.inputs[cornered.inputs[k]].logarithmic;
    const Eigen::VectorXd weights = CornerSearch(space, cornered, sound, failed).best(chance);
    if (weights.size() == 0) break;
    const Eigen::VectorXd sums = cornered.of(sound) * weights;
    const double edge = sums.maxCoeff(), room = 0.01 * spread_of(sums);
    const bool turns =
        *std::find_if(weights.begin(), weights.end(), [](double w) { return w != 0; }) < 0;
    texts.push_back(
        turns ? message(cornered.sum(space, -weights), " >= ", simplest_within(-edge - room, -edge))
              : message(cornered.sum(space, weights), " <= ", simplest_within(edge, edge + room)));
    add_constraints(space, texts.back(), true);
  }
  return texts;
}

}  // namespace ifc
