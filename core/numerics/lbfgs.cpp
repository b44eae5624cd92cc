#include "numerics/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

constexpr double kSufficientDecrease = 1e-4;
constexpr double kSufficientFlattening = 0.9;
constexpr int kMaxTrials = 25;
/// After this many trials, a sufficient decrease is taken whatever the slope.
constexpr int kPatientTrials = 6;

struct LinePoint {
  double length;
  double loss;
  double slope;
};

/// The minimum of the cubic through two points, kept away from both.
double length_between(const LinePoint& good, const LinePoint& other) {
  const double span = other.length - good.length;
  if (!std::isfinite(other.loss)) return good.length + 0.2 * span;
  const double bend = good.slope + other.slope - 3 * (other.loss - good.loss) / span;
  const double root = std::copysign(std::sqrt(bend * bend - good.slope * other.slope), span);
  const double share = 1 - (other.slope + root - bend) / (other.slope - good.slope + 2 * root);
  return good.length + span * (std::isfinite(share) ? std::clamp(share, 0.1, 0.9) : 0.5);
}

/// Rows that start on cache lines.
std::size_t history_stride(std::size_t count) { return (count + 7) / 8 * 8; }

}  // namespace

Lbfgs::Lbfgs(std::size_t parameter_count, const LbfgsOptions& options)
    : options_(options),
      point_(parameter_count),
      gradient_(parameter_count),
      direction_(parameter_count),
      trial_(parameter_count),
      trial_gradient_(parameter_count),
      steps_(options.history, history_stride(parameter_count)),
      changes_(options.history, history_stride(parameter_count)),
      curvatures_(options.history),
      weights_(options.history),
      recent_losses_(options.window + 1) {}

void Lbfgs::start(std::span<const double> parameters) {
  if (parameters.data() != point_.data()) {
    std::copy(parameters.begin(), parameters.end(), point_.begin());
  }
  pairs_ = iterations_ = comparable_losses_ = 0;
  stop_ = StopReason::running;
}

void Lbfgs::objective_changed() {
  comparable_losses_ = 0;
  stop_ = iterations_ < options_.max_iterations ? StopReason::running : StopReason::iteration_limit;
}

bool Lbfgs::step(Objective& objective) {
  if (stop_ != StopReason::running) return false;
  if (comparable_losses_ == 0) {
    loss_ = objective.evaluate(point_, gradient_);
    record_loss();
    if (stop_ != StopReason::running) return false;
  }
  // Stale curvature can point uphill or into a wall; steepest descent is the last resort.
  while (true) {
    choose_direction();
    if (search_line(objective)) break;
    if (pairs_ == 0) {
      stop_ = StopReason::no_descent;
      return false;
    }
    pairs_ = 0;
  }
  accept_trial();
  ++iterations_;
  record_loss();
  return stop_ == StopReason::running;
}

void Lbfgs::choose_direction() {
  const std::size_t count = point_.size();
  const std::size_t kept = std::min(pairs_, options_.history);
  if (kept == 0) scale_ = 1 / std::sqrt(kernels::dot(gradient_, gradient_));
  // The two-loop recursion, with the initial scale applied first: the first loop is linear.
  kernels::scale(-scale_, gradient_, direction_);
  for (std::size_t age = 1; age <= kept; ++age) {
    const std::size_t i = (pairs_ - age) % options_.history;
    weights_[i] = kernels::dot(steps_.row(i).first(count), direction_) / curvatures_[i];
    kernels::axpy(-weights_[i], changes_.row(i).first(count), direction_);
  }
  for (std::size_t age = kept; age >= 1; --age) {
    const std::size_t i = (pairs_ - age) % options_.history;
    const double seen = kernels::dot(changes_.row(i).first(count), direction_) / curvatures_[i];
    kernels::axpy(weights_[i] / scale_ - seen, steps_.row(i).first(count), direction_);
  }
}

bool Lbfgs::search_line(Objective& objective) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto probe = [&](double length) -> LinePoint {
    kernels::combine(length, direction_, 1, point_, trial_);
    trial_loss_ = objective.evaluate(trial_, trial_gradient_);
    const double slope = kernels::dot(trial_gradient_, direction_);
    if (!std::isfinite(trial_loss_ + slope)) return {length, kInfinity, 0};
    return {length, trial_loss_, slope};
  };

  const LinePoint origin{0, loss_, kernels::dot(gradient_, direction_)};
  if (!(origin.slope < 0)) return false;
  // A minimum lies between `best` and `bound`, once the bound is finite.
  LinePoint best = origin;
  LinePoint bound{kInfinity, kInfinity, 0};
  double length = 1;
  for (int trial = 1; trial <= kMaxTrials; ++trial) {
    const LinePoint point = probe(length);
    if (point.loss > origin.loss + kSufficientDecrease * length * origin.slope ||
        point.loss >= best.loss) {
      bound = point;
    } else {
      const bool flat = std::abs(point.slope) <= -kSufficientFlattening * origin.slope;
      if (flat || trial >= kPatientTrials) return true;
      if (point.slope * (bound.length - length) > 0) bound = best;
      best = point;
    }
    if (trial >= kPatientTrials && best.length > 0) break;
    length = bound.length == kInfinity ? 4 * length : length_between(best, bound);
    // What is left to gain is lost in rounding, or far below what would count as progress.
    const double negligible = iterations_ < options_.window ? 0 : 1e-2 * options_.loss_tolerance;
    if (-origin.slope * length < 1e-15 * std::abs(origin.loss) + negligible) break;
  }
  return best.length > 0 && probe(best.length).loss < origin.loss;
}

void Lbfgs::accept_trial() {
  // The old point and gradient turn into the step and the change, and are the next trial's space.
  kernels::combine(1, trial_, -1, point_, point_);
  kernels::combine(1, trial_gradient_, -1, gradient_, gradient_);
  const double curvature = kernels::dot(point_, gradient_);
  const double scale = curvature / kernels::dot(gradient_, gradient_);
  if (curvature > 0 && std::isnormal(scale) && options_.history > 0) {
    const std::size_t i = pairs_++ % options_.history;
    std::copy(point_.begin(), point_.end(), steps_.row(i).begin());
    std::copy(gradient_.begin(), gradient_.end(), changes_.row(i).begin());
    curvatures_[i] = curvature;
    scale_ = scale;
  }
  point_.swap(trial_);
  gradient_.swap(trial_gradient_);
  loss_ = trial_loss_;
}

void Lbfgs::record_loss() {
  recent_losses_[comparable_losses_++ % recent_losses_.size()] = loss_;
  stop_ = reason_to_stop();
}

StopReason Lbfgs::reason_to_stop() const {
  const double gradient_norm = std::sqrt(kernels::dot(gradient_, gradient_));
  if (!std::isfinite(loss_ + gradient_norm)) return StopReason::not_finite;
  if (gradient_norm <= options_.gradient_tolerance) return StopReason::converged;
  if (comparable_losses_ >= recent_losses_.size()) {
    const double earlier = recent_losses_[comparable_losses_ % recent_losses_.size()];
    if (earlier - loss_ <= options_.loss_tolerance) return StopReason::converged;
  }
  return iterations_ < options_.max_iterations ? StopReason::running : StopReason::iteration_limit;
}

}  // namespace ifc
