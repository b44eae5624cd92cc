#include "fit/study/level_agreement.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/runs.hpp"
#include "ifc/model_info.hpp"
#include "space/geometry.hpp"

namespace ifc {
namespace {

constexpr std::size_t kComparedValues = 512;
constexpr double kFreezingPoint = 273.15;

/// The factor between two units, above or below 1, that `ratio` is within 15% of; or else 0.
double unit_factor_near(double ratio) {
  const double size = std::max(ratio, 1 / ratio);
  // Inches, degrees, feet in millimetres, and pounds on a square inch.
  for (const double factor : {std::pow(10, std::max(std::round(std::log10(size)), 1.0)), 25.4,
                              39.37, 57.296, 145.04, 304.8, 6894.8}) {
    if (std::abs(std::log(size / factor)) < 0.14) return ratio > 1 ? factor : 1 / factor;
  }
  return 0;
}

double middle_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The runs of two neighbouring labels, and for a few of the finer the nearest of the coarser.
class LabelStep {
 public:
  LabelStep(const Dataset& dataset, std::span<const RunId> coarse, std::span<const RunId> fine)
      : dataset_(dataset), coarse_(coarse), fine_(fine) {
    constexpr std::size_t kMostPairs = 5;
    const Eigen::ArrayXXd from = inputs(coarse);
    const Eigen::ArrayXd widths = from.rowwise().maxCoeff() - from.rowwise().minCoeff();
    const Eigen::ArrayXd gains = (widths > 0).select(1 / widths, 0);
    for (const RunId& run : fine.first(std::min(fine.size(), kMostPairs))) {
      Eigen::Index nearest = 0;
      ((from.colwise() - inputs({&run, 1}).col(0)).colwise() * gains)
          .square()
          .colwise()
          .sum()
          .minCoeff(&nearest);
      pairs_.emplace_back(coarse[nearest], run);
    }
  }

  void require_same_input_units() const {
    const Eigen::ArrayXXd coarse = inputs(coarse_);
    const Eigen::ArrayXXd fine = inputs(fine_);
    for (Eigen::Index i = 0; i < coarse.rows(); ++i) {
      const double low = coarse.row(i).minCoeff();
      const double high = coarse.row(i).maxCoeff();
      const double own_low = fine.row(i).minCoeff();
      const double own_high = fine.row(i).maxCoeff();
      if (low == high || own_low == own_high) continue;
      const double ratio = fine.row(i).abs().maxCoeff() / coarse.row(i).abs().maxCoeff();
      const double factor = std::max(ratio, 1 / ratio);
      // A range round 0 holds its own shrunk copy, though hardly any of its runs lie in that.
      const auto& wide = ratio > 1 ? fine : coarse;
      const double reach = (ratio > 1 ? coarse : fine).row(i).abs().maxCoeff();
      const bool is_copy = factor > 50 && 10 * (wide.row(i).abs() <= reach).count() < wide.cols();
      if (!is_copy && !(factor > 8 && (own_low > high || own_high < low))) continue;
      fail("the input ", dataset_.inputs.empty() ? message(i + 1) : in_quotes(dataset_.inputs[i]),
           " runs from ", own_low, " to ", own_high, " at ", label(fine_), " but from ", low,
           " to ", high, " at ", label(coarse_), ". Use the same units on every level");
    }
  }

  /// The finer runs' size over the coarser ones', if most pairs agree on it; else NaN.
  [[nodiscard]] double size_ratio(std::size_t channel) const {
    std::vector<double> ratios;
    for (const auto& [coarse, fine] : pairs_) {
      const double ratio = rms(sample(fine, channel)) / rms(sample(coarse, channel));
      ratios.push_back(std::isfinite(ratio) ? ratio : 0);
    }
    const double middle = middle_of(ratios);
    const auto agree = std::count_if(ratios.begin(), ratios.end(),
                                     [&](double own) { return std::abs(own / middle - 1) < 0.25; });
    return agree > 1 && 2 * agree > std::ssize(ratios) ? middle : NAN;
  }

