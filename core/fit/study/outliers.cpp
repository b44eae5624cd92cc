#include "fit/study/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "fit/constants.hpp"
#include "fit/study/absurd_runs.hpp"
#include "fit/study/departures.hpp"
#include "fit/study/sketch.hpp"
#include "ifc/parallel.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Runs at different inputs with the very same values. Real ones come of a symmetry, a plateau or
/// an input without effect: those are common, or recur on another mesh, or differ in just one
/// input. One number with few digits repeats by chance.
Pairs find_copies(const RunLayout& layout, std::span<const PartFields> fields) {
  const TrainingSet& data = layout.data();
  std::map<double, Runs> by_size;
  for (std::size_t run = 0; run < data.runs; ++run) {
    double sum = 0;
    for (const PartFields& part : fields) sum += norm(part.sizes.row(run));
    const double in_five_digits = sum / std::pow(10, std::floor(std::log10(sum)) - 4);
    if (std::abs(std::remainder(in_five_digits, 1)) > 1e-6) by_size[sum].push_back(run);
  }
  Pairs copies;
  std::size_t repeats = 0;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> meshes_of_sites;
  const auto sites_of = [&](std::size_t a, std::size_t b) {
    return std::minmax(layout.at_site_of(a)[0], layout.at_site_of(b)[0]);
  };
  for (const auto& [size, runs] : by_size) {
    if (runs.size() < 2 || same_input(data, runs[0], runs[1])) continue;
    repeats += runs.size();
    const ConstView x = data.x_view();
    const std::size_t unlike =
        std::inner_product(x.row(runs[0]), x.row(runs[0]) + x.cols, x.row(runs[1]), std::size_t{0},
                           std::plus(), std::not_equal_to());
    ++meshes_of_sites[sites_of(runs[0], runs[1])];
    if (runs.size() == 2 && (unlike > 1 || x.cols == 1)) copies.emplace_back(runs[0], runs[1]);
  }
  std::erase_if(copies, [&](const auto& pair) {
    return kRunsPerOutlier * repeats > data.runs ||
           meshes_of_sites[sites_of(pair.first, pair.second)] > 1;
  });
  return copies;
}

/// One part's runs, judged by their values or by their log sizes and shapes, whichever fit better.
class PartJudge {
 public:
  PartJudge(const RunLayout& layout, const PartFields& fields, const std::vector<bool>& ignored)
      : layout_(layout),
        plain_(layout, sketch(fields, ignored), ignored),
        logs_(layout, logs_and_shapes(plain_.values()), ignored),
        sizes_(row_norms(plain_.values())),
        is_noise_(plain_.is_noise() && logs_.is_noise()) {
    choose_readings();
    measure_sizes();
  }

  /// `blanks` are the runs that are zero in every part.
  [[nodiscard]] Judgements judge(const Runs& blanks, const Pairs& copies) const {
    Judgements found;
    // What is the same in the other runs gives no scale to judge by.
    if (!(plain_.spread() > 1e-6 * smallest_)) return found;
    for (const Runs& family : families()) {
      const auto confirms = [&](std::size_t run) { return is_confirmed(run); };
      if (std::none_of(family.begin(), family.end(), confirms) || is_regime(family)) continue;
      for (const std::size_t run : family) {
        if (is_telling(run)) found[run] = weigh(run);
      }
    }
    for (const Departures* reading : {&plain_, &logs_}) {
      for (const std::size_t run : reading->swapped()) {
        if (&chosen(run) == reading && !is_noise_ && !is_peak(run))
          found[run] = {Verdict::contradicted};
      }
    }
    for (auto [original, copy] : copies) {
      if (chosen(copy).of(original) > chosen(copy).of(copy)) std::swap(original, copy);
      if (!is_noise_ && chosen(copy).is_unusual(copy) &&
          chosen(copy).of(copy) > 1.5 * chosen(copy).of(original))
        found[copy] = {Verdict::contradicted};
    }
    const auto is_repeated = [&](std::size_t run) {
      const Runs& site = layout_.at_site_of(run);
      return std::count_if(site.begin(), site.end(),
                           [&](auto other) { return sizes_[other] == 0; }) > 1;
    };
    if (layout_.chance_of(blanks) < kRegimeChance ||
        std::any_of(blanks.begin(), blanks.end(), is_repeated))
      return found;
    for (const std::size_t run : blanks) {
      if (by_logs_[run] ? is_confirmed(run) : plain_.is_unusual(run))
        found[run] = {Verdict::contradicted};
    }
    return found;
  }

