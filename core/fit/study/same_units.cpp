#include "fit/study/same_units.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "fit/constants.hpp"
#include "fit/study/level_pair.hpp"
#include "fit/study/refuse.hpp"
#include "fit/study/rough_fit.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

constexpr double kFreezingPoint = 273.15;
/// A mesh's own error is taken to change a field's size by up to this factor.
constexpr double kMeshError = 1.2;

/// Powers of ten; minutes and hours; inches, degrees, feet in millimetres, and pounds on a square
/// inch; and their inverses.
std::vector<double> unit_factors() {
  std::vector<double> factors{25.4, 39.37, 57.296, 60, 145.04, 304.8, 3600, 6894.8};
  for (int power = 1; power <= 12; ++power) factors.push_back(std::pow(10, power));
  for (std::size_t k = factors.size(); k-- > 0;) factors.push_back(1 / factors[k]);
  return factors;
}

double log_distance(double a, double b) { return std::abs(std::log(a / b)); }

/// The runs of two neighbouring labels.
class LabelStep {
 public:
  LabelStep(const Dataset& dataset, std::vector<RunId> coarse, std::vector<RunId> fine)
      : dataset_(dataset),
        pair_(dataset, std::move(coarse), std::move(fine)),
        x_(pair_.inputs(pair_.fine())),
        own_(LevelPair::measure(pair_.fine(), [this](RunId run) { return log_sizes(run); })) {
    const ConstView x = x_.view().row_range(0, pair_.comparable());
    log_ratios_ = difference(own_.view().row_range(0, x.rows), expected_log_sizes(x));
    if (x.rows > 0) median_log_ratios_ = column_medians(log_ratios_);
    const LevelPair::Measure means = [this](RunId run) { return moments(run, 1); };
    shifts_ = difference(LevelPair::measure(std::span(pair_.fine()).first(x.rows), means),
                         pair_.expect(x, means));
  }

  /// The conversion must bring the finer runs among the coarser ones: onto some of them, or to
  /// where those give the same fields.
  void require_same_input_units(std::size_t input) const {
    // The share of the coarse range that the finer runs would span, if they are all within it.
    const auto share_spanned = [&](double factor, double offset) {
      double low = HUGE_VAL, high = -HUGE_VAL;
      for (std::size_t n = 0; n < x_.rows(); ++n) {
        const double value = factor * x_(n, input) + offset;
        if (!pair_.is_within(input, value)) return 0.0;
        low = std::min(low, value), high = std::max(high, value);
      }
      return (high - low) / (pair_.high(input) - pair_.low(input));
    };
    const auto try_conversion = [&](double factor, double offset) {
      if (share_spanned(factor, offset) < std::max(kStandardErrors * share_spanned(1, 0), 0.1))
        return;
      Matrix<double> converted = x_, nearest = x_;
      bool is_onto_runs = x_.cols() > 1;
      for (std::size_t n = 0; n < x_.rows(); ++n) {
        converted(n, input) = factor * x_(n, input) + offset;
        nearest(n, input) = std::clamp(x_(n, input), pair_.low(input), pair_.high(input));
        is_onto_runs = is_onto_runs && pair_.has_coarse_run_at(converted.row(n));
      }
      // Round values also coincide by design, as in a sweep over decades.
      const double gain = is_onto_runs ? 1 / kMeshError : 2 * kStandardErrors;
      Matrix<double> variation = own_;
      centre_columns(variation);
      const double left = misfit(converted);
      if (!(gain * left < misfit(nearest)) ||
          (!is_onto_runs && (adjoins(input) || 2 * left > std::sqrt(squared_norm(variation)))))
        return;
      refuse(Trust::units, "the input ",
             dataset_.inputs.empty() ? message(input + 1) : in_quotes(dataset_.inputs[input]),
             " at ", label(pair_.fine()), " agrees with that at ", label(pair_.coarse()), " only ",
             offset == 0 ? message("times ", factor) : message("with ", offset, " added"),
             ". Use the same units on every level");
    };
    if (!(pair_.low(input) < pair_.high(input)) || is_nested()) return;
    for (const double factor : unit_factors()) try_conversion(factor, 0);
    for (const double offset : {kFreezingPoint, -kFreezingPoint}) try_conversion(1, offset);
  }

