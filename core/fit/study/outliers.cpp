#include "fit/study/outliers.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "fit/constants.hpp"
#include "fit/study/rough_fit.hpp"
#include "ifc/parallel.hpp"
#include "numerics/dense.hpp"
#include "numerics/random.hpp"

namespace ifc {
namespace {

/// Each run's field in a few numbers that keep its distances from the others: sums of its values
/// with random signs (a count sketch). They are in the median run's units.
Matrix<double> sketch(const TrainingSet& part, const PartFields& fields) {
  constexpr std::size_t kMaxWidth = 24;
  constexpr double kMaxValue = 1e100;  // Its square is still a double.
  const std::size_t nodes = part.nodes();
  const std::size_t width = std::min(nodes, kMaxWidth);
  std::vector<float> signs(nodes);
  Random random(0);
  for (float& sign : signs) sign = random.bits() % 2 == 0 ? 1.0F : -1.0F;
  const auto sum = [&]<class Real>(const Real* values, double unit, std::span<double> result) {
    std::array<Real, kMaxWidth> sums{};
    for (std::size_t first = 0; first < nodes; first += width) {
      for (std::size_t j = 0; j < std::min(width, nodes - first); ++j)
        sums[j] += signs[first + j] * values[first + j];
    }
    for (std::size_t j = 0; j < width; ++j) result[j] += std::clamp(unit, 0.0, kMaxValue) * sums[j];
  };
  const std::vector<double> medians = column_medians(fields.units);
  Matrix<double> result(part.runs, width);
  for (std::size_t c = 0; c < part.channels; ++c) {
    std::vector<double> reference(nodes), offset(width);
    kernels::scale(1 / medians[c], std::span(fields.reference).subspan(c * nodes, nodes),
                   reference);
    sum(reference.data(), 1, offset);
    for (std::size_t n = 0; n < part.runs; ++n) {
      if (fields.sizes(n, c) == 0) continue;
      kernels::axpy(1, offset, result.row(n));
      sum(&fields.values[n * part.outputs + c * nodes], fields.units(n, c) / medians[c],
          result.row(n));
    }
  }
  return result;
}

/// How many times the worst of n other runs' surprises an outlier's must be. Few runs say little
/// about the tail.
double outlier_ratio(std::size_t n) {
  return kOutlierRatio * std::pow(1 + kPriorRuns / static_cast<double>(n), 2);
}

/// Drops the most surprising run again and again, and then takes back those after the last wide
/// gap: an outlier's neighbours look like outliers until it has gone. Returns the dropped places.
Runs places_past_a_gap(RoughFit trial, std::size_t runs) {
  Runs order;
  std::size_t apart = 0;
  double last = 0;
  while (runs - order.size() >= 2 &&
         order.size() <= std::max<std::size_t>(runs / kRunsPerOutlier, 1)) {
    const std::vector<double> surprises = trial.surprises();
    const auto worst = std::max_element(surprises.begin(), surprises.end());
    if (!(*worst > 0) || last > outlier_ratio(runs - order.size()) * *worst) apart = order.size();
    if (!(*worst > 0)) break;
    last = *worst;
    trial.drop(order.emplace_back(worst - surprises.begin()));
  }
  order.resize(apart);
  return order;
}

/// How each run's values compare with what the sound runs of its tier, and the coarser ones, give
/// at its inputs.
class Departures {
 public:
  /// Runs that are `ignored` get an expectation, and inform none.
  Departures(const TrainingSet& data, Matrix<double> own, const std::vector<bool>& ignored)
      : values(std::move(own)),
        expected(values.rows(), values.cols()),
        usual(data.runs),
        data_(data) {
    const std::vector<double> middle = column_medians(values);
    spread = median(row_norms(difference(values, {middle.data(), data.runs, middle.size(), 0})));
    for (const RunRange& tier : data.tiers) screen(tier, ignored);
  }

  [[nodiscard]] double of(std::size_t run) const {
    return std::sqrt(squared_distance(values.row(run), expected.row(run)));
  }
  /// Whether that is more than the rough fit's own error.
  [[nodiscard]] bool is_unusual(std::size_t run) const {
    return of(run) > kStandardErrors * usual[run];
  }

  Matrix<double> values, expected;
  std::vector<double> usual;  ///< The median departure in each run's tier.
  double spread = 0;          ///< The median distance of a run from the middle of the values.
  Runs apart;                 ///< Far from the rest of their tier, and by half the spread or more.

