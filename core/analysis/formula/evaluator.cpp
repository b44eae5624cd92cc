#include "analysis/formula/evaluator.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {
namespace {

using Kind = Formula::Kind;

/// The top of the parabola through the highest of some values and its neighbours: its time, and
/// its height.
std::array<double, 2> peak_of(std::span<const double> times, std::span<const double> heights) {
  const auto k =
      static_cast<std::size_t>(std::max_element(heights.begin(), heights.end()) - heights.begin());
  if (k == 0 || k + 1 == heights.size()) return {times[k], heights[k]};
  const double before = times[k] - times[k - 1], after = times[k + 1] - times[k];
  const double rise = (heights[k] - heights[k - 1]) / before,
               fall = (heights[k] - heights[k + 1]) / after;
  // The start of a plateau is no peak.
  if (!(fall > 0)) return {times[k], heights[k]};
  const double bend = (rise + fall) / (before + after), slope = rise - bend * before;
  return {times[k] + slope / bend / 2, heights[k] + slope * slope / bend / 4};
}

}  // namespace

FormulaEvaluator::FormulaEvaluator(const Model& model, std::shared_ptr<const Formula> formula,
                                   std::string text)
    : model_(model),
      formula_(std::move(formula)),
      text_(std::move(text)),
      instant_(model, *formula_, text_),
      scaled_(model.parts().encoding.columns()) {}

void FormulaEvaluator::set_run(std::span<const double> x, double label, bool with_band) {
  if (label == label_ && with_band == with_band_ &&
      std::equal(x.begin(), x.end(), x_.begin(), x_.end()))
    return;
  x_.assign(x.begin(), x.end());
  instant_.set_run(x_, label_ = label);
  with_band_ = with_band;
  times_outside_ = 0;
  model_.parts().encoding.scale_inputs(x, {scaled_.data(), 1, scaled_.size()});
  timeless_.clear();
}

/// A draw for which a formula has no value, as for a root of what is nearly zero, does not count.
FormulaEvaluator::Answer FormulaEvaluator::at(double time) {
  Lanes lanes;
  naming_quantity(
      text_, [&] { lanes = evaluate_at(*formula_, time, with_band_ ? instant_.most_lanes() : 1); });
  double square = 0, count = 0;
  for (const double drawn : std::span(lanes).subspan(1)) {
    if (std::isnan(drawn)) continue;
    square += drawn == lanes[0] ? 0 : std::pow(drawn - lanes[0], 2);
    ++count;
  }
  return {lanes[0], std::sqrt(square / count)};
}

Lanes FormulaEvaluator::evaluate_at(const Formula& formula, double time, std::size_t lanes) {
  instant_.set_time(time);
  return evaluate(formula, lanes);
}

void FormulaEvaluator::gather_numbers(const Formula& field, std::size_t lanes,
                                      std::map<const Formula*, Lanes>& numbers) {
  if (!field.is_field) return static_cast<void>(numbers[&field] = evaluate(field, lanes));
  for (const auto& part : field.parts) gather_numbers(*part, lanes, numbers);
}

Lanes FormulaEvaluator::evaluate(const Formula& formula, std::size_t lanes) {
  if (formula.kind == Kind::number) return Lanes(lanes, formula.value);
  if (formula.kind == Kind::input) return Lanes(lanes, x_[formula.index]);
  if (formula.kind == Kind::time) return Lanes(lanes, instant_.time());
  if (formula.kind == Kind::history) return instant_.history(formula.index, lanes);
  if (formula.kind == Kind::function) {
    Lanes values = evaluate(*formula.parts[0], lanes);
    const Lanes others = formula.parts.size() > 1 ? evaluate(*formula.parts[1], lanes) : values;
    std::transform(values.begin(), values.end(), others.begin(), values.begin(), formula.function);
    return values;
  }
  if (formula.kind == Kind::in_space) {
    std::map<const Formula*, Lanes> numbers;
    gather_numbers(*formula.parts[0], lanes, numbers);
    return instant_.statistic(formula, numbers, lanes);
  }
  if (timeless_[&formula].size() < lanes) {
    const double now = instant_.time();
    timeless_[&formula] =
        formula.kind == Kind::when ? first_time(formula, lanes) : over_time(formula, lanes);
    instant_.set_time(now);
  }
  const Lanes& known = timeless_[&formula];
  return {known.data(), known.data() + lanes};
}