  /// The factor between two units, or 1, that most finer runs' sizes are from the coarser ones'; or
  /// else 0.
  [[nodiscard]] double unit_factor(std::size_t channel) const {
    if (log_ratios_.rows() < 2) return 0;
    const double middle = std::exp(median_log_ratios_[channel]);
    double nearest = 1;
    for (const double factor : unit_factors()) {
      if (log_distance(factor, middle) < log_distance(nearest, middle)) nearest = factor;
    }
    return mostly_near(log_ratios_, channel, std::log(nearest), std::log(kMeshError)) ? nearest : 0;
  }

  [[nodiscard]] bool keeps_size(std::size_t channel) const {
    return log_ratios_.rows() > 0 && own_(0, channel) > std::log(1e-300) &&
           std::abs(median_log_ratios_[channel]) < std::log(kAbsurdRatio) / 2;
  }

  [[nodiscard]] bool differs_by_freezing_point(std::size_t channel) const {
    return shifts_.rows() > 1 &&
           mostly_near(shifts_, channel, std::copysign(kFreezingPoint, shifts_(0, channel)), 5);
  }

  /// Whether a field that grows or shrinks as a whole power of the spacing would have this ratio.
  [[nodiscard]] bool is_power_of_spacing(double ratio) const {
    const double power = log_distance(ratio, 1) /
                         log_distance(level(pair_.fine()).label, level(pair_.coarse()).label);
    return dataset_.fidelity_kind != FidelityKind::fidelity && power < 4.2 &&
           std::abs(power - std::round(power)) < 0.2;
  }

  [[nodiscard]] std::string describe(std::size_t channel, const std::string& relation) const {
    return message(dataset_.channels.empty() ? "the output" : in_quotes(dataset_.channels[channel]),
                   " at ", label(pair_.fine()), " (", y_name(dataset_, pair_.fine()[0].level),
                   ") is about ", relation, " that at ", label(pair_.coarse()), " (",
                   y_name(dataset_, pair_.coarse()[0].level), ")");
  }

 private:
  [[nodiscard]] const Level& level(std::span<const RunId> runs) const {
    return dataset_.levels[runs[0].level];
  }
  [[nodiscard]] std::string label(std::span<const RunId> runs) const {
    return message(name(dataset_.fidelity_kind), " ", level(runs).label);
  }
  [[nodiscard]] bool is_nested() const { return pair_.has_coarse_run_at(x_.row(x_.rows() / 2)); }

  /// Whether the finer runs go on from an end of the coarser ones, on a logarithmic scale.
  [[nodiscard]] bool adjoins(std::size_t input) const {
    const double low = pair_.low(input), high = pair_.high(input);
    for (std::size_t n = 0; n < x_.rows() && low > 0; ++n) {
      if (std::min(log_distance(x_(n, input), low), log_distance(x_(n, input), high)) <
          std::min(log_distance(low, high), std::log(kAbsurdRatio)) / 2)
        return true;
    }
    return false;
  }

  static bool mostly_near(ConstView values, std::size_t column, double centre, double margin) {
    std::size_t far = 0;
    for (std::size_t n = 0; n < values.rows; ++n)
      far += std::abs(values(n, column) - centre) < margin ? 0 : 1;
    return kRunsPerOutlier * far <= values.rows;
  }

  /// Each channel's mean if the order is 1, or its RMS if 2, over some of its nodes.
  [[nodiscard]] std::vector<double> moments(RunId run, int order) const {
    constexpr std::size_t kMaxNodes = 512;
    const Level& own = dataset_.levels[run.level];
    const std::size_t nodes = own.grid.nodes();
    std::vector<double> result(dataset_.channel_count()), values(std::min(nodes, kMaxNodes));
    for (std::size_t c = 0; c < result.size(); ++c) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        // Multiples of the golden ratio spread over every axis of a grid.
        const double along = std::fmod(0.6180339887498949 * static_cast<double>(i), 1);
        const auto node =
            nodes > kMaxNodes ? static_cast<std::size_t>(along * static_cast<double>(nodes)) : i;
        values[i] = own.value((run.row * result.size() + c) * nodes + node);
      }
      result[c] = order == 1 ? mean(values)
                             : norm<double>(values) / std::sqrt(static_cast<double>(values.size()));
    }
    return result;
  }

  [[nodiscard]] std::vector<double> log_sizes(RunId run) const {
    std::vector<double> sizes = moments(run, 2);
    for (double& size : sizes) size = std::log(std::max(size, 1e-300));
    return sizes;
  }

  [[nodiscard]] Matrix<double> expected_log_sizes(ConstView x) const {
    return pair_.expect(x, [this](RunId run) { return log_sizes(run); });
  }

  /// Of the finer runs' sizes, if they were run at these inputs.
  [[nodiscard]] double misfit(ConstView x) const {
    return std::sqrt(squared_norm(difference(own_, expected_log_sizes(x))));
  }

  const Dataset& dataset_;
  LevelPair pair_;
  Matrix<double> x_, own_;
  /// For the runs that can be compared, and each channel.
  Matrix<double> log_ratios_, shifts_;
  std::vector<double> median_log_ratios_;
};