 private:
  void choose_readings() {
    double largest = 0;
    for (const RunRange& tier : layout_.data().tiers) {
      std::vector<double> sizes;
      for (std::size_t run = tier.first; run < tier.end(); ++run) {
        if (sizes_[run] > 0) sizes.push_back(sizes_[run]);
        if (plain_.is_sound(run)) largest = std::max(largest, sizes_[run]);
      }
      by_logs_.resize(tier.end(), !sizes.empty() && logs_.usual(tier.first) * median(sizes) <
                                                        plain_.usual(tier.first));
    }
    // Beside a jump in the logarithms, even a thousandfold error may show only in the values.
    for (const std::size_t run : plain_.apart()) {
      if (sizes_[run] > kAbsurdRatio * largest) by_logs_[run] = false;
    }
  }

  void measure_sizes() {
    std::vector<double> logs;
    for (std::size_t run = 0; run < sizes_.size(); ++run) {
      if (sizes_[run] > 0) logs.push_back(std::log(sizes_[run]));
      if (!chosen(run).is_sound(run)) continue;
      smallest_ = std::min(smallest_, sizes_[run]);
      largest_ = std::max(largest_, sizes_[run]);
    }
    if (logs.empty()) return;
    const double middle = median(logs);
    for (double& log : logs) log = std::abs(log - middle);
    peak_ = std::exp(middle + std::max(std::log(kLeastRegime), kStandardErrors * median(logs)));
  }

  [[nodiscard]] const Departures& chosen(std::size_t run) const {
    return by_logs_[run] ? logs_ : plain_;
  }
  [[nodiscard]] const Departures& other(std::size_t run) const {
    return by_logs_[run] ? plain_ : logs_;
  }

  /// The runs that stand apart, those that do so alike together.
  [[nodiscard]] std::vector<Runs> families() const {
    constexpr std::size_t kMaxCompared = 32;
    std::vector<Runs> families;
    for (const Departures* reading : {&plain_, &logs_}) {
      for (const std::size_t run : reading->apart()) {
        if (&chosen(run) != reading) continue;
        const auto home = std::find_if(families.begin(), families.end(), [&](const Runs& family) {
          const auto last = std::span(family).last(std::min(family.size(), kMaxCompared));
          return std::any_of(last.begin(), last.end(),
                             [&](auto other) { return are_alike(run, other); });
        });
        (home == families.end() ? families.emplace_back() : *home).push_back(run);
      }
    }
    return families;
  }

  /// Another mesh may bear one of them out, or they each other, by where they lie.
  [[nodiscard]] bool is_regime(const Runs& family) const {
    const auto is_moderate = [&](std::size_t run) {
      return size_change(run) < kAbsurdRatio * kAbsurdRatio;
    };
    const auto may_begin_one = [&](std::size_t run) {
      return is_moderate(run) && layout_.is_at_edge(run);
    };
    return std::any_of(family.begin(), family.end(), [&](auto run) { return is_borne_out(run); }) ||
           layout_.chance_of(family) <
               (is_moderate(family[0]) ? kRegimeChance : kRegimeChance / 10) ||
           (family.size() > 1 && family.size() < kMinRuns &&
            2 * std::count_if(family.begin(), family.end(), may_begin_one) >= std::ssize(family));
  }

  /// By the other reading. A logarithm makes much of a load that merely nears zero, but a load does
  /// so at the edge of the design, or between opposite signs.
  [[nodiscard]] bool is_confirmed(std::size_t run) const {
    return other(run).is_unusual(run) ||
           (by_logs_[run] && logs_.of(run) > std::log(kAbsurdRatio) && !layout_.is_at_edge(run));
  }

  /// What follows no input, such as a residual, says little of a run. It may even leap from a
  /// rounding of zero, as a plastic strain does in the only run that yields.
  [[nodiscard]] bool is_telling(std::size_t run) const {
    return !is_noise_ ||
           (sizes_[run] > kAbsurdRatio * largest_ && sizes_[run] < kAbsurdLeap * largest_);
  }

  /// The factor, either way, between its size and the expected one; infinite for another shape.
  [[nodiscard]] double size_change(std::size_t run) const {
    const std::size_t first = by_logs_[run] ? 1 : 0;
    const auto own = chosen(run).values().row(run), wanted = chosen(run).expected().row(run);
    if (2 * kernels::dot(own.subspan(first), wanted.subspan(first)) <
        std::numbers::sqrt2 * norm(own.subspan(first)) * norm(wanted.subspan(first)))
      return HUGE_VAL;
    return std::exp(
        std::abs(by_logs_[run] ? own[0] - wanted[0] : std::log(norm(own) / norm(wanted))));
  }