 private:
  /// On entry each run's expectation is that of the coarser tiers.
  void screen(const RunRange& tier, const std::vector<bool>& ignored) {
    constexpr std::size_t kMaxSample = 200;
    constexpr std::size_t kBlock = 1024;
    Runs sound = interleaved_runs({&tier, 1});
    std::erase_if(sound, [&](std::size_t run) { return ignored[run]; });
    sound = distinct_runs(data_, scaled(1 / (spread + 1e-100), values), sound, kMaxSample);
    if (sound.empty()) return;
    RoughFit fit = fit_tier(tier, sound);
    for (const std::size_t place : places_past_a_gap(fit, sound.size())) sound[place] = data_.runs;
    if (std::erase(sound, data_.runs) > 0) fit = fit_tier(tier, sound);
    const std::vector<double> surprises = fit.surprises();
    const double limit =
        outlier_ratio(sound.size()) * *std::max_element(surprises.begin(), surprises.end());
    std::fill_n(&usual[tier.first], tier.count, median(fit.errors()));

    for (std::size_t first = tier.first; first < data_.runs; first += kBlock) {
      const std::size_t count = std::min(kBlock, data_.runs - first);
      const RoughFit::Prediction prediction = fit.predict(data_.x_view().row_range(first, count));
      for (std::size_t run = first; run < first + count; ++run) {
        kernels::combine(by_steps_ ? 1 : 0, expected.row(run), 1,
                         prediction.values.row(run - first), expected.row(run));
        if (run < tier.end() && !ignored[run] && sound.size() > 1 &&
            !std::binary_search(sound.begin(), sound.end(), run) &&
            of(run) > std::max(limit * prediction.deviations[run - first], spread / 2)) {
          apart.push_back(run);
        }
      }
    }
  }

  /// To the steps from the coarser tier, unless the values themselves are easier.
  RoughFit fit_tier(const RunRange& tier, const Runs& runs) {
    const Matrix<double> x = gather_rows(data_.x_view(), runs), own = gather_rows(values, runs);
    RoughFit plain(x, own);
    by_steps_ = false;
    if (tier.first == 0) return plain;
    RoughFit steps(x, difference(own, gather_rows(expected, runs)));
    by_steps_ = median(steps.errors()) <= median(plain.errors());
    return by_steps_ ? steps : plain;
  }

  const TrainingSet& data_;
  bool by_steps_ = false;
};

/// The nearest few runs at other inputs, the nearest first.
Runs neighbours_of(const TrainingSet& data, std::size_t run) {
  constexpr std::size_t kNeighbours = kMinRuns - 1;
  const auto closer = [&, x = data.x_view()](std::size_t a, std::size_t b) {
    return squared_distance(row_span(x, a), row_span(x, run)) <
           squared_distance(row_span(x, b), row_span(x, run));
  };
  Runs nearest;
  for (std::size_t n = 0; n < data.runs; ++n) {
    if (nearest.size() == kNeighbours && !closer(n, nearest.back())) continue;
    const auto repeats = [&](std::size_t other) { return same_input(data, n, other); };
    if (repeats(run) || std::any_of(nearest.begin(), nearest.end(), repeats)) continue;
    nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), n, closer), n);
    nearest.resize(std::min(nearest.size(), kNeighbours));
  }
  return nearest;
}

/// Failures are few and strike here and there. The runs beyond a real jump are each other's
/// neighbours.
bool form_a_regime(const TrainingSet& data, const Runs& runs) {
  constexpr std::size_t kMaxAsked = 200;
  if (runs.size() > std::max(data.tiers.size(), data.runs / kRunsPerOutlier)) return true;
  const std::set<std::size_t> members(runs.begin(), runs.end());
  const std::size_t asked = std::min(runs.size(), kMaxAsked);
  std::size_t alike = 0;
  for (std::size_t k = 0; k < asked; ++k) {
    for (const std::size_t other : neighbours_of(data, runs[k * runs.size() / asked]))
      alike += members.count(other);
  }
  return alike >= asked;
}

/// Whether it is among the few runs farthest from the middle of the design. A regime may begin out
/// there with no other run to show it.
bool is_outermost(const TrainingSet& data, std::size_t run) {
  const std::vector<double> radii = row_norms(data.x_view());
  const auto is_farther = [&](double radius) { return radius > 1.01 * radii[run]; };
  return kRunsPerOutlier * std::count_if(radii.begin(), radii.end(), is_farther) < data.runs;
}

/// Each row as its log size and its shape.
Matrix<double> logs_and_shapes(ConstView fields) {
  Matrix<double> result(fields.rows, 1 + fields.cols);
  for (std::size_t n = 0; n < fields.rows; ++n) {
    const double size = std::max(norm(row_span(fields, n)), 1e-300);
    result(n, 0) = std::log(size);
    kernels::scale(1 / size, row_span(fields, n), result.row(n).subspan(1));
  }
  return result;
}

/// One part's runs, judged by their values or by their log sizes and shapes, whichever fit better.
class PartScreen {
 public:
  PartScreen(const TrainingSet& data, Matrix<double> fields, const std::vector<bool>& blank)
      : data_(data),
        plain_(data, std::move(fields), blank),
        logs_(data, logs_and_shapes(plain_.values), blank) {
    std::vector<double> relative = plain_.usual;
    for (std::size_t n = 0; n < data.runs; ++n) relative[n] /= std::exp(logs_.values(n, 0));
    by_logs_ = median(logs_.usual) < median(relative);
  }