/// A real quantity may also leap by a round factor, as a residual does. But it does not leap back,
/// or stay level before or after. `settles` says that another channel does stay level.
void require_same_output_units(std::span<const LabelStep> steps, std::size_t channel, bool settles,
                               std::vector<std::string>& assumed) {
  constexpr const char* kCure = ". Use the same units on every level";
  std::vector<double> factors;
  for (const LabelStep& step : steps) factors.push_back(step.unit_factor(channel));
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const LabelStep& step = steps[t];
    if (step.differs_by_freezing_point(channel))
      refuse(Trust::units, step.describe(channel, message(kFreezingPoint, " from")), kCure);
    const double factor = factors[t];
    // The coarsest mesh's own error can be tenfold.
    if (factor == 0 || log_distance(factor, 1) < std::log(t == 0 ? 20 : 2)) continue;
    const auto breaks_trend = [&](double other) {
      return other > 0 && std::log(other) * std::log(factor) <= 0;
    };
    const bool is_alone = steps.size() == 1 && !step.is_power_of_spacing(factor);
    const std::string finding = step.describe(channel, message(factor, " times"));
    if (std::any_of(factors.begin(), factors.end(), breaks_trend) ||
        (is_alone && (factor > 1 || !settles)))
      refuse(Trust::units, finding, kCure);
    if (is_alone) assumed.push_back(finding + ", and is taken to vanish as the mesh is refined");
  }
}

}  // namespace

std::vector<std::string> require_same_units(const Dataset& dataset, const InputSpace& space) {
  std::vector<std::vector<RunId>> labels;
  const auto label = [&](RunId run) { return dataset.levels[run.level].label; };
  for (const RunId run : runs_by_fineness(dataset)) {
    if (labels.empty() || label(labels.back()[0]) != label(run)) labels.emplace_back();
    labels.back().push_back(run);
  }
  // Runs with labels of their own have too little in common to compare.
  std::vector<LabelStep> steps;
  for (std::size_t t = 1; t < labels.size(); ++t) {
    if (labels[t - 1].size() >= kMinRuns) steps.emplace_back(dataset, labels[t - 1], labels[t]);
  }
  bool settles = false;
  for (const LabelStep& step : steps) {
    for (std::size_t i = 0; i < space.inputs.size(); ++i) {
      if (space.inputs[i].kind != InputKind::category) step.require_same_input_units(i);
    }
    for (std::size_t c = 0; c < dataset.channel_count(); ++c)
      settles = settles || step.keeps_size(c);
  }
  std::vector<std::string> assumed;
  for (std::size_t c = 0; c < dataset.channel_count(); ++c)
    require_same_output_units(steps, c, settles, assumed);
  return assumed;
}

void require_meshes_refine(const Dataset& dataset) {
  if (dataset.fidelity_kind != FidelityKind::mesh) return;
  struct Totals {
    std::size_t runs = 0;
    std::size_t nodes = 0;
  };
  std::map<double, Totals> levels;
  for (const Level& level : dataset.levels) {
    levels[level.label].runs += level.runs;
    levels[level.label].nodes = level.grid.nodes();
  }
  const auto& [least, first] = *levels.begin();
  const auto& [most, last] = *levels.rbegin();
  // Where the grids do not tell, a size shows as a fraction whose larger values have the cheap
  // runs.
  const bool is_size = last.nodes == first.nodes
                           ? least < 1 && (last.runs > first.runs ||
                                           (most < 1 && last.runs == first.runs && least < most))
                           : 2 * last.nodes < first.nodes;
  if (!is_size) return;
  refuse(Trust::units, "mesh ", most, " would be the finest, yet it ",
         last.nodes < first.nodes ? "has fewer nodes" : "looks coarser", " than mesh ", least,
         ". A \"mesh\" grows with accuracy: call an element size \"spacing\", or any other measure "
         "that grows \"fidelity\"");
}

}  // namespace ifc