  /// About how far it departs, in the values.
  [[nodiscard]] double miss_of(std::size_t run) const {
    if (!by_logs_[run] && !plain_.is_sound(run)) return plain_.of(run);
    return std::min(logs_.of(run), 1.0) * std::max(sizes_[run], std::exp(logs_.expected()(run, 0)));
  }

  /// Of two runs that both stand apart.
  [[nodiscard]] bool are_alike(std::size_t a, std::size_t b) const {
    return a != b && chosen(a).cosine(a, b) > 0.5 &&
           std::abs(std::log(miss_of(a) / miss_of(b))) < std::log(kAbsurdRatio);
  }

  /// Far larger than most, as at a resonance, whose height a small shift of the mesh changes much.
  [[nodiscard]] bool is_peak(std::size_t run) const { return sizes_[run] > peak_; }

  /// Whether the same inputs gave something as unusual on another mesh.
  [[nodiscard]] bool is_borne_out(std::size_t run) const {
    const Departures& all = chosen(run);
    const Runs& site = layout_.at_site_of(run);
    return std::any_of(site.begin(), site.end(), [&](std::size_t other) {
      if (layout_.data().spacing[other] == layout_.data().spacing[run] || sizes_[other] == 0)
        return false;
      if (is_peak(run) && is_peak(other) &&
          std::abs(std::log(sizes_[run] / sizes_[other])) < std::log(kAbsurdRatio) / 2)
        return true;
      const double least = all.of(run) / kStandardErrors;
      if (squared_distance(all.values().row(run), all.values().row(other)) < least * least)
        return true;
      if (!all.is_sound(other)) return are_alike(run, other);
      // This run's departure is from a coarser one, so it may also undo some of that one's.
      return all.of(other) > least &&
             (other > run ? all.cosine(run, other) > 0.5
                          : all.is_unusual(other) || all.sum_of(run, other) < all.of(other));
    });
  }

  /// A regime shows first at the edge of the design, a resonance anywhere but as a record, and
  /// either may take a fine mesh to appear. Failures strike anywhere, and with any values.
  [[nodiscard]] Judgement weigh(std::size_t run) const {
    const Runs& site = layout_.at_site_of(run);
    const auto is_sound = [&](std::size_t other) { return chosen(other).is_sound(other); };
    const auto own = std::find(site.begin(), site.end(), run);
    if (std::any_of(own, site.end(), is_sound)) return {Verdict::contradicted};
    const double change = size_change(run);
    const bool is_record = sizes_[run] > largest_ && sizes_[run] < kAbsurdRatio * largest_;
    const bool is_alone = std::none_of(site.begin(), own, is_sound);
    if (!is_record && !(is_alone && layout_.is_at_edge(run))) return {Verdict::contradicted};
    return {Verdict::doubtful,
            is_alone && change < kLargestRegime && (is_record || change > kLeastRegime)};
  }

  const RunLayout& layout_;
  Departures plain_, logs_;
  std::vector<double> sizes_;  ///< 0 for the runs that are ignored.
  bool is_noise_;
  std::vector<bool> by_logs_;
  double peak_ = 0;
  double smallest_ = HUGE_VAL, largest_ = 0;  ///< Of the sound runs.
};

}  // namespace

Judgements judge_runs(const RunLayout& layout, std::span<const PartFields> fields,
                      Executor* executor) {
  const TrainingSet& data = layout.data();
  Judgements all = find_absurd(layout, fields);
  const auto is_blank = [](const PartFields& own, std::size_t n) {
    return norm(own.sizes.row(n)) == 0;
  };
  Runs blanks = consecutive_places(data.runs);
  for (const PartFields& part : fields)
    std::erase_if(blanks, [&](std::size_t n) { return !is_blank(part, n); });

  const Pairs copies = find_copies(layout, fields);
  std::vector<Judgements> found(fields.size());
  parallel_for(executor, fields.size(), [&](std::size_t k) {
    std::vector<bool> ignored(data.runs);
    for (std::size_t n = 0; n < data.runs; ++n)
      ignored[n] = all.contains(n) || is_blank(fields[k], n);
    found[k] = PartJudge(layout, fields[k], ignored).judge(blanks, copies);
  });
  for (const auto& part : found) {
    for (const auto& [run, own] : part) {
      Judgement& worst = all.try_emplace(run, own).first->second;
      worst = {std::min(worst.verdict, own.verdict), worst.fitted && own.fitted};
    }
  }
  return all;
}

}  // namespace ifc