std::vector<double> FormulaEvaluator::times_in(const Extent& extent) {
  const ModelParts& model = model_.parts();
  const std::span<const double> stored =
      model.info.is_series() ? model.timing->knots : instant_.line_times();
  std::array<double, 2> range = extent.times.value_or(std::array{stored.front(), stored.back()});
  for (double& end : range) {
    if (!extent.times && model.timing) end = model.timing->nearest_seen(scaled_, end).time;
    times_outside_ += model.is_unseen(scaled_, end) && range[0] != range[1] ? 1 : 0;
  }
  times_outside_ += model.is_unseen(scaled_, range[0]) && range[0] == range[1] ? 1 : 0;
  std::vector<double> times{range[0]};
  const auto reach = [&](double time) {
    times.insert(times.end(), {(times.back() + time) / 2, time});
  };
  for (const double time : stored) {
    if (time > range[0] && time < range[1]) reach(time);
  }
  if (range[1] > range[0]) reach(range[1]);
  return times;
}

/// A mean or an integral is by Simpson's rule.
Lanes FormulaEvaluator::over_time(const Formula& formula, std::size_t lanes) {
  const std::vector<double> times = times_in(formula.extent);
  const double sign = formula.statistic == Statistic::min ? -1 : 1;
  Matrix<double> values(lanes, times.size());
  for (std::size_t k = 0; k < times.size(); ++k) {
    Lanes own = evaluate_at(*formula.parts[0], times[k], lanes);
    if (formula.kind == Kind::at_time) return own;
    for (std::size_t n = 0; n < lanes; ++n) values(n, k) = sign * own[n];
  }
  Lanes result(lanes);
  for (std::size_t n = 0; n < lanes; ++n) {
    for (std::size_t k = 1; k < times.size(); k += 2)
      result[n] += (times[k + 1] - times[k - 1]) / 6 *
                   (values(n, k - 1) + 4 * values(n, k) + values(n, k + 1));
    if (formula.statistic == Statistic::mean) result[n] /= times.back() - times.front();
    if (std::isnan(result[n]) ||
        (formula.statistic != Statistic::min && formula.statistic != Statistic::max))
      continue;
    const auto [time, height] = peak_of(times, values.row(n));
    result[n] = formula.gives_place ? time : sign * height;
  }
  return result;
}

Lanes FormulaEvaluator::margin(const Formula& condition, std::size_t lanes) {
  const bool joins = condition.name == "and" || condition.name == "or";
  const auto side = [&](std::size_t k) {
    return joins ? margin(*condition.parts[k], lanes) : evaluate(*condition.parts[k], lanes);
  };
  Lanes result = side(0);
  const Lanes other = side(1);
  for (std::size_t n = 0; n < lanes; ++n) {
    if (joins) {
      result[n] =
          condition.name == "or" ? std::max(result[n], other[n]) : std::min(result[n], other[n]);
    } else {
      result[n] = (condition.name[0] == '>' ? 1 : -1) * (result[n] - other[n]) +
                  (condition.name.ends_with('=') ? 1e-300 : 0);
    }
  }
  return result;
}

/// Infinite if it never holds. A draw for which it never does counts as at the end, if the
/// prediction's is finite.
Lanes FormulaEvaluator::first_time(const Formula& formula, std::size_t lanes) {
  constexpr int kHalvings = 24;
  const std::vector<double> times = times_in(formula.extent);
  const auto margin_at = [&](double time, std::size_t count) {
    instant_.set_time(time);
    return margin(*formula.parts[0], count);
  };
  Lanes result(lanes, HUGE_VAL), before;
  std::array<double, 2> step{};
  for (std::size_t k = 0;
       k < times.size() && std::count(result.begin(), result.end(), HUGE_VAL) > 0; ++k) {
    Lanes now = margin_at(times[k], lanes);
    for (std::size_t n = 0; n < lanes; ++n) {
      if (result[n] < HUGE_VAL || !(now[n] > 0)) continue;
      const bool crosses = k > 0 && std::isfinite(before[n] - now[n]);
      result[n] =
          crosses ? std::lerp(times[k - 1], times[k], before[n] / (before[n] - now[n])) : times[k];
      if (n == 0) step = {times[crosses ? k - 1 : k], times[k]};
    }
    before = std::move(now);
  }
  if (result[0] == HUGE_VAL) return result;
  for (int k = 0; k < kHalvings && step[0] < step[1]; ++k) {
    const double middle = (step[0] + step[1]) / 2;
    step[margin_at(middle, 1)[0] > 0 ? 1 : 0] = middle;
  }
  for (std::size_t n = lanes; n-- > 0;)
    result[n] = step[1] + (std::min(result[n], times.back()) - result[0]);
  return result;
}

}  // namespace ifc