  /// Whether the other runs rule out a zero field there.
  [[nodiscard]] bool rules_out_zero(std::size_t run) const {
    const Runs near = neighbours_of(data_, run);
    if (near.empty()) return false;
    const std::span<const double> nearest = plain_.values.row(near.front());
    const bool expects_field = kernels::dot(plain_.expected.row(run), nearest) >
                               kIrregularShare * kernels::dot(nearest, nearest);
    // A load that reaches zero does so at an end of its range, or between opposite signs.
    const auto is_alike = [&](std::size_t n) {
      return kernels::dot(plain_.values.row(n), nearest) > 0;
    };
    return (expects_field && plain_.is_unusual(run)) ||
           (by_logs_ && std::all_of(near.begin(), near.end(), is_alike) && !is_at_an_end(run));
  }

  [[nodiscard]] Runs outliers() const {
    Runs apart = chosen().apart;
    // A logarithm makes much of a field that merely passes close to zero.
    std::erase_if(apart, [&](std::size_t run) {
      return by_logs_ && logs_.values(run, 0) < logs_.expected(run, 0) && !plain_.is_unusual(run);
    });
    if (apart.empty() || form_a_regime(data_, apart)) return {};
    std::erase_if(apart, [&](std::size_t run) {
      return plain_.of(run) <= kAbsurdRatio * plain_.spread &&
             (is_borne_out(run) || is_outermost(data_, run));
    });
    return apart;
  }

 private:
  [[nodiscard]] const Departures& chosen() const { return by_logs_ ? logs_ : plain_; }

  [[nodiscard]] bool is_at_an_end(std::size_t run) const {
    const ConstView x = data_.x_view();
    for (std::size_t i = 0; i < x.cols; ++i) {
      bool below = false, above = false;
      for (std::size_t n = 0; n < x.rows; ++n)
        below |= x(n, i)<x(run, i), above |= x(n, i)> x(run, i);
      if (below != above) return true;
    }
    return false;
  }

  /// Whether a run at the same inputs on another mesh departs in the same way.
  [[nodiscard]] bool is_borne_out(std::size_t run) const {
    for (std::size_t other = 0; other < data_.runs; ++other) {
      if (data_.spacing[other] == data_.spacing[run] || !same_input(data_, run, other)) continue;
      const double gap = squared_distance(chosen().values.row(run), chosen().values.row(other));
      if (std::sqrt(gap) < chosen().of(run) / 2) return true;
    }
    return false;
  }

  const TrainingSet& data_;
  Departures plain_, logs_;
  bool by_logs_ = false;
};

/// A level may be gathered from the rows of a table, so its row alone would not find a run.
std::string describe_inputs(const Dataset& dataset, RunId run) {
  constexpr std::size_t kMaxInputs = 6;
  const std::span<const double> x = inputs_of(dataset, run);
  std::string text;
  for (std::size_t i = 0; i < std::min(x.size(), kMaxInputs); ++i) {
    text += message(i == 0 ? "(" : ", ", x[i]);
  }
  return text + (x.size() > kMaxInputs ? ", ...)" : ")");
}

}  // namespace

std::set<std::size_t> find_outliers(std::span<const TrainingSet> parts,
                                    std::span<const PartFields> fields, Executor* executor) {
  const auto is_blank = [](const PartFields& own, std::size_t n) {
    return norm(own.sizes.row(n)) == 0;
  };
  Runs blanks = consecutive_places(parts.front().runs);
  for (const PartFields& own : fields)
    std::erase_if(blanks, [&](std::size_t n) { return !is_blank(own, n); });
  if (!blanks.empty() && form_a_regime(parts.front(), blanks)) blanks.clear();

  std::vector<Runs> found(parts.size());
  parallel_for(executor, parts.size(), [&](std::size_t k) {
    std::vector<bool> blank(parts[k].runs);
    for (std::size_t n = 0; n < blank.size(); ++n) blank[n] = is_blank(fields[k], n);
    const PartScreen screen(parts[k], sketch(parts[k], fields[k]), blank);
    found[k] = screen.outliers();
    std::copy_if(blanks.begin(), blanks.end(), std::back_inserter(found[k]),
                 [&](std::size_t run) { return screen.rules_out_zero(run); });
  });
  std::set<std::size_t> outliers;
  for (const Runs& runs : found) outliers.insert(runs.begin(), runs.end());
  return outliers;
}

std::vector<std::string> warn_of_outliers(const Dataset& dataset, std::span<const RunId> outliers) {
  constexpr std::size_t kMaxNamed = 20;
  if (outliers.empty()) return {};
  std::string names;
  for (const RunId run : outliers.first(std::min(outliers.size(), kMaxNamed))) {
    names += message(names.empty() ? "" : "; ", run_name(dataset, run), ", at ",
                     describe_inputs(dataset, run));
  }
  if (outliers.size() > kMaxNamed) names += message("; ", outliers.size() - kMaxNamed, " more");
  return {message("left out ", outliers.size(),
                  outliers.size() == 1 ? " run that looks" : " runs that look",
                  " failed, being far from what the others imply: ", names,
                  ". To keep every run, turn off the failed-runs ingredient")};
}

}  // namespace ifc
