#include "fit/screen/failed_runs.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/message.hpp"
#include "fit/blend/targets.hpp"
#include "fit/run_sample.hpp"
#include "fit/screen/departures.hpp"

namespace ifc {
namespace {

using Runs = std::vector<std::size_t>;

constexpr std::size_t kNeighbours = 3;
/// A departure this many times the usual one is not the rough fit's own error.
constexpr double kUnusual = 3;
/// One this many times the spread is no physical regime, whatever shares it.
constexpr double kAbsurd = 30;
/// A run that was left out may have hidden smaller failures, so the search begins again.
constexpr std::size_t kMostPasses = 8;

/// The nearest runs at other inputs, the nearest first.
Runs neighbours_of(const TrainingSet& data, std::size_t run) {
  const auto x = as_eigen(data.x_view());
  const Eigen::VectorXd distances =
      (x.rowwise() - x.row(static_cast<Eigen::Index>(run))).rowwise().squaredNorm();
  Runs nearest;
  const auto closer = [&](std::size_t a, std::size_t b) {
    return distances(static_cast<Eigen::Index>(a)) < distances(static_cast<Eigen::Index>(b));
  };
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
  constexpr std::size_t kMostAsked = 200;
  if (runs.size() > std::max(data.tiers.size(), data.runs / 8)) return true;
  const std::set<std::size_t> members(runs.begin(), runs.end());
  const std::size_t asked = std::min(runs.size(), kMostAsked);
  std::size_t alike = 0;
  for (std::size_t k = 0; k < asked; ++k) {
    for (const std::size_t other : neighbours_of(data, runs[k * runs.size() / asked]))
      alike += members.count(other);
  }
  return alike >= asked;
}

/// Whether it is in the tenth of the runs farthest from the middle of the design. A regime may
/// begin out there with no other run to show it.
bool is_outermost(const TrainingSet& data, std::size_t run) {
  const Eigen::ArrayXd radii = as_eigen(data.x_view()).rowwise().norm();
  return 10 * (radii > 1.01 * radii(static_cast<Eigen::Index>(run))).count() < radii.size();
}

/// One part's runs, judged by their scores and by their log sizes and shapes.
class PartScreen {
 public:
  PartScreen(const TrainingSet& data, const std::vector<bool>& blank)
      : data_(data), fields_(as_eigen(data.scores_view())) {
    const std::vector<double> origin = origin_of(data);
    fields_.rowwise() -= Eigen::RowVectorXd::Map(origin.data(), fields_.cols());
    plain_ = find_departures(data, fields_, blank);

    sizes_ = fields_.rowwise().norm().array().max(std::numeric_limits<double>::min());
    logs_.resize(fields_.rows(), fields_.cols() + 1);
    logs_ << sizes_.log(), fields_.array().colwise() / sizes_;
    scaled_ = find_departures(data, logs_, blank);
    by_logs_ = median(scaled_.usual) < median(plain_.usual / sizes_);
  }

  /// Whether the other runs rule out a zero field there.
  [[nodiscard]] bool rules_out_zero(std::size_t run) const {
    const auto n = static_cast<Eigen::Index>(run);
    const auto x = as_eigen(data_.x_view());
    // A load that reaches zero does so at an end of its range, or between opposite signs.
    const Eigen::ArrayXd low = x.colwise().minCoeff(), high = x.colwise().maxCoeff(),
                         own = x.row(n);
    const bool at_an_end = (low < high && (own == low || own == high)).any();
    const Runs near = neighbours_of(data_, run);
    if (near.empty()) return false;
    const auto nearest = fields_.row(static_cast<Eigen::Index>(near.front()));
    const bool one_sided = ((fields_(near, Eigen::all) * nearest.transpose()).array() > 0).all();
    const bool expects_field = plain_.expected.row(n).dot(nearest) > nearest.squaredNorm() / 4;
    return (expects_field && is_unusual(n)) || (by_logs_ && one_sided && !at_an_end);
  }

  [[nodiscard]] Runs failed_runs() const {
    Runs wild = chosen().wild;
    // A logarithm makes much of a field that merely passes close to zero.
    std::erase_if(wild, [&](std::size_t run) {
      const auto n = static_cast<Eigen::Index>(run);
      return by_logs_ && logs_(n, 0) < scaled_.expected(n, 0) && !is_unusual(n);
    });
    // Far smaller departures may be rounding beside the largest, and wait for the next pass.
    double largest = 0;
    for (const std::size_t run : wild) largest = std::max(largest, departure(run));
    std::erase_if(wild, [&](std::size_t run) { return departure(run) < largest / 10; });
    if (wild.empty() || form_a_regime(data_, wild)) return {};
    std::erase_if(wild, [&](std::size_t run) {
      return !is_absurd(run) && (is_confirmed(run) || is_outermost(data_, run));
    });
    return wild;
  }