  /// Whether a field that grows or shrinks as a whole power of the spacing would have this ratio.
  [[nodiscard]] bool is_power_of_spacing(double ratio) const {
    const double refinement = level(fine_[0]).label / level(coarse_[0]).label;
    const double power = std::abs(std::log(ratio) / std::log(refinement));
    return dataset_.fidelity_kind != FidelityKind::fidelity && power < 4.2 &&
           std::abs(power - std::round(power)) < 0.2;
  }

  [[nodiscard]] bool differs_by_freezing_point(std::size_t channel) const {
    return pairs_.size() > 1 && std::all_of(pairs_.begin(), pairs_.end(), [&](const auto& pair) {
             const double gap =
                 sample(pair.first, channel).mean() - sample(pair.second, channel).mean();
             return std::abs(std::abs(gap) / kFreezingPoint - 1) < 0.02;
           });
  }

  [[nodiscard]] double size(std::size_t channel) const { return rms(sample(fine_[0], channel)); }

  [[noreturn]] void fail_units(std::size_t channel, const std::string& relation) const {
    fail(dataset_.channels.empty() ? "the output" : in_quotes(dataset_.channels[channel]), " at ",
         label(fine_), " (", y_name(dataset_, fine_[0].level), ") is about ", relation, " that at ",
         label(coarse_), " (", y_name(dataset_, coarse_[0].level),
         "). Use the same units on every level");
  }

  void require_same_axis_order() const {
    const Grid& coarse = level(coarse_[0]).grid;
    const Grid& fine = level(fine_[0]).grid;
    if (coarse.unstructured() || fine.unstructured() || coarse.shape.size() != fine.shape.size())
      return;
    for (std::size_t b = 1; b < coarse.shape.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        const auto aspect = [&](const Grid& grid) {
          return std::log(static_cast<double>(grid.shape[a]) / static_cast<double>(grid.shape[b]));
        };
        // Sides whose lengths have changed places need less evidence from the values.
        const bool is_flipped =
            std::abs(aspect(coarse) + aspect(fine)) < std::abs(aspect(coarse) - aspect(fine)) / 4;
        const auto fits_swapped = [&](const auto& pair) {
          return gap(pair.first, pair.second, a, b) <
                 (is_flipped ? 0.8 : 0.3) * gap(pair.first, pair.second, a, a);
        };
        if (!std::all_of(pairs_.begin(), pairs_.end(), fits_swapped) ||
            (pairs_.size() < 2 && !is_flipped))
          continue;
        fail(y_name(dataset_, fine_[0].level), " is transposed against ",
             y_name(dataset_, coarse_[0].level), ": the fields agree only with axes ", a + 1,
             " and ", b + 1, " swapped. Give every level the same order of axes");
      }
    }
  }

 private:
  [[nodiscard]] const Level& level(RunId run) const { return dataset_.levels[run.level]; }
  [[nodiscard]] std::string label(std::span<const RunId> runs) const {
    return message(name(dataset_.fidelity_kind), " ", level(runs[0]).label);
  }
  static double rms(const Eigen::VectorXd& values) {
    return values.stableNorm() / std::sqrt(static_cast<double>(values.size()));
  }

  /// A column for each run.
  [[nodiscard]] Eigen::ArrayXXd inputs(std::span<const RunId> runs) const {
    Eigen::ArrayXXd x(level(runs[0]).input_count(), runs.size());
    for (Eigen::Index n = 0; n < x.cols(); ++n) {
      x.col(n) = Eigen::ArrayXd::Map(inputs_of(dataset_, runs[n]).data(), x.rows());
    }
    return x;
  }

  [[nodiscard]] double value(RunId run, std::size_t channel, std::size_t node) const {
    return level(run).value(
        (run.row * dataset_.channel_count() + channel) * level(run).grid.nodes() + node);
  }

  /// Multiples of the golden ratio spread over every axis of a grid.
  static std::size_t sampled_node(std::size_t i, std::size_t nodes) {
    if (nodes <= kComparedValues) return i;
    return static_cast<std::size_t>(std::fmod(0.6180339887498949 * static_cast<double>(i), 1) *
                                    static_cast<double>(nodes));
  }