 private:
  [[nodiscard]] const Departures& chosen() const { return by_logs_ ? scaled_ : plain_; }
  [[nodiscard]] const EigenMatrix& values() const { return by_logs_ ? logs_ : fields_; }
  [[nodiscard]] double departure(std::size_t run) const {
    return (values() - chosen().expected).row(static_cast<Eigen::Index>(run)).norm();
  }
  [[nodiscard]] bool is_unusual(Eigen::Index n) const {
    return (fields_ - plain_.expected).row(n).norm() > kUnusual * plain_.usual(n);
  }
  [[nodiscard]] bool is_absurd(std::size_t run) const {
    const auto n = static_cast<Eigen::Index>(run);
    return (fields_ - plain_.expected).row(n).norm() > kAbsurd * plain_.spread;
  }

  /// Whether a run at the same inputs on another mesh departs in the same way.
  [[nodiscard]] bool is_confirmed(std::size_t run) const {
    for (std::size_t other = 0; other < data_.runs; ++other) {
      if (data_.spacing[other] == data_.spacing[run] || !same_input(data_, run, other)) continue;
      const auto gap = values().row(static_cast<Eigen::Index>(run)) -
                       values().row(static_cast<Eigen::Index>(other));
      if (gap.norm() < departure(run) / 2) return true;
    }
    return false;
  }

  const TrainingSet& data_;
  EigenMatrix fields_, logs_;
  Eigen::ArrayXd sizes_;
  Departures plain_, scaled_;
  bool by_logs_ = false;
};

std::set<std::size_t> find_failed_runs(std::span<const TrainingSet> parts, Executor* executor) {
  const TrainingSet& design = parts.front();
  std::vector<bool> blank(design.runs);
  Runs blanks;
  for (std::size_t n = 0; n < design.runs; ++n) {
    blank[n] = std::all_of(parts.begin(), parts.end(),
                           [&](const TrainingSet& part) { return part.is_zero[n]; });
    if (blank[n]) blanks.push_back(n);
  }
  if (!blanks.empty() && form_a_regime(design, blanks)) blanks.clear();

  std::vector<Runs> found(parts.size());
  parallel_for(executor, parts.size(), [&](std::size_t k) {
    const PartScreen screen(parts[k], parts[k].is_zero);
    found[k] = screen.failed_runs();
    std::copy_if(blanks.begin(), blanks.end(), std::back_inserter(found[k]),
                 [&](std::size_t run) { return screen.rules_out_zero(run); });
  });
  std::set<std::size_t> failed;
  for (const Runs& runs : found) failed.insert(runs.begin(), runs.end());
  return failed;
}

/// A level may be gathered from the rows of a table, so its row alone would not find a run.
std::string describe_inputs(const Dataset& dataset, RunId run) {
  constexpr std::size_t kMostInputs = 6;
  const std::span<const double> x = inputs_of(dataset, run);
  std::string text;
  for (std::size_t i = 0; i < std::min(x.size(), kMostInputs); ++i) {
    text += message(i == 0 ? "(" : ", ", x[i]);
  }
  return text + (x.size() > kMostInputs ? ", ...)" : ")");
}

}  // namespace

ScreenedStudy prepare_sound_runs(const Dataset& dataset, const TrainOptions& options) {
  constexpr std::size_t kFewestLeft = 3;
  ScreenedStudy result{prepare(dataset, options)};
  if (options.model != ModelKind::gpode || !options.ingredients.failed_runs) return result;
  for (std::size_t pass = 0; pass < kMostPasses; ++pass) {
    const std::set<std::size_t> rows = find_failed_runs(result.study.parts, options.executor);
    if (rows.empty() || rows.size() + kFewestLeft > result.study.runs.size()) break;
    for (const std::size_t row : rows) result.failed.push_back(result.study.runs[row]);
    result.study = {};
    result.study = prepare(dataset, options, result.failed);
  }
  std::sort(result.failed.begin(), result.failed.end());
  return result;
}

std::vector<std::string> warn_of_failed_runs(const Dataset& dataset,
                                             std::span<const RunId> failed) {
  constexpr std::size_t kMostNamed = 20;
  if (failed.empty()) return {};
  std::string names;
  for (const RunId run : failed.first(std::min(failed.size(), kMostNamed))) {
    names += message(names.empty() ? "" : "; ", run_name(dataset, run), ", at ",
                     describe_inputs(dataset, run));
  }
  if (failed.size() > kMostNamed) names += message("; ", failed.size() - kMostNamed, " more");
  return {message("left out ", failed.size(),
                  failed.size() == 1 ? " run that looks" : " runs that look",
                  " failed, being far from what the others imply: ", names,
                  ". To keep every run, turn off the failed-runs ingredient")};
}

}  // namespace ifc