  [[nodiscard]] Eigen::VectorXd sample(RunId run, std::size_t channel) const {
    const std::size_t nodes = level(run).grid.nodes();
    Eigen::VectorXd values(std::min(nodes, kComparedValues));
    for (Eigen::Index i = 0; i < values.size(); ++i)
      values(i) = value(run, channel, sampled_node(i, nodes));
    return values;
  }

  /// Between two runs' first channels, with the finer one's axes a and b swapped.
  [[nodiscard]] double gap(RunId coarse, RunId fine, std::size_t a, std::size_t b) const {
    const Grid from{level(coarse).grid.shape};
    const std::vector<std::size_t>& shape = level(fine).grid.shape;
    if (level(coarse).grid.unstructured() || shape.size() != from.shape.size()) return NAN;
    const double half = dataset_.centering == Centering::cell ? 0.5 : 0;
    Eigen::VectorXd gaps = sample(coarse, 0);
    for (Eigen::Index i = 0; i < gaps.size(); ++i) {
      Position place = node_position(from, sampled_node(i, from.nodes()), dataset_.centering);
      std::swap(place[a], place[b]);
      std::size_t node = 0;
      for (std::size_t k = 0; k < shape.size(); ++k) {
        const double cells = static_cast<double>(shape[k]) - 1 + 2 * half;
        node =
            node * shape[k] + static_cast<std::size_t>(std::floor(place[k] * cells - half + 0.5));
      }
      gaps(i) -= value(fine, 0, node);
    }
    return rms(gaps);
  }

  const Dataset& dataset_;
  std::span<const RunId> coarse_, fine_;
  std::vector<std::pair<RunId, RunId>> pairs_;
};

void require_same_output_units(std::span<const LabelStep> steps, std::size_t channel) {
  std::vector<double> ratios;
  for (const LabelStep& step : steps) ratios.push_back(step.size_ratio(channel));
  const bool settles_elsewhere = std::any_of(
      ratios.begin(), ratios.end(), [](double ratio) { return std::abs(ratio - 1) < 0.25; });
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const double factor = unit_factor_near(ratios[t]);
    // A mesh's own error can be tenfold, though not between two meshes only.
    const bool is_large =
        std::max(factor, 1 / factor) > 20 && !steps[t].is_power_of_spacing(ratios[t]);
    if (factor > 0 &&
        (is_large || (settles_elsewhere && (t > 0 || std::max(factor, 1 / factor) > 20)))) {
      steps[t].fail_units(channel, message(factor, " times"));
    }
    if (steps[t].differs_by_freezing_point(channel)) {
      steps[t].fail_units(channel, message(kFreezingPoint, " from"));
    }
  }
}

}  // namespace

void require_levels_agree(const Dataset& dataset) {
  std::vector<std::vector<RunId>> labels;
  for (const std::size_t level : levels_by_fineness(dataset)) {
    if (labels.empty() ||
        dataset.levels[labels.back()[0].level].label != dataset.levels[level].label)
      labels.emplace_back();
    for (std::size_t row = 0; row < dataset.levels[level].runs; ++row)
      labels.back().push_back({level, row});
  }
  // Runs with labels of their own have too little in common to compare.
  std::vector<LabelStep> steps;
  for (std::size_t t = 1; t < labels.size(); ++t) {
    if (labels[t - 1].size() > 3) steps.emplace_back(dataset, labels[t - 1], labels[t]);
  }
  if (steps.empty()) return;
  for (const LabelStep& step : steps) {
    step.require_same_input_units();
    step.require_same_axis_order();
  }
  std::vector<double> sizes(dataset.channel_count());
  for (std::size_t c = 0; c < sizes.size(); ++c) sizes[c] = steps.back().size(c);
  const double largest = *std::max_element(sizes.begin(), sizes.end());
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    // A solver's rounding of zero has any size.
    if (sizes[c] > 1e-13 * largest) require_same_output_units(steps, c);
  }
}

}  // namespace ifc
